package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/agentkit/agentkit/internal/text/nearest"
	"github.com/agentkit/agentkit/report"
)

// setting makes the form of a value that read converts in one piece.
func setting[T any](schema object, read func(value) (T, error)) form {
	return form{schema, func(v value, into reflect.Value) error {
		result, err := read(v)
		if err == nil {
			into.Set(reflect.ValueOf(result).Convert(into.Type()))
		}
		return err
	}}
}

func textForm() form { return setting(object{"type": "string"}, text) }

// text keeps a number or a boolean as it was typed: 1.10 is not 1.1.
func text(v value) (string, error) {
	if v.Kind != yaml.ScalarNode {
		return "", v.mismatch(`text; quote it if it starts with [ or {, or has ": " in it`)
	}
	return v.Value, nil
}

func scalarSchema() object { return object{"type": []string{"string", "number", "boolean"}} }

func booleanForm() form {
	return setting(object{"type": "boolean"}, func(v value) (bool, error) {
		truth, ok := v.boolean()
		if !ok {
			return false, v.mismatch("true or false")
		}
		return truth, nil
	})
}

func integerForm(t reflect.Type, tag reflect.StructTag) form {
	schema, want := object{"type": "integer"}, "a whole number"
	least, most := int64(math.MinInt64), int64(math.MaxInt64)
	if n, err := strconv.ParseInt(tag.Get("min"), 10, 64); err == nil {
		least, schema["minimum"], want = n, n, fmt.Sprintf("a whole number, %d or more", n)
	}
	if n, err := strconv.ParseInt(tag.Get("max"), 10, 64); err == nil {
		most, schema["maximum"], want = n, n, fmt.Sprintf("a whole number from %d to %d", least, n)
	}
	return setting(schema, func(v value) (int64, error) {
		digits := strings.TrimSuffix(strings.ReplaceAll(v.Value, "_", ""), ".0")
		n, err := strconv.ParseInt(digits, 10, t.Bits())
		if err != nil || n < least || n > most {
			return 0, v.mismatch(want)
		}
		return n, nil
	})
}

func amountForm() form {
	return setting(object{"type": "number", "minimum": 0}, func(v value) (float64, error) {
		f, err := strconv.ParseFloat(v.Value, 64)
		if err != nil || !(f >= 0) || math.IsInf(f, 0) {
			return 0, v.mismatch("a number, 0 or more, such as 2.5")
		}
		return f, nil
	})
}

// shareForm fills a *float64, since a share of 0 is not the same as none.
func shareForm() form {
	return setting(object{"type": "number", "minimum": 0, "maximum": 1}, func(v value) (*float64, error) {
		share, err := strconv.ParseFloat(v.Value, 64)
		inRange := share >= 0 && share <= 1
		if err != nil || !inRange {
			return nil, v.mismatch("a number from 0 to 1, such as 0.8 for 80%")
		}
		return &share, nil
	})
}

func rateForm() form {
	schema := object{"type": []string{"number", "string"}, "exclusiveMinimum": 0, "pattern": `^[0-9.]+ ?/ ?[A-Za-z]+$`}
	return setting(schema, func(v value) (float64, error) {
		rate, err := ParseRate(v.Value)
		if err != nil {
			return 0, v.mismatch(rateForms)
		}
		return rate, nil
	})
}

const rateForms = "calls per second, or per unit, such as 5, 100/m or 1000/h"

// ParseRate reads a rate such as 5 or 100/m, and returns it per second.
func ParseRate(text string) (float64, error) {
	seconds := map[string]float64{"": 1, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
	count, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "/")
	n, err := strconv.ParseFloat(count, 64)
	if err != nil || !(n > 0) || math.IsInf(n, 0) || seconds[unit] == 0 {
		return 0, errors.New("give " + rateForms)
	}
	return n / seconds[unit], nil
}

func durationForm() form {
	schema := object{"type": "string", "pattern": `^([0-9]*\.?[0-9]+ ?(ns|us|µs|ms|s|m|h) ?)+$`}
	return setting(schema, func(v value) (time.Duration, error) {
		if d, err := time.ParseDuration(strings.ReplaceAll(v.Value, " ", "")); err == nil && d > 0 {
			return d, nil
		}
		if d, err := time.ParseDuration(v.Value + "ms"); err == nil && d > 0 {
			return 0, v.errorf("%s has no unit; write %[2]ss for seconds or %[2]sms for milliseconds", v.path, v.Value)
		}
		return 0, v.mismatch("a duration above zero, such as 500ms, 5s or 2m")
	})
}

