// Package filter offers the primitives that work on text, in one form for the command line
// and for agentkit serve. Each gives a verdict; an error means that it could not.
package filter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/guard/cast"
	"github.com/agentkit/agentkit/guard/fit"
	"github.com/agentkit/agentkit/guard/scan"
	"github.com/agentkit/agentkit/guard/vet"
	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// A Vetted is the verdict on arguments.
type Vetted struct {
	OK       bool          `json:"ok"`
	Problems []vet.Problem `json:"problems,omitempty"`
	Hint     string        `json:"hint,omitempty"`
}

// compile takes a schema, or a tool's definition in the form of MCP, OpenAI or Anthropic.
// Read as a schema, one of those would accept everything.
func compile(source []byte) (*vet.Schema, error) {
	root := jsonindex.Parse(source)
	if root = root.Get("function").Or(root); root.Get("name").IsString() && root.Has("inputSchema", "input_schema", "parameters") {
		source = root.Get("inputSchema", "input_schema", "parameters").Raw()
	}
	return vet.New(source)
}

// Vet checks arguments against a schema.
func Vet(schema, arguments []byte) (Vetted, error) {
	compiled, err := compile(schema)
	if err != nil {
		return Vetted{}, err
	}
	var invalid *vet.Error
	if errors.As(compiled.Check(arguments), &invalid) {
		return Vetted{Problems: invalid.Problems, Hint: invalid.Hint()}, nil
	}
	return Vetted{OK: true}, nil
}

// A Casting is the value in a reply, or why there is none.
type Casting struct {
	OK    bool            `json:"ok"`
	Value json.RawMessage `json:"value,omitempty"`
	*cast.Error
}

// Cast gets the JSON out of a reply. schema may be nil.
func Cast(schema []byte, reply string) (c Casting, err error) {
	var compiled *vet.Schema
	if schema != nil {
		if compiled, err = compile(schema); err != nil {
			return c, err
		}
	}
	c.Value, err = cast.Extract(reply, compiled)
	c.OK = !errors.As(err, &c.Error)
	return c, nil
}

// Fitting says how to trim.
type Fitting struct {
	Budget                    int
	Model, Encoding, Strategy string
}

// Fit trims a list of messages, or the messages of a whole request. It also returns the
// input in its own form, trimmed.
func Fit(ctx context.Context, input []byte, how Fitting) (*fit.Result, []byte, error) {
	if !json.Valid(input) {
		return nil, nil, jsonval.Unmarshal("the input", input, new(any))
	}
	root := jsonindex.Parse(input)
	list := root.Get("messages", "input").Or(root)
	if !list.IsArray() {
		return nil, nil, errors.New(`the input must be a JSON list of messages, or a request that has one under "messages"`)
	}
	opts := fit.Options{Budget: how.Budget, Tokenizer: fit.ForModel(cmp.Or(how.Model, root.Get("model").Text())), Middle: strings.EqualFold(how.Strategy, "middle")}
	if !slices.Contains([]string{"", "oldest", "middle"}, strings.ToLower(how.Strategy)) {
		return nil, nil, fmt.Errorf("there is no strategy %q; use oldest or middle", how.Strategy)
	}
	if how.Encoding != "" {
		var err error
		if opts.Tokenizer, err = fit.Encoding(how.Encoding); err != nil {
			return nil, nil, err
		}
	}
	for _, key := range []string{"system", "instructions", "tools", "functions"} {
		if root.Has(key) {
			opts.Beside = append(opts.Beside, root.Get(key).Raw())
		}
	}
	var messages []json.RawMessage
	for m := range list.Children() {
		messages = append(messages, m.Raw())
	}
	r, err := fit.Messages(ctx, messages, opts)
	if err != nil {
		return nil, nil, err
	}
	if root.IsArray() {
		return r, jsonval.Encode(r.Messages), nil
	}
	request, _ := jsonval.Decode(input)
	return r, jsonval.Encode(jsonval.With(request, jsonval.Path{string(list.Key())}, r.Messages)), nil
}

// A Scanned is the verdict on a text.
type Scanned struct {
	OK     bool         `json:"ok"` // no rule matched
	Hits   []scan.Hit   `json:"hits"`
	Poison float64      `json:"poison"`
	Signs  scan.Weights `json:"signs"`
}

// Scan applies the rules, and gives the poison score.
func Scan(s scan.Scanner, text string, w scan.Weights) Scanned {
	out := Scanned{Hits: append([]scan.Hit{}, s.Text(text)...)}
	out.Poison, out.Signs = s.Poison(text, w)
	out.OK, out.Poison = len(out.Hits) == 0, math.Round(out.Poison*100)/100
	return out
}
