package project

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/trace"
)

func TestTimelinesSayWhatTheyLeaveOut(t *testing.T) {
	run := &trace.Run{Calls: []trace.Call{{Tool: "a", Result: []byte(`"` + strings.Repeat("x", 60) + `"`)}}}
	album := newAlbum(nil, TimelineSize{Calls: 100, Bytes: 100})
	var timelines []report.Timeline
	for _, broken := range []bool{false, false, false, true} {
		timelines = album.add(timelines, run, broken)
	}
	for i, want := range []int{60, 60, len("…"), 60} {
		if got := timelines[i].Calls[0].Result; len(got) != want {
			t.Errorf("run %d: got %q, want %d bytes", i, got, want)
		}
	}
	if notes := album.notes(); len(notes) != 1 || !strings.Contains(notes[0], "no room for 1 of") {
		t.Errorf("got the notes %q", notes)
	}
}
