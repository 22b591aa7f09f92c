package host

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/crash"
	"github.com/agentkit/agentkit/tool"
)

// Serve makes this process the host of Go functions, until its stdin ends.
func Serve(functions []tool.Function) (err error) {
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
			result, err = map[string]any{"tools": tools}, os.Chdir(request.Params.CallDir)
		case "call":
			result = call(functions, request.Params.Call)
		case "batch": // a function does not say that it may be called concurrently
			var answers []Answer
			for _, c := range request.Params.Calls {
				answers = append(answers, call(functions, c))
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

func call(functions []tool.Function, c tool.Call) (a Answer) {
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
	if text, ok := result.(string); ok {
		return Answer{Text: text}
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
