package mcp

import (
	"strings"
	"testing"

	"github.com/agentkit/agentkit/internal/target/pipe"
)

func TestClientAnswers(t *testing.T) {
	c := client{scratch: "/tmp/a b", fill: func(schema []byte) (any, bool) {
		return object{"file": "${scratch}/x"}, string(schema) == "{}"
	}}
	for _, test := range []struct{ method, params, want string }{
		{"ping", `{}`, `"result":{},"id":7`},
		{"roots/list", `{}`, `"uri":"file:///tmp/a%20b"`},
		{"elicitation/create", `{"requestedSchema":{}}`, `{"action":"accept","content":{"file":"/tmp/a b/x"}}`},
		{"elicitation/create", `{"requestedSchema":{"not":{}}}`, `{"action":"decline"}`},
		{"elicitation/create", `{"mode":"url","url":"https://example.invalid"}`, `{"action":"decline"}`},
		{"sampling/createMessage", `{"tools":[{"name":"t","inputSchema":{}}]}`, sampledText},
		{"sampling/createMessage", `{"tools":[{"name":"t","inputSchema":{}}],"toolChoice":{"mode":"required"}}`, `"name":"t","type":"tool_use"`},
		{"tasks/list", `{}`, `-32601`},
	} {
		got := c.respond(pipe.Message{ID: []byte("7"), Method: test.method, Params: []byte(test.params)})
		if !strings.Contains(got, test.want) {
			t.Errorf("%s %s: got %s, want %s in it", test.method, test.params, got, test.want)
		}
	}
}
