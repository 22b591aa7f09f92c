package failure

import "testing"

func TestInResult(t *testing.T) {
	for result, want := range map[string]bool{
		`{"status": "rejected"}`:                                 true,
		`"{\"status\": \"TIMED_OUT\"}"`:                          true,
		`"{'status': 'denied', 'retry': False}"`:                 true,
		`{"status_code": 403}`:                                   true,
		`{"success": false}`:                                     true,
		`{"result": {"status": "declined"}}`:                     true,
		`{"content": [{"type": "text", "text": "Error: nope"}]}`: true,
		`"Error: user not found"`:                                true,
		`"The request was denied by the user"`:                   true,
		`"Verification failed"`:                                  true,
		`{"status": "ok"}`:                                       false,
		`{"status": "shipped"}`:                                  false,
		`{"error": null, "rows": 3}`:                             false,
		`"3 passed, 0 failed"`:                                   false,
		`"ada_1815"`:                                             false,
		`null`:                                                   false,
		`{"order": 1, "user": 2, "items": [], "total": 5, "status": "declined"}`: false,
		`{"status": "cancelled"}`: false,
	} {
		if got := InResult([]byte(result)); got != want {
			t.Errorf("%s: got %v", result, got)
		}
	}
}
