package config

import (
	"fmt"
	"strings"
)

const scratch = "${scratch}"

// A reference is one ${NAME} or ${NAME:-fallback}.
type reference struct {
	text, name, fallback string
	hasFallback          bool
}

func (r reference) valid() bool {
	return r.name != "" && (r.name[0] < '0' || r.name[0] > '9') && !strings.ContainsFunc(r.name, notInName)
}

func notInName(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
}

// replaceReferences replaces each reference in s, other than ${scratch}, with
// what replace returns for it. $${ stands for a literal ${.
func replaceReferences(s string, replace func(reference) (string, error)) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "${")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		if strings.HasSuffix(before, "$") {
			out.WriteByte('{')
			s = after
			continue
		}
		ref := reference{text: s[len(before):]}
		if end := closingBrace(after); end >= 0 {
			ref.text = ref.text[:end+len("${}")]
			ref.name, ref.fallback, ref.hasFallback = strings.Cut(after[:end], ":-")
		}
		s = s[len(before)+len(ref.text):]
		if ref.name == "scratch" {
			out.WriteString(scratch)
			continue
		}
		replacement, err := replace(ref)
		if err != nil {
			return "", err
		}
		out.WriteString(replacement)
	}
}

// closingBrace allows for references in a fallback, as in ${DB:-${scratch}/db}.
func closingBrace(s string) int {
	depth := 0
	for i := 0; i < len(s) && depth < maxDepth; i++ {
		switch {
		case s[i] == '{':
			depth++
		case s[i] == '}' && depth == 0:
			return i
		case s[i] == '}':
			depth--
		}
	}
	return -1
}

// expand replaces the references in s, the value of the key at path.
func (r *resolver) expand(path, s string) (string, error) {
	return replaceReferences(s, func(ref reference) (string, error) { return r.valueOf(path, ref) })
}

func (r *resolver) valueOf(path string, ref reference) (string, error) {
	if !ref.valid() {
		return "", r.errorf(path, "has a malformed ${...}; write ${NAME} or ${NAME:-default}, or $${ for a literal ${")
	}
	val, set := r.lookup(ref.name)
	switch {
	case ref.name == "port" && r.target.IsService() && r.target.Command != nil:
		return "${port}", nil
	case ref.name == "model_url" && r.target.IsAgent():
		return "${model_url}", nil
	case val == "" && ref.hasFallback:
		return r.expand(path, ref.fallback)
	case !set && strings.EqualFold(ref.name, "scratch"):
		return "", r.errorf(path, "needs %s, which is not set; did you mean %s?", ref.text, scratch)
	case !set:
		return "", r.errorf(path, "needs %s, which is not set; set %s in the environment, or give a default with ${%[2]s:-value}", ref.text, ref.name)
	}
	r.used = append(r.used, fmt.Sprintf("%s=%s", ref.name, val))
	return val, nil
}
