package project

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/trace"
)

// Show writes the recorded runs without their secrets, for a person or in the
// native format.
func (p *Project) Show(ctx context.Context, w io.Writer, native bool, warn func(string)) error {
	secrets := p.secrets()
	runs, calls := 0, 0
	for run, err := range p.Runs(ctx, warn) {
		if err != nil {
			return err
		}
		runs, calls = runs+1, calls+len(run.Calls)
		if native {
			err = trace.Write(w, concealRun(run, secrets))
		} else {
			_, err = io.WriteString(w, listing(concealRun(run, secrets)))
		}
		if err != nil {
			return err
		}
	}
	if calls == 0 {
		return fmt.Errorf("none of the %d runs has a tool call; if they should, name their format with --format", runs)
	}
	if !native {
		_, _ = fmt.Fprintf(w, "%s, %s\n", inert.Count(runs, "run"), inert.Count(calls, "call"))
	}
	return nil
}

func concealRun(run *trace.Run, secrets *redact.Redactor) *trace.Run {
	for i, c := range run.Calls {
		run.Calls[i].Arguments, run.Calls[i].Result = secrets.JSON(c.Arguments), secrets.WithArguments(c.Arguments).JSON(c.Result)
	}
	run.Output = secrets.JSON(run.Output)
	return run
}

// listing shows a run, one call a line. A bracket joins the calls of a parallel batch.
func listing(run *trace.Run) string {
	var b strings.Builder
	line := func(format string, args ...any) { b.WriteString(inert.Line(fmt.Sprintf(format, args...)) + "\n") }
	about := []string{run.Format, inert.Count(len(run.Calls), "call")}
	if run.Model != "" {
		about = append(about, run.Model)
	}
	tokens := 0
	for _, u := range run.Usage {
		tokens += u.Input + u.Output
	}
	if run.Usage != nil {
		about = append(about, inert.Count(tokens, "token"))
	}
	if !run.Started.IsZero() && run.Ended.After(run.Started) {
		about = append(about, run.Ended.Sub(run.Started).Round(time.Millisecond).String())
	}
	name := ""
	if run.Name != "" {
		name = " (" + run.Name + ")"
	}
	line("%s, run %d%s · %s", run.File, run.Index, name, strings.Join(about, " · "))

	number := 0
	for _, batch := range run.Batches() {
		for i, c := range batch {
			bracket := map[int]string{0: "┌", len(batch) - 1: "└"}[i]
			if len(batch) == 1 {
				bracket = " "
			}
			arguments := "(arguments not recorded)"
			if c.Arguments != nil {
				arguments = inert.Cut(jsonval.BriefArguments(c.Arguments), 160)
			}
			number++
			showResult := c.Outcome == trace.Error || c.HandledAs == trace.Answered
			line("%4d %s %s %s → %s%s", number, cmp.Or(bracket, "│"), c.Tool, arguments, c.Status(), gist(c.Result, showResult))
		}
	}
	if run.Output != nil {
		line("       output%s", gist(run.Output, true))
	}
	return b.String() + "\n"
}

func gist(raw []byte, wanted bool) string {
	if !wanted || raw == nil {
		return ""
	}
	v, _ := jsonval.Decode(raw)
	text, isText := v.(string)
	if !isText {
		text = jsonval.Brief(v)
	}
	return ": " + inert.Cut(strings.Join(strings.Fields(text), " "), 120)
}
