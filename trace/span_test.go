package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentkit/agentkit/trace"
)

func TestPayloadsOfToolSpans(t *testing.T) {
	span := func(attributes string) string {
		return `{"traceId":"1","spanId":"2","name":"a","startTimeUnixNano":5,"attributes":{"tool.name":"a"` + attributes + "}}\n"
	}
	log := func(id, output string) string {
		const record = `{"traceId":"1","spanId":%q,"attributes":{"event.name":"x"},"body":{` +
			`"input":{"messages":[{"role":"user","content":"{'n':1}"}]},"output":{"messages":[{"role":"assistant","content":%q}]}}}`
		return fmt.Sprintf(record, id, output) + "\n"
	}
	list := func(records ...string) string { return `{"records":[` + strings.Join(records, ",") + "]}" }
	const failedMessage = `{"type":"tool","tool_call_id":"1","content":"no","status":"error"}`
	for name, c := range map[string]struct{ text, want string }{
		"plain names":        {span(`,"tool.input":"{\"n\":1}","tool.output":"x"`), `{"n":1} "x" ok`},
		"spread over names":  {span(`,"tool.args.n":1,"tool.args.to":{"id":2},"tool.result.sum":3`), `{"n":1,"to":{"id":2}} {"sum":3} ok`},
		"a convention wins":  {span(`,"input.value":"{\"n\":1}","tool.input":"other","tool.output_size":3`), `{"n":1}  ok`},
		"a log record":       {list(log("2", "x"), span("")), `{"n":1} "x" ok`},
		"a logged failure":   {list(span(""), log("2", failedMessage)), `{"n":1} "no" error`},
		"another span's log": {list(span(""), log("3", "x")), `  ok`},
	} {
		t.Run(name, func(t *testing.T) {
			runs := collect(t, read(c.text, trace.Options{Warn: func(warning string) { t.Error(warning) }}))
			if len(runs) != 1 || len(runs[0].Calls) != 1 {
				t.Fatalf("read %s, want one call", outline(runs))
			}
			call := runs[0].Calls[0]
			got := fmt.Sprintf("%s %s %s", call.Arguments, call.Result, call.Outcome)
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
