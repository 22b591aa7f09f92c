package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/redact"
)

// A slot is a place in an example.
type slot struct {
	path   string // for errors: examples.login[0].password
	name   string // for a secret found there: example.login.password
	secret bool   // it lies under a secret's name
}

func (s slot) member(key string) slot {
	return slot{s.path + "." + key, s.name + "." + namePart(key), s.secret || redact.SecretName(key)}
}

// item numbers from the second on, so that adding one renames no other.
func (s slot) item(i int) slot {
	s.path += fmt.Sprintf("[%d]", i)
	if i > 0 {
		s.name += fmt.Sprintf(".%d", i+1)
	}
	return s
}

func namePart(key string) string {
	return strings.Map(func(r rune) rune {
		if notInName(r) {
			return '_'
		}
		return r
	}, key)
}

func (r *resolver) examples() error {
	r.Examples = map[string][]map[string]any{}
	for _, tool := range slices.Sorted(maps.Keys(r.target.Examples)) {
		list := slot{path: "examples." + tool, name: "example." + namePart(tool)}
		for i, arguments := range r.target.Examples[tool] {
			resolved, err := r.exampleObject(list.item(i), arguments)
			if err != nil {
				return err
			}
			r.Examples[tool] = append(r.Examples[tool], resolved)
		}
	}
	return nil
}

func (r *resolver) exampleObject(at slot, members map[string]any) (map[string]any, error) {
	out := make(map[string]any, len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		var err error
		if out[key], err = r.exampleValue(at.member(key), members[key]); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (r *resolver) exampleValue(at slot, v any) (any, error) {
	switch v := v.(type) {
	case string:
		return r.exampleText(at, v)
	case map[string]any:
		return r.exampleObject(at, v)
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			var err error
			if out[i], err = r.exampleValue(at.item(i), item); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
	return v, nil
}

// exampleText notes the variables in s, and makes a variable of s itself if it
// is a secret.
func (r *resolver) exampleText(at slot, s string) (string, error) {
	literal := !strings.Contains(s, scratch)
	s, err := replaceReferences(s, func(ref reference) (string, error) {
		if !ref.valid() {
			return ref.text, nil // arguments may be code or templates
		}
		val, err := r.valueOf(at.path, ref)
		// Fallbacks differ from place to place, so they cannot share a name.
		if own, _ := r.lookup(ref.name); err != nil || own != val {
			return val, err
		}
		literal = false
		r.Vars[ref.name] = val
		if at.secret {
			r.Secrets[ref.name] = val
		}
		return "${" + ref.name + "}", nil
	})
	if secret := literal && at.secret && s != "" || redact.Credential(s); err != nil || !secret {
		return s, err
	}
	// Values in Vars are final, so any variables in this one go in now.
	if !literal {
		for _, name := range slices.Sorted(maps.Keys(r.Vars)) {
			s = strings.ReplaceAll(s, "${"+name+"}", r.Vars[name])
		}
	}
	name := at.name
	for r.Vars[name] != "" {
		name += "_"
	}
	r.Vars[name], r.Secrets[name] = s, s
	return "${" + name + "}", nil
}
