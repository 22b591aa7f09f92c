package mcp

import "testing"

func TestAStackFromBeforeTheCallCounts(t *testing.T) {
	const stack = "panic: no such channel\n\ngoroutine 7 [running]:\nmain.remind()\n\t/src/main.go:12 +0x1d\n"
	if got := withLastWords("", "started\n"+stack); got != "started\n"+stack {
		t.Errorf("the stack is missing from %q", got)
	}
	if got := withLastWords("bye\n", "an old warning\nbye\n"); got != "bye\n" {
		t.Errorf("got %q, with what earlier calls have logged", got)
	}
}
