package state

import "testing"

func read(text string) State { return State{{Name: "list_notes", Text: text}} }

func TestDifferenceIsAPathWithTwoValues(t *testing.T) {
	for _, row := range [][3]string{
		{`[{"id": 1, "body": "x"}]`, `[{"id": 1, "body": ""}]`, `list_notes[0].body: expected "x", got ""`},
		{`[]`, `[{"tag": "meadow", "count": 1}]`, `list_notes[0]: expected nothing, got {"count": 1, "tag": "meadow"}`},
		{`[{'body': 'x', 'done': False}]`, `[{'body': 'x', 'done': True}]`, `list_notes[0].done: expected false, got true`},
		{"Title: Harbor\nState: open", "Title: Harbor\nState: closed", `list_notes[0].State: expected "open", got "closed"`},
	} {
		changes := Changes(read(row[0]), read(row[1]), nil)
		if len(changes) == 0 || Describe(changes) != row[2] {
			t.Errorf("%s to %s: want %s, got %v", row[0], row[1], row[2], changes)
		}
	}
}

func TestWhatIsNoChange(t *testing.T) {
	for name, row := range map[string][2]string{
		"order":        {`[{"tag": "a"}, {"tag": "b"}]`, `[{"tag": "b"}, {"tag": "a"}]`},
		"number form":  {`{"total": 5}`, `{"total": "5.0"}`},
		"time":         {`{"at": "2030-01-15T09:30:00Z"}`, `{"at": "2030-01-15T09:30:07Z"}`},
		"generated id": {`{"request": "3f2b8c1e-7a4d"}`, `{"request": "9c1d7e52-0b3a"}`},
	} {
		if changes := Changes(read(row[0]), read(row[1]), nil); len(changes) > 0 {
			t.Errorf("%s: %s", name, Describe(changes))
		}
	}
}

func TestNoiseIsLearntFromRepeats(t *testing.T) {
	noise := Learn(read(`{"region": "fra", "body": "x"}`), read(`{"region": "syd", "body": "x"}`))
	changes := Changes(read(`{"region": "fra", "body": "x"}`), read(`{"region": "iad", "body": "y"}`), noise)
	if len(changes) != 1 || changes[0].Place().Field != "body" {
		t.Errorf("got %v", changes)
	}
}
