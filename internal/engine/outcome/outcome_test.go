package outcome

import (
	"testing"

	"github.com/agentkit/agentkit/tool"
)

func judge(text, arguments string) Outcome {
	return new(Judge).Outcome(tool.Tool{Name: "t"}, tool.Call{Tool: "t", Arguments: []byte(arguments)}, tool.Result{Status: tool.OK, Text: text}, "")
}

func TestFailuresInsideASuccess(t *testing.T) {
	for text, fails := range map[string]bool{
		`{"error": "No presentation is loaded"}`:                     true,
		`{"success": false, "message": "try again"}`:                 true,
		`{'status': 'failed'}`:                                       true,
		"Error: user not found":                                      true,
		"Failed to save the file":                                    true,
		"# Note Not Found\n\nIt does not exist.":                     true,
		"Order A-1 not found":                                        true,
		`{"error": null, "rows": 2}`:                                 false,
		`{"id": 7, "name": "nightly", "status": "failed", "log": 1}`: false,
		"No errors found":                                            false,
		"Errors are logged to the dashboard":                         false,
	} {
		if got := !judge(text, "{}").Succeeded(); got != fails {
			t.Errorf("%s: failure is %v", text, got)
		}
	}
}

func TestRuntimeMessageIsAFaultUnlessItWasSent(t *testing.T) {
	const message = "Cannot read properties of undefined (reading 'map')"
	if o := judge("Error: "+message, "{}"); len(o.Faults) != 1 {
		t.Errorf("got %+v", o.Faults)
	}
	if o := judge("Saved: "+message, `{"text": "`+message+`"}`); len(o.Faults) != 0 {
		t.Errorf("got %+v", o.Faults)
	}
}
