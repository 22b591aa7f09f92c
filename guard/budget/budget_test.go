package budget

import (
	"sync"
	"testing"
)

func TestConcurrentCallsStayWithinTheCap(t *testing.T) {
	b, _ := New(Amount{Tokens: 1000}, nil)
	var calls sync.WaitGroup
	for range 200 {
		calls.Go(func() {
			if release, err := b.Reserve("m", 60, 40); err == nil {
				defer release()
				if err := b.Add("m", []byte(`{"usage": {"input_tokens": 60, "output_tokens": 40}}`)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	calls.Wait()
	if spent, err := b.Spent(); spent.Tokens > 1000 || spent.Tokens < 500 || err != nil {
		t.Errorf("spent %v, %v", spent, err)
	}
	for _, usage := range []string{"", "null", "{}", `{"input_tokens": -5}`} {
		if b.Add("m", []byte(usage)) == nil {
			t.Errorf("%q was counted", usage)
		}
	}
}
