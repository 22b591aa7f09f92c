package proxy

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonindex"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

type value = jsonindex.Value

const (
	codeInvalid  = -32600
	codeInternal = -32603
	metaPrefix   = "io.modelcontextprotocol/"
)

// A message is JSON-RPC as it came, with an index into it.
type message struct {
	raw        []byte
	root       value
	id, params value
	method     string
}

func parse(raw []byte) *message {
	root := jsonindex.Parse(raw)
	return &message{raw: raw, root: root, id: member(root, "id"), params: member(root, "params"), method: member(root, "method").Text()}
}

// member follows names, however they are escaped.
func member(v value, names ...string) value {
	for _, name := range names {
		var found value
		for child := range v.Children() {
			if v.IsObject() && string(child.Key()) == name {
				found = child
			}
		}
		v = found
	}
	return v
}

func (m *message) hasID() bool { return m.id.IsString() || m.id.IsNumber() }

// keyOf is the same for a request's id and its answer's, which a server may have
// written anew: 1.0 as 1, or a large number rounded.
func keyOf(id value) string {
	if id.IsNumber() {
		return strconv.FormatFloat(id.Float(), 'f', -1, 64)
	}
	return `"` + id.Text()
}

func (m *message) stateless() bool {
	return member(m.params, "_meta", metaPrefix+"protocolVersion").Exists()
}

// with returns the message with one of its parts replaced.
func (m *message) with(part value, replacement []byte) []byte {
	return bytes.ReplaceAll(m.raw, part.Raw(), replacement)
}

func (m *message) result(members string) []byte {
	if m.stateless() && !strings.Contains(members, `"resultType":`) {
		members += `,"resultType":"complete"`
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{%s}}`, m.id.Raw(), members)
}

// toolError answers a call in a way that the model gets to read.
func (m *message) toolError(text string) []byte {
	return m.result(fmt.Sprintf(`"content":[{"type":"text","text":%s}],"isError":true`, jsonval.Encode(text)))
}

func protocolError(id value, code int, text string) []byte {
	raw := []byte("null")
	if id.IsString() || id.IsNumber() {
		raw = id.Raw()
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, raw, code, jsonval.Encode(text))
}

// ambiguity says why two parsers could read the message differently, or returns "".
func (m *message) ambiguity() string {
	switch {
	case m.root.IsArray():
		return "it is a batch; send each message by itself"
	case !m.root.IsObject() || !jsontext.Value(m.raw).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(m.method != "tools/call")):
		return "it is not one JSON object in valid Unicode"
	case m.method != "tools/call" && strings.EqualFold(strings.TrimSpace(m.method), "tools/call"), member(m.root, "method").Exists() && !member(m.root, "method").IsString():
		return "its method is not spelled exactly"
	}
	if why := keyClash(m.root, 0, "jsonrpc", "id", "method", "params"); why != "" || m.method != "tools/call" {
		return why
	}
	if !m.hasID() || !member(m.params, "name").IsString() {
		return "a call needs an id, and the tool's name as a string"
	}
	return keyClash(m.params, jsonindex.MaxDepth, "name", "arguments")
}

// keyClash looks for keys that differ at most in case, from each other or from the
// exact ones, down to a depth.
func keyClash(v value, depth int, exact ...string) string {
	seen := map[string]bool{}
	for child := range v.Children() {
		if v.IsObject() {
			key := string(child.Key())
			folded := strings.ToLower(strings.ToUpper(key))
			if seen[folded] {
				return fmt.Sprintf("the key %.60q is repeated, perhaps in another letter case", key)
			}
			seen[folded] = true
			for _, name := range exact {
				if folded == name && key != name {
					return fmt.Sprintf("the key %q must be spelled %q", key, name)
				}
			}
		}
		if depth > 0 && (child.IsObject() || child.IsArray()) {
			if why := keyClash(child, depth-1); why != "" {
				return why
			}
		}
	}
	return ""
}
