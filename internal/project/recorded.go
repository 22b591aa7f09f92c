package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentkit/agentkit/internal/engine"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/glob"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
	"github.com/agentkit/agentkit/trace"
)

const (
	maxExamples   = 200 // for each tool
	maxExampleLen = 8 << 10
	maxRechecks   = 1000
)

// examples are recorded arguments that worked, by tool.
type examples map[string][]map[string]any

func (e examples) take(run *trace.Run) {
	for _, c := range run.Calls {
		name := glob.Served(c.Tool)
		worked := c.Outcome != trace.Error && c.HandledAs == ""
		if !worked || len(e[name]) >= maxExamples || len(c.Arguments) > maxExampleLen {
			continue
		}
		args, ok := withoutSecrets(c.Arguments).(map[string]any)
		if ok && !slices.ContainsFunc(e[name], func(known map[string]any) bool { return jsonval.Equal(known, args) }) {
			e[name] = append(e[name], args)
		}
	}
}

// withoutSecrets keeps production's credentials from the local target and its files.
func withoutSecrets(arguments []byte) any {
	v, _ := jsonval.Decode(arguments)
	return redact.New(nil).Value(redact.ByName(v))
}

// recordedExamples reads the configured runs for their arguments alone. The fuzzer
// can do without them, so a file that cannot be read is left to the commands that
// check it.
func (p *Project) recordedExamples(ctx context.Context) examples {
	recorded := examples{}
	for run, err := range p.Runs(ctx, func(string) {}) {
		if err == nil {
			recorded.take(run)
		}
	}
	return recorded
}

// Recheck makes the calls that failed in the recorded runs on the local targets,
// and saves those that crash them.
func (p *Project) Recheck(ctx context.Context) (*report.Results, error) {
	if err := p.needTargets(); err != nil {
		return nil, err
	}
	began, results := time.Now(), &report.Results{}
	var sequences [][]tool.Call
	seen := map[string]bool{}
	for run, err := range p.Runs(ctx, results.NoteUnread) {
		if err != nil {
			return nil, err
		}
		results.Runs++
		var before []tool.Call
		for _, c := range run.Calls {
			// A call that crashed its server has no result at all.
			call := tool.Call{Tool: glob.Served(c.Tool), Arguments: jsonval.Encode(withoutSecrets(c.Arguments))}
			switch key := call.Tool + string(call.Arguments); {
			case c.Arguments == nil:
			case c.HandledAs != "": // no tool ran, so it neither failed in one nor changed any state
			case c.Outcome == trace.OK:
				before = append(before, call)
			case !seen[key] && len(sequences) < maxRechecks:
				seen[key], sequences = true, append(sequences, append(slices.Clip(before), call))
			}
		}
	}
	if len(sequences) == 0 {
		return nil, errors.New("no call in these runs both failed and has its arguments recorded; if failures show only in the text, pass --error-pattern")
	}
	if len(sequences) == maxRechecks {
		results.Notes = append(results.Notes, fmt.Sprintf("Only the first %d different failed calls are replayed.", maxRechecks))
	}
	err := p.eachTarget(ctx, nil, results, func(t *target) (*engine.Report, error) { return engine.Recheck(ctx, t.runs, t.options, sequences) })
	if results.Tested() == 0 && len(results.Errors) == 0 && ctx.Err() == nil {
		results.Errors = append(results.Errors, fmt.Sprintf("none of the %d failed calls could be replayed: the target lacks their tools, or they may not be sent", len(sequences)))
	}
	results.Seconds = time.Since(began).Round(time.Millisecond).Seconds()
	Conclude(ctx, results)
	return results, err
}