func regexpForm() form {
	return setting(object{"type": "string", "minLength": 1}, func(v value) (*regexp.Regexp, error) {
		pattern, err := text(v)
		if err != nil {
			return nil, err
		}
		if pattern == "" {
			return nil, v.errorf("%s is empty, so it would match everything; remove it, or give one such as \"^Error\"", v.path)
		}
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, v.errorf(`%s: %v; use RE2 syntax, which has no lookaround, and put \ before a literal ( [ or *`, v.path, err)
		}
		return compiled, nil
	})
}

func argumentsForm() form {
	return setting(object{"type": "object"}, func(v value) (any, error) {
		if v.Kind != yaml.MappingNode {
			return nil, v.mismatch("a mapping, with `name: value` for each entry")
		}
		return v.json()
	})
}

func commandForm() form {
	schema := object{"anyOf": []object{
		{"type": "array", "items": scalarSchema(), "minItems": 1},
		{"type": "string", "minLength": 1},
	}}
	return setting(schema, func(v value) ([]string, error) {
		var words []string
		switch v.Kind {
		case yaml.ScalarNode:
			var err error
			if words, err = SplitCommand(v.Value); err != nil {
				return nil, v.errorf("%s: %v", v.path, err)
			}
		case yaml.SequenceNode:
			for _, item := range v.items() {
				word, err := text(item)
				if err != nil {
					return nil, err
				}
				words = append(words, word)
			}
		default:
			return nil, v.mismatch("a list such as [node, server.js], or a string")
		}
		if len(words) == 0 || words[0] == "" {
			return nil, v.errorf("%s names no program; write one such as [node, server.js]", v.path)
		}
		return words, nil
	})
}

func envForm() form {
	return setting(object{"type": "object", "additionalProperties": scalarSchema()}, func(v value) (map[string]string, error) {
		if v.Kind != yaml.MappingNode {
			return nil, v.mismatch("a mapping, with `NAME: value` for each variable")
		}
		env := map[string]string{}
		for name, val := range v.entries() {
			// The name is not shown: in {TOKEN=abc} it includes the secret.
			if name.Value == "" || strings.Contains(name.Value, "=") || val.Value == "" && strings.Contains(name.Value, ":") {
				return nil, name.errorf("%s has a malformed entry; write `NAME: value`, with a space after the colon", v.path)
			}
			var err error
			if env[name.Value], err = text(val); err != nil {
				return nil, err
			}
		}
		return env, nil
	})
}

func globsForm() form { return setting(oneOrList(object{"type": "string", "minLength": 1}), globs) }

func globs(v value) ([]string, error) {
	var list []string
	for _, item := range v.items() {
		_, boolean := v.boolean()
		if boolean || item.ShortTag() != "!!str" || item.Value == "" {
			return nil, item.mismatch(`a tool's name or a glob, such as "get_*" or "*"`)
		}
		if err := checkGlob(item); err != nil {
			return nil, err
		}
		list = append(list, item.Value)
	}
	return list, nil
}

func checkGlob(v value) error {
	if _, err := path.Match(v.Value, ""); err != nil {
		return v.errorf(`%q in %s is not a valid glob; close each [, or put \ before it`, v.Value, v.path)
	}
	if strings.Contains(v.Value, ",") {
		return v.errorf("%q in %s has a comma, so it would match no tool; give each glob on its own", v.Value, v.path)
	}
	return nil
}

func permissionForm() form {
	schema := globsForm().schema
	schema["anyOf"] = append(schema["anyOf"].([]object), object{"type": "boolean"})
	return setting(schema, func(v value) ([]string, error) {
		switch truth, ok := v.boolean(); {
		case truth:
			return []string{"*"}, nil
		case ok:
			return nil, nil
		case v.Kind != yaml.SequenceNode && v.ShortTag() != "!!str":
			return nil, v.mismatch(`true, false or a list of globs such as ["add_*"]`)
		}
		return globs(v)
	})
}

func checksForm() form {
	var names []string
	for _, check := range report.Checks() {
		names = append(names, string(check))
	}
	return setting(oneOrList(object{"enum": names}), func(v value) (checks []report.Check, _ error) {
		for _, item := range v.items() {
			name := strings.ToLower(item.Value)
			if !slices.Contains(names, name) {
				return nil, item.errorf("%s has no check %q; did you mean %s? `agentkit explain` lists them", v.path, item.Value, cmp.Or(nearest.Name(name, names), "exception"))
			}
			checks = append(checks, report.Check(name))
		}
		return checks, nil
	})
}
