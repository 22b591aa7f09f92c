// Package memory serves Go functions as a [tool.Target] with no process, so that tests of
// the engine are quick and the same on every run.
package memory

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/tool"
)

// A Target makes the tools of one instance, each time with a new state.
type Target func(scratch string) []Tool

// A Tool is a tool with its code. Run returns a text, data, an error, or a whole [tool.Result].
type Tool struct {
	tool.Tool
	// Unchecked lets arguments through that the schema forbids.
	Unchecked bool
	Run       func(*Call) any
}

// A Call is what a tool's code gets.
type Call struct {
	Args    map[string]any
	session *session
}

// Text returns an argument that is a string, or "".
func (c *Call) Text(name string) string {
	text, _ := c.Args[name].(string)
	return text
}

// Later runs write after all the calls that were sent together with this one, as code
// after an await does.
func (c *Call) Later(write func()) { c.session.later = append(c.session.later, write) }

// Start makes a new instance.
func (t Target) Start(context.Context) (tool.Session, error) {
	scratch, err := os.MkdirTemp("", "agentkit-memory-")
	if err != nil {
		return nil, err
	}
	s := &session{scratch: scratch, byName: map[string]Tool{}, validators: map[string]*schema.Validator{}}
	for _, served := range t(scratch) {
		s.listed, s.byName[served.Name] = append(s.listed, served.Tool), served
	}
	return s, nil
}

type session struct {
	scratch    string
	listed     []tool.Tool
	byName     map[string]Tool
	validators map[string]*schema.Validator
	later      []func()
}

func (s *session) Tools() []tool.Tool                                { return s.listed }
func (s *session) Scratch() string                                   { return s.scratch }
func (s *session) Linger(context.Context, time.Duration) tool.Result { return tool.Result{} }
func (s *session) Stderr() string                                    { return "" }
func (s *session) Close() error                                      { return os.RemoveAll(s.scratch) }

func (s *session) Send(ctx context.Context, call tool.Call) tool.Wait {
	return s.SendBatch(ctx, []tool.Call{call})[0]
}

// SendBatch runs calls as if at the same time.
func (s *session) SendBatch(_ context.Context, calls []tool.Call) (waits []tool.Wait) {
	for _, call := range calls {
		result := s.answer(call)
		waits = append(waits, func(context.Context, time.Duration) tool.Result { return result })
	}
	for _, write := range s.later {
		write()
	}
	s.later = nil
	return waits
}

func (s *session) answer(call tool.Call) tool.Result {
	t := s.byName[call.Tool]
	if call.Arguments == nil {
		call.Arguments = json.RawMessage("{}")
	}
	decoded, _ := jsonval.Decode(call.Arguments)
	args, isObject := decoded.(map[string]any)
	if !isObject || !t.Unchecked && !s.validator(t).Valid(args) {
		return tool.Result{Status: tool.Error, Text: "Input validation error: the arguments must fit the schema"}
	}
	switch answer := t.Run(&Call{args, s}).(type) {
	case tool.Result:
		return answer
	case error:
		return tool.Result{Status: tool.Error, Text: answer.Error()}
	case string:
		return tool.Result{Status: tool.OK, Text: answer}
	default:
		text, _ := json.Marshal(answer) // the tests return nothing that cannot be encoded
		return tool.Result{Status: tool.OK, Text: string(text)}
	}
}

func (s *session) validator(t Tool) *schema.Validator {
	if s.validators[t.Name] == nil {
		doc, _ := jsonval.Decode(t.InputSchema)
		s.validators[t.Name], _ = schema.Compile(doc)
	}
	return s.validators[t.Name]
}

// Define returns a tool whose arguments are an object with the given members of
// "properties", of which those in required must be there.
func Define(name, properties string, required []string, run func(*Call) any) Tool {
	names, _ := json.Marshal(append([]string{}, required...))
	input := `{"type": "object", "properties": {` + properties + `}, "required": ` + string(names) + `}`
	return Tool{Tool: tool.Tool{Name: name, Description: "A tool.", InputSchema: json.RawMessage(input)}, Run: run}
}

// Reading returns the tool declared as read-only.
func (t Tool) Reading() Tool {
	t.ReadOnly = true
	return t
}
