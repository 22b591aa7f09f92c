package report

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

func TestTimelineIsWrittenAsItsTagsSay(t *testing.T) {
	call := TimedCall{"a\"b", "ok", true, 1.5, "{\n}", "é\x00"} // without keys, so that a new field must be added here
	for _, timeline := range []Timeline{
		{"runs.json", 3, "checkout", []TimedCall{call, {Tool: "b"}}},
		{Calls: []TimedCall{}},
	} {
		want, err := json.Marshal(timeline)
		if got := timeline.appendJSON(nil); err != nil || string(got) != string(want) {
			t.Errorf("got %s, want %s (%v)", got, want, err)
		}
	}
}

func TestFindingsAreWrittenInTheirPlace(t *testing.T) {
	r := &Results{Findings: []Finding{{Message: "<a>"}, {Evidence: []Detail{{Label: "call 1"}}}}, Notes: []string{"a note"}}
	var got bytes.Buffer
	if err := Write(&got, r); err != nil {
		t.Fatal(err)
	}
	want, err := jsonval.Indented(r)
	if err != nil || got.String() != string(want) {
		t.Errorf("got %s, want %s (%v)", &got, want, err)
	}
}
