package snapshot_test

import (
	"fmt"

	"github.com/agentkit/agentkit/snapshot"
)

// printer stands in for a test's *testing.T.
type printer struct{}

func (printer) Helper()                           {}
func (printer) Logf(string, ...any)               {}
func (printer) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }

func ExampleMatch() {
	var t printer
	snapshot.Match(t, "testdata/checkout.jsonl") // against testdata/snapshots/checkout.snap
	fmt.Println("done")
	// Output: done
}
