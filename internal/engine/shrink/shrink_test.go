package shrink

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

func step(name, arguments string) runner.Step {
	return runner.Step{Call: tool.Call{Tool: name, Arguments: []byte(arguments)}}
}

func generator(name string) *generate.Generator {
	const input = `{"required": ["count"], "properties": {"count": {"type": "integer"}, "gift": {"type": "boolean"}, "note": {"type": "string"}}}`
	g := generate.New(tool.Tool{Name: name, ReadOnly: true, InputSchema: []byte(input)}, nil, generate.Surroundings{Pool: &generate.Pool{}})
	g.Working = g.FirstGuess()
	return g
}

func TestFindsTheBoundary(t *testing.T) {
	long := step("order", `{"count": 3, "gift": true, "note": "`+strings.Repeat("x", 9000)+`"}`)
	fails := func(c runner.Case) bool {
		note, _ := jsonval.Get(c.Last().Args(), jsonval.Path{"note"})
		text, _ := note.(string)
		return len(text) > 1000
	}
	got := Shrinker{Fails: fails, Generator: generator}.Shrink(runner.Case{Steps: []runner.Step{long}})
	if want := `{"count":1,"note":"` + strings.Repeat("x", 1001) + `"}`; string(got.Last().Arguments) != want {
		t.Errorf("shrunk to %s", jsonval.Brief(got.Last().Args()))
	}
}

func TestKeepsOnlyTheCallsThatMatter(t *testing.T) {
	var setup []runner.Step
	for _, name := range strings.Fields("a b open c d e lock f g") {
		setup = append(setup, step(name, `{"count":1}`))
	}
	names := func(c runner.Case) (all []string) {
		for _, s := range c.Setup {
			all = append(all, s.Tool)
		}
		return all
	}
	fails := func(c runner.Case) bool {
		return slices.Contains(names(c), "open") && slices.Contains(names(c), "lock")
	}
	got := Shrinker{Fails: fails, Generator: generator}.Shrink(runner.Case{Setup: setup, Steps: setup[:1]})
	if !slices.Equal(names(got), []string{"open", "lock"}) {
		t.Errorf("the setup is %v", names(got))
	}
}
