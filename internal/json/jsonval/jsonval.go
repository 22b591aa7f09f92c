// Package jsonval reads, writes and edits decoded JSON values: nil, bool,
// string, json.Number, []any and map[string]any. Edits copy, so values can be
// shared freely.
package jsonval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
)

// Decode parses one JSON value and keeps its numbers exact.
func Decode(data []byte) (any, error) {
	// The index is several times faster, but lenient, so it gets only what is plainly valid.
	if jsontext.Value(data).IsValid() {
		if root := jsonindex.Parse(data); root.Exists() {
			return FromIndex(root), nil
		}
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var v any
	if err := dec.Decode(&v); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); err != io.EOF {
		return nil, errors.New("text follows the JSON value")
	}
	return v, nil
}

// FromIndex decodes a value that exists.
func FromIndex(v jsonindex.Value) any {
	switch raw := v.Raw(); raw[0] {
	case '{':
		object := map[string]any{}
		for member := range v.Children() {
			object[string(member.Key())] = FromIndex(member)
		}
		return object
	case '[':
		list := []any{}
		for item := range v.Children() {
			list = append(list, FromIndex(item))
		}
		return list
	case '"':
		return v.Text()
	case 't', 'f':
		return raw[0] == 't'
	case 'n':
		return nil
	default:
		return json.Number(raw)
	}
}

// Encode writes v compactly, with sorted keys and without HTML escapes. What was not
// decoded from JSON is left to encoding/json.
func Encode(v any) []byte { return appendValue(make([]byte, 0, 128), v) }

func appendValue(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case json.Number:
		return append(b, v...)
	case string:
		b, _ = jsontext.AppendQuote(b, v) // invalid UTF-8 becomes U+FFFD
		return b
	case []any:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendValue(b, item)
		}
		return append(b, ']')
	case map[string]any:
		b = append(b, '{')
		for i, key := range Keys(v) {
			if i > 0 {
				b = append(b, ',')
			}
			b = appendValue(append(appendValue(b, key), ':'), v[key])
		}
		return append(b, '}')
	}
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("jsonval: %T is not a JSON value: %v", v, err))
	}
	return append(b, encoded...)
}

// Keys returns the keys of m in order.
func Keys[V any](m map[string]V) []string {
	keys := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(keys)
	return keys
}

// Equal reports whether a and b are the same value.
func Equal(a, b any) bool { return reflect.DeepEqual(a, b) }

// Int returns n as a JSON number.
func Int(n int) json.Number { return json.Number(strconv.Itoa(n)) }

// Type returns the JSON Schema name of v's type; integers are "number".
func Type(v any) string {
	switch v.(type) {
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// MapStrings returns a copy of v in which f has replaced each string.
func MapStrings(v any, f func(string) any) any {
	switch v := v.(type) {
	case string:
		return f(v)
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = MapStrings(item, f)
		}
		return out
	case map[string]any:
		out := make(map[string]any, len(v))
		for key, item := range v {
			out[key] = MapStrings(item, f)
		}
		return out
	}
	return v
}

// IsScalar reports whether v is a string, a number or a boolean.
func IsScalar(v any) bool {
	switch v.(type) {
	case string, json.Number, bool:
		return true
	}
	return false
}

// Escape returns a text as it stands between the quotes of a JSON string.
func Escape(text string) string {
	quoted := Encode(text)
	return string(quoted[1 : len(quoted)-1])
}
