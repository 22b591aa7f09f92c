package host

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/tool"
)

// Serve makes this process the host of Go functions, until its stdin ends.
func Serve(functions []tool.Function, properties Properties) (err error) {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	if os.Stdin, err = os.Open(os.DevNull); err != nil {
		return err
	}
	os.Stdout = os.Stderr
	debug.SetMaxStack(64 << 20) // endless recursion ends sooner than at the default of 1 GB
	for in.More() {
		var request struct {
			ID     int64
			Method string
			Params struct {
				Settings
				tool.Call
				Calls []tool.Call
			}
		}
		if err := in.Decode(&request); err != nil {
			return err
		}
		var result any = false // to idle: the runtime does not list its timers
		switch request.Method {
		case "load":
			var tools []listed
			for _, f := range functions {
				tools = append(tools, listed{f.Name, f.Description, f.InputSchema, f.OutputSchema, f.ReadOnly, f.Uncallable})
			}
			result, err = map[string]any{"tools": tools, "properties": slices.Sorted(maps.Keys(properties))}, os.Chdir(request.Params.CallDir)
		case "call":
			result = call(functions, properties, request.Params.Call)
		case "batch": // a function does not say that it may be called concurrently
			var answers []Answer
			for _, c := range request.Params.Calls {
				answers = append(answers, call(functions, properties, c))
			}
			result = answers
		}
		if err == nil {
			err = out.Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func call(functions []tool.Function, properties Properties, c tool.Call) (a Answer) {
	i := slices.IndexFunc(functions, func(f tool.Function) bool { return f.Name == c.Tool })
	if i < 0 {
		return Answer{Error: true, Text: "there is no such tool"}
	}
	f := functions[i]
	defer func() {
		if thrown := recover(); thrown != nil {
			_, below, _ := strings.Cut(string(debug.Stack()), "\npanic(")
			d, _ := crash.Last("panic: -\ngoroutine 1\npanic(" + below)
			a.Text = fmt.Sprint(thrown)
			a.Thrown = &tool.Thrown{Class: "panic", Message: a.Text, File: d.File, Line: d.Line, Fault: true}
		}
	}()
	result, err := f.Call(context.Background(), c.Arguments)
	if err != nil {
		return Answer{Error: true, Text: err.Error()}
	}
	a.Judgements = properties.judge(c, result)
	if text, ok := result.(string); ok {
		return Answer{Text: text, Judgements: a.Judgements}
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return Answer{Malformed: "the result cannot be serialised: " + err.Error()}
	}
	if a.Text = string(encoded); f.OutputSchema != nil {
		a.Structured = encoded
	}
	return a
}

// Properties are rules by name. Each gets a call that has succeeded and what its function
// returned, and says with an error that the rule is broken.
type Properties map[string]func(call tool.Call, result any) error

func (all Properties) judge(c tool.Call, result any) (judgements []tool.Judgement) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		judgements = append(judgements, all.judgeOne(name, c, result))
	}
	return judgements
}

func (all Properties) judgeOne(name string, c tool.Call, result any) (j tool.Judgement) {
	j.Property = name
	defer func() {
		if thrown := recover(); thrown != nil {
			j.Problem = fmt.Sprint("panic: ", thrown)
		}
	}()
	if err := all[name](c, result); err != nil {
		j.Broken = cmp.Or(err.Error(), "it returns an error")
	}
	return j
}
