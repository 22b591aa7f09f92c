package runner

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

// bindings maps each value that a case has recorded to its value on one instance.
type bindings map[recorded]string

type recorded struct {
	value string
	into  string // "tool.field", or "" for any argument
}

// learn takes the values that a step gives from its result.
func (b bindings) learn(step Step, o outcome.Outcome) {
	if len(step.Gave) == 0 || !o.Succeeded() {
		return
	}
	result, isProse := o.Value()
	for _, binding := range step.Gave {
		then, _ := jsonval.Decode(binding.Value)
		old, _ := idText(then)
		now, ok := binding.In(result, isProse)
		if !ok {
			continue
		}
		places := binding.Into
		if len(places) == 0 {
			places = []string{""}
		}
		for _, into := range places {
			if now == old {
				delete(b, recorded{old, into})
			} else {
				b[recorded{old, into}] = now
			}
		}
	}
}

// In returns the binding's value in a result. In prose the value moves with the words
// before it, so the nearest word of the same kind counts.
func (b Binding) In(result any, isProse bool) (string, bool) {
	now, _ := jsonval.Get(result, b.At)
	list, _ := result.([]any)
	if !isProse || len(b.At) != 1 {
		return idText(now)
	}
	then, _ := jsonval.Decode(b.Value)
	old, _ := idText(then)
	at, _ := strconv.Atoi(b.At[0])
	for distance := range len(list) + at {
		for _, i := range []int{at + distance, at - distance} {
			if i >= 0 && i < len(list) && sameKind(old, list[i].(string)) {
				return list[i].(string), true
			}
		}
	}
	return idText(now)
}

// sameKind reports whether two words may be ids from one source: both have a digit,
// and they have the same length or differ in their digits alone.
func sameKind(a, b string) bool {
	withoutDigits := func(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "") }
	if withoutDigits(a) == a || withoutDigits(b) == b {
		return a == b
	}
	return withoutDigits(a) == withoutDigits(b) || len(a) == len(b) && len(a) > 5
}

func idText(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	}
	return "", false
}

// apply returns the call with this instance's values in place of the recorded ones.
func (b bindings) apply(call tool.Call) tool.Call {
	if len(b) == 0 {
		return call
	}
	if args, err := jsonval.Decode(call.Arguments); err == nil {
		call.Arguments = jsonval.Encode(b.replace(call.Tool, nil, args))
	}
	return call
}

// replace edits v in place.
func (b bindings) replace(toolName string, path jsonval.Path, v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = b.replace(toolName, path.Child(key), member)
		}
	case []any:
		for i, item := range v {
			v[i] = b.replace(toolName, path, item)
		}
	case json.Number:
		if now, ok := b.lookUp(toolName, path, v.String()); ok && json.Valid([]byte(now)) {
			return json.Number(now)
		}
	case string:
		if now, ok := b.lookUp(toolName, path, v); ok {
			return now
		}
		// A list that is sent as JSON text must name the same things as the list itself.
		if strings.HasPrefix(v, "[") || strings.HasPrefix(v, "{") {
			inner, err := jsonval.Decode([]byte(v))
			if err == nil && string(jsonval.Encode(inner)) == v {
				return string(jsonval.Encode(b.replace(toolName, path, inner)))
			}
		}
	}
	return v
}

func (b bindings) lookUp(toolName string, path jsonval.Path, value string) (string, bool) {
	if now, ok := b[recorded{value, toolName + "." + path.Field()}]; ok {
		return now, true
	}
	now, ok := b[recorded{value, ""}]
	return now, ok
}
