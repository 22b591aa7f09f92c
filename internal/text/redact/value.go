package redact

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// longestCredential is more than a large private key takes.
const longestCredential = 8 << 10

// Value returns a copy of a decoded JSON value with String applied to each string in
// it. It does not go by key name: a generated password is no secret, and has to replay.
// For the same reason a key stays if it only happens to be a password too.
func (r *Redactor) Value(v any) any {
	switch v := v.(type) {
	case string:
		return r.String(v)
	case []any:
		return mapItems(v, r.Value)
	case map[string]any:
		return mapMembers(v, func(key string, member any) (string, any) { return r.Message(key), r.Value(member) })
	}
	return v
}

// JSON redacts recorded JSON, by name too. What needs no change is returned as it is.
func (r *Redactor) JSON(raw []byte) []byte {
	// Most payloads can be cleared without decoding them.
	text := string(raw)
	hasEscapes := strings.Contains(text, `\u`) || strings.Contains(text, `\/`)
	if !hasEscapes && !namesSecret(text) && r.String(text) == text {
		return raw
	}
	v, err := jsonval.Decode(raw)
	clean := r.Value(ByName(v))
	if err != nil || jsonval.Equal(v, clean) {
		return raw
	}
	return jsonval.Encode(clean)
}

// WithArguments returns a Redactor that also knows the credentials among a call's
// arguments, since the answer may quote them without their names.
func (r *Redactor) WithArguments(arguments []byte) *Redactor {
	const maxItems = 100
	if !namesSecret(string(arguments)) {
		return r
	}
	args, _ := jsonval.Decode(arguments) // what is no JSON has no names
	var secrets []string
	jsonval.Walk(args, maxItems, func(_ jsonval.Path, v any) {
		object, _ := v.(map[string]any)
		for key, member := range object {
			text, _ := member.(string)
			if random(text) && len(text) <= longestCredential && SecretMember(object, key) {
				secrets = append(secrets, text)
			}
		}
	})
	if len(secrets) == 0 {
		return r
	}
	more := r.clone()
	for _, secret := range secrets {
		more.add("", secret)
	}
	return more
}

// ByName returns a copy of a decoded JSON value with [redacted] for each value under a
// secret's name, or beside one as in {"name": "API_KEY", "value": "…"}. Nulls, booleans,
// "" and placeholders tell nothing, and stay.
func ByName(v any) any {
	switch v := v.(type) {
	case []any:
		return mapItems(v, ByName)
	case map[string]any:
		return mapMembers(v, func(key string, member any) (string, any) {
			if SecretMember(v, key) {
				return key, mask
			}
			return key, ByName(member)
		})
	}
	return v
}

// SecretMember reports whether record is an object in which [ByName] would mask this key's value.
func SecretMember(record any, key string) bool {
	object, _ := record.(map[string]any)
	isNamed := SecretName(key) || strings.EqualFold(key, "value") && isSecretEntry(object)
	return isNamed && revealing(object[key])
}

func isSecretEntry(object map[string]any) bool {
	for key, member := range object {
		name, _ := member.(string)
		if among("name key", strings.ToLower(key)) && SecretName(name) {
			return true
		}
	}
	return false
}

func revealing(v any) bool {
	switch v := v.(type) {
	case nil, bool:
		return false
	case string:
		return !hidden(v)
	}
	return true
}

func mapItems(items []any, f func(any) any) []any {
	out := slices.Clone(items)
	for i, item := range out {
		out[i] = f(item)
	}
	return out
}

func mapMembers(members map[string]any, f func(string, any) (string, any)) map[string]any {
	if members == nil {
		return nil
	}
	out := make(map[string]any, len(members))
	for key, member := range members {
		key, member = f(key, member)
		out[key] = member
	}
	return out
}
