package state

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/target/proc"
)

// A Held is an object in a target's memory, or one record of a large one. Such a record is
// listed only while it differs from how it began.
type Held struct {
	Name  string          `json:"name"` // as in state.users.ann
	Now   json.RawMessage `json:"now"`
	First json.RawMessage `json:"first"` // nil for a whole object
}

// View returns the object as a part of the state. It counts as a file, since it is no tool's answer.
func (h Held) View(scratch string) *View {
	view := func(text []byte) *View {
		return &View{Name: h.Name, Kind: File, InMemory: true, Text: strings.ReplaceAll(string(text), scratch, proc.Placeholder)}
	}
	v := view(h.Now)
	if h.First != nil {
		v.first = view(h.First)
	}
	return v
}

// withUnchanged adds to s the records that only other lists, as they began.
func withUnchanged(s, other State) State {
	for _, v := range other {
		if v.first != nil && s.Counterpart(v) == nil {
			s = append(slices.Clip(s), v.first)
		}
	}
	return s
}

// OnlyInMemory reports whether no read and no file shows any of the changes.
func OnlyInMemory(changes []Change) bool {
	return !slices.ContainsFunc(changes, func(c Change) bool { return !c.View().InMemory })
}
