package main

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/agentkit/agentkit/internal/testkit/published"
)

func TestPublishedServers(t *testing.T) {
	source := os.Getenv("AGENTKIT_FAULTS")
	if source == "" {
		t.Skip("needs AGENTKIT_FAULTS: a folder with servers.json, faults.jsonl, fixtures and an npm lockfile")
	}
	c, err := published.Load(absolute(t, source), absolute(t, "../../.tools/faults"))
	must(t, err)
	var ran, tools, reached, found int
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		t.Run(name, func(t *testing.T) {
			ran++
			w := newWorkspace(t)
			w.write("agentkit.yaml", string(c.Config(name)))
			r := w.results([]int{0, exitGate}, "test")
			for _, row := range r.Tools {
				if tools++; row.Succeeded > 0 {
					reached++
				}
			}
			for _, fault := range c.Faults {
				switch {
				case fault.Server == name && fault.In(r):
					found++
				case fault.Server == name && !fault.Races(): // a race may be lost
					t.Errorf("%s was not found", fault.ID)
				case fault.FixedIn == name && fault.In(r):
					t.Errorf("%s is fixed here, but was reported", fault.ID)
				}
			}
			w.replayAll(r, "still fails")
		})
	}
	t.Logf("%d of %d faults were found, and %d of %d tools had a successful call", found, len(c.Faults), reached, tools)
	// The share is of all servers: on some, a fault keeps several tools from ever succeeding.
	if ran == len(c.Servers) && (found == 0 || reached*10 < tools*9) {
		t.Error("want faults found, and a successful call to at least 90% of the tools")
	}
}
