package mcp

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/web"
	"github.com/agentkit/agentkit/tool"
)

// A mirror is an argument that the stateless revision repeats in a header, so that
// a gateway can route on it. A server refuses a call in which the two differ.
type mirror struct {
	path   jsonval.Path
	header string
}

func findMirrors(inputSchema []byte) (found []mirror) {
	var visit func(node any, path jsonval.Path)
	visit = func(node any, path jsonval.Path) {
		schema, _ := node.(map[string]any)
		if name, _ := schema["x-mcp-header"].(string); web.ValidHeader(name, "") {
			found = append(found, mirror{path, "Mcp-Param-" + name})
		}
		properties, _ := schema["properties"].(map[string]any)
		for name, property := range properties {
			visit(property, path.Child(name))
		}
	}
	root, _ := jsonval.Decode(inputSchema)
	visit(root, nil)
	return found
}

// mirrored returns the headers that repeat a call.
func mirrored(call tool.Call, mirrors []mirror) http.Header {
	header := http.Header{"Mcp-Name": {headerValue(call.Tool)}}
	if len(mirrors) == 0 {
		return header
	}
	args, _ := jsonval.Decode(call.Arguments)
	for _, m := range mirrors {
		switch v, _ := jsonval.Get(args, m.path); v := v.(type) {
		case string:
			header.Set(m.header, headerValue(v))
		case bool:
			header.Set(m.header, strconv.FormatBool(v))
		case json.Number:
			if f, err := v.Float64(); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
				header.Set(m.header, strconv.FormatInt(int64(f), 10))
			}
		}
	}
	return header
}

// headerValue wraps text that a header would not carry unchanged.
func headerValue(s string) string {
	const open, shut = "=?base64?", "?="
	if strings.Trim(s, " ") != s || strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) ||
		strings.HasPrefix(s, open) && strings.HasSuffix(s, shut) {
		return open + base64.StdEncoding.EncodeToString([]byte(s)) + shut
	}
	return s
}
