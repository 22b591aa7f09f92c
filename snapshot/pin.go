package snapshot

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/redact"
)

// pins returns the pinned values of args as a JSON object keyed by path, or "".
func (r *reducer) pins(args any, pin, ignore selection) string {
	if len(pin) == 0 {
		return ""
	}
	found := map[string]any{}
	r.collect(found, "", args, pin, ignore)
	if len(found) == 0 {
		return ""
	}
	return string(jsonval.Encode(found))
}

func (r *reducer) collect(found map[string]any, path string, v any, pin, ignore selection) {
	if path != "" && pin.here() {
		for _, sel := range pin {
			r.pinned[sel.entry] = r.pinned[sel.entry] || len(sel.steps) == 0
		}
		v = r.storable(v, ignore)
		if strings.ContainsAny(path, "[*") { // a path that leads to many values
			earlier, _ := found[path].([]any)
			v = append(earlier, v)
		}
		found[path] = v
		return
	}
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			r.collect(found, path+"[]", item, pin, ignore)
		}
	case map[string]any:
		for _, key := range jsonval.Keys(v) {
			pin, ignore := pin.step(key), ignore.step(key)
			isSecret := redact.SecretName(key) || redact.SecretMember(v, key)
			if len(pin) == 0 || ignore.here() || isSecret {
				continue
			}
			name := key
			if !r.isName(key, path == "") {
				name = "*"
			}
			r.collect(found, strings.TrimPrefix(path+"."+name, "."), v[key], pin, ignore)
		}
	}
}

// storable copies v without secrets or ignored fields, and with one spelling for each number.
func (r *reducer) storable(v any, ignore selection) any {
	switch v := v.(type) {
	case map[string]any:
		clean := map[string]any{}
		for _, key := range jsonval.Keys(v) { // in order, since two keys can be redacted to one
			isSecret := redact.SecretName(key) || redact.SecretMember(v, key)
			if below := ignore.step(key); !below.here() && !isSecret {
				clean[r.redact(key)] = r.storable(v[key], below)
			}
		}
		return clean
	case []any:
		clean := make([]any, len(v))
		for i, item := range v {
			clean[i] = r.storable(item, ignore)
		}
		return clean
	case string:
		return r.redact(v)
	case json.Number:
		// Integers stay as they are, since a float would round the long ones.
		if f, err := v.Float64(); err == nil && f == 0 {
			return json.Number("0")
		} else if err == nil && strings.ContainsAny(string(v), ".eE") && math.Abs(f) < 1e21 {
			return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
		}
	}
	return v
}

// idlePins names the Pin entries that check nothing, which a typo would otherwise hide.
func (r *reducer) idlePins() (notes []string) {
	for _, sel := range r.pin {
		if !r.pinned[sel.entry] {
			notes = append(notes, fmt.Sprintf("snapshots.pin: %q pinned nothing: no run has that argument, or it is ignored, or named like a secret", sel.entry))
		}
	}
	return notes
}
