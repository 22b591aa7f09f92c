package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/tool"
)

const maxTools = 10_000

// A dialogue is the part of a session that is the same on every transport.
type dialogue struct {
	client   client
	revision string
	tools    []tool.Tool
	tokens   atomic.Int64 // progress tokens so far
}

func (d *dialogue) Tools() []tool.Tool { return d.tools }

// Revision is the revision of the protocol that the session speaks.
func (d *dialogue) Revision() string { return d.revision }

// params closes an object whose other members have been written, with meta among
// the members of its _meta.
func (d *dialogue) params(open []byte, meta string) []byte {
	if d.revision == stateless {
		meta = strings.TrimPrefix(meta+","+statelessMeta, ",")
	}
	if meta == "" {
		return append(open, '}')
	}
	if len(open) > 1 {
		open = append(open, ',')
	}
	open = append(open, `"_meta":{`...)
	open = append(open, meta...)
	return append(open, "}}"...)
}

// call returns the parameters of tools/call. inputs holds the members that answer
// input_required, each after a comma.
func (d *dialogue) call(call tool.Call, inputs []byte) []byte {
	params := make([]byte, 0, len(call.Arguments)+len(inputs)+128)
	params = append(append(params, `{"name":`...), jsonval.Encode(call.Tool)...)
	if call.Arguments != nil {
		params = append(append(params, `,"arguments":`...), call.Arguments...)
	}
	params = append(params, inputs...)
	return d.params(params, `"progressToken":`+strconv.FormatInt(d.tokens.Add(1), 10))
}

// control returns parameters of tools/list that hold arguments where no tool sees them.
func (d *dialogue) control(arguments []byte) []byte {
	return d.params([]byte("{"), `"agentkit/control":`+string(arguments))
}

// refused explains an answer that a session cannot start with.
func refused(r pipe.Reply, method string) error {
	if r.Error != nil {
		return fmt.Errorf("the server refused %s: %.500s", method, readError(r.Error).Text)
	}
	return fmt.Errorf("the server's answer to %s is not valid MCP: %s", method, cmp.Or(r.Problem, fmt.Sprintf("%.200s", r.Result)))
}

type listedTool struct {
	Name         string         `json:"name"`
	Description  any            `json:"description"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema"`
	Annotations  any            `json:"annotations"`
	Execution    any            `json:"execution"`
}

func (l listedTool) tool() tool.Tool {
	t := tool.Tool{Name: l.Name, InputSchema: []byte(l.InputSchema)}
	t.Description, _ = l.Description.(string)
	if l.OutputSchema.Kind() != 'n' {
		t.OutputSchema = []byte(l.OutputSchema)
	}
	hint, _ := jsonval.Get(l.Annotations, jsonval.Path{"readOnlyHint"})
	t.ReadOnly = hint == true
	hint, _ = jsonval.Get(l.Annotations, jsonval.Path{"idempotentHint"})
	t.Idempotent = hint == true
	if tasks, _ := jsonval.Get(l.Execution, jsonval.Path{"taskSupport"}); tasks == "required" {
		t.Uncallable = "it runs only as an MCP task"
	}
	return t
}

// list reads every page of tools/list, which ask sends.
func (d *dialogue) list(ask func(params []byte) (pipe.Reply, error)) error {
	named, cursors := map[string]bool{}, map[string]bool{}
	for params := "{"; ; {
		r, err := ask(d.params([]byte(params), ""))
		if err != nil {
			return err
		}
		var page struct {
			Tools []listedTool `json:"tools"`
			Next  *string      `json:"nextCursor"`
		}
		if pipe.Unmarshal(r.Result, &page) != nil {
			return refused(r, "tools/list")
		}
		for _, listed := range page.Tools {
			if !named[listed.Name] {
				named[listed.Name] = true
				d.tools = append(d.tools, listed.tool())
			}
		}
		// An empty cursor is a real one. A server that means "no more" by it
		// sends it again, which ends the list.
		if page.Next == nil || cursors[*page.Next] {
			break
		}
		if len(d.tools) > maxTools || len(cursors) > maxTools {
			return fmt.Errorf("tools/list goes on past %d tools or pages; check the server's nextCursor", maxTools)
		}
		cursors[*page.Next] = true
		params = `{"cursor":` + string(jsonval.Encode(*page.Next))
	}
	if len(d.tools) == 0 {
		return errors.New("the server lists no tools; check that it registers them before it connects")
	}
	return nil
}
