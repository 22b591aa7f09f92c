package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentkit/agentkit/internal/text/redact"
)

// A value is a node of the document together with the place it has there.
type value struct {
	*yaml.Node
	path   string
	source *source
}

func (v value) place() string { return cmp.Or(v.path, "the file") }

func (v value) errorf(format string, args ...any) error {
	return v.source.errorf(v.Line, format, args...)
}

// mismatch is the error for a value that is not what its key wants.
func (v value) mismatch(want string) error {
	var got string
	switch {
	case v.Kind == yaml.MappingNode:
		got = "a mapping"
	case v.Kind == yaml.SequenceNode:
		got = "a list"
	case isNull(v.Node):
		got = "empty"
	case len(v.Value) > 40 || redact.Credential(v.Value):
		got = "text"
	default:
		got = strconv.Quote(v.Value)
	}
	return v.errorf("%s is %s; it must be %s", v.place(), got, want)
}

func (v value) child(n *yaml.Node, path string) value {
	v.source.lines[path] = n.Line
	return value{n, path, v.source}
}

// entries yields a mapping's keys, whose place is the mapping's, and their values.
func (v value) entries() iter.Seq2[value, value] {
	return func(yield func(value, value) bool) {
		for pair := range slices.Chunk(v.Content, 2) {
			path := strings.TrimPrefix(v.path+"."+pair[0].Value, ".")
			if !yield(value{pair[0], v.path, v.source}, v.child(pair[1], path)) {
				return
			}
		}
	}
}

// items returns a list's items. Anything else counts as a list of one.
func (v value) items() []value {
	if v.Kind != yaml.SequenceNode {
		return []value{v}
	}
	items := make([]value, len(v.Content))
	for i, n := range v.Content {
		items[i] = v.child(n, fmt.Sprintf("%s[%d]", v.path, i))
	}
	return items
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// boolean accepts YAML 1.1's words as well, which people still type.
func (v value) boolean() (truth, ok bool) {
	switch strings.ToLower(v.Value) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// json converts v to what encoding/json would decode, with json.Number for
// numbers. Dates, and words such as "no", stay text.
func (v value) json() (any, error) {
	var err error
	switch v.Kind {
	case yaml.MappingNode:
		object := map[string]any{}
		for key, member := range v.entries() {
			if key.Style == 0 && member.Value == "" && isNull(member.Node) && strings.Contains(key.Value, ":") {
				return nil, key.errorf("a key in %s has no value; put a space after its colon", v.path)
			}
			if object[key.Value], err = member.json(); err != nil {
				return nil, err
			}
		}
		return object, nil
	case yaml.SequenceNode:
		list := make([]any, len(v.Content))
		for i, item := range v.items() {
			if list[i], err = item.json(); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	tag := v.ShortTag()
	numeric := tag == "!!int" || tag == "!!float"
	switch truth, _ := v.boolean(); {
	case tag == "!!null":
		return nil, nil
	case tag == "!!bool":
		return truth, nil
	case (numeric || v.Style == 0) && strings.IndexAny(v.Value, "-0123456789") == 0 && json.Valid([]byte(v.Value)):
		return json.Number(v.Value), nil // from the text, so that no digit is lost
	case numeric:
		return v.number()
	}
	return v.Value, nil
}

// number converts the numbers that YAML has and JSON does not, such as 0x1F and .5.
func (v value) number() (any, error) {
	if digits := strings.TrimLeft(v.Value, "+-"); len(digits) > 1 && digits[0] == '0' && '0' <= digits[1] && digits[1] <= '9' {
		return nil, v.errorf("%s starts with a zero, so it could be text, decimal or octal; quote it, or drop the zero", v.path)
	}
	var number any
	err := v.Decode(&number)
	if f, ok := number.(float64); err != nil || ok && (math.IsInf(f, 0) || math.IsNaN(f)) {
		return nil, v.mismatch("a number that JSON can hold, or quoted text")
	}
	return json.Number(fmt.Sprint(number)), nil
}
