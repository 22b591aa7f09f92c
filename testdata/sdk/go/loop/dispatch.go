package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"math"
	"slices"

	"github.com/openai/openai-go/v3"
)

type tool struct {
	name        string
	description string
	parameters  map[string]string // the JSON type of each; all are required
	run         func(arguments map[string]any) string
}

func (t tool) definition() openai.ChatCompletionToolUnionParam {
	properties := map[string]any{}
	for name, kind := range t.parameters {
		properties[name] = map[string]string{"type": kind}
	}
	return openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
		Name:        t.name,
		Description: openai.String(t.description),
		Parameters: openai.FunctionParameters{
			"type":                 "object",
			"properties":           properties,
			"required":             slices.Sorted(maps.Keys(t.parameters)),
			"additionalProperties": false,
		},
	})
}

func (t tool) check(arguments map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if t.parameters[name] == "" {
			return fmt.Errorf("unknown argument %q", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.parameters)) {
		value, given := arguments[name]
		if !given {
			return fmt.Errorf("%s is missing", name)
		}
		if !hasType(value, t.parameters[name]) {
			return fmt.Errorf("%s must be of type %s", name, t.parameters[name])
		}
	}
	return nil
}

func hasType(value any, kind string) bool {
	switch value := value.(type) {
	case string:
		return kind == "string"
	case float64:
		return kind == "integer" && value == math.Trunc(value)
	}
	return false
}

// dispatch checks and runs one call. A call that is not answered is to be skipped.
func (s *shop) dispatch(name, text string) (result string, answered bool) {
	var arguments map[string]any
	err := json.Unmarshal([]byte(text), &arguments)
	if _, badJSON := errors.AsType[*json.SyntaxError](err); badJSON {
		if !s.fixed {
			log.Fatal(err) // fault: bad JSON ends the run
		}
		return "Error: the arguments are not valid JSON", true
	}
	tools := s.tools()
	i := slices.IndexFunc(tools, func(t tool) bool { return t.name == name })
	if i < 0 {
		if !s.fixed {
			return "", false // fault: a call to an unknown tool gets no result
		}
		return fmt.Sprintf("Error: no tool is named %q", name), true
	}
	if arguments == nil {
		return "Error: the arguments must be an object", true
	}
	if err == nil {
		err = tools[i].check(arguments)
	}
	if err != nil {
		return "Error: " + err.Error(), true
	}
	return tools[i].run(arguments), true
}
