package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/pipe"
	"github.com/agentkit/agentkit/tool"
)

const (
	stateless  = "2026-07-28"
	clientInfo = `{"name":"agentkit","version":"1"}`
	// Older servers answer with their own revision, and calls look the same in all.
	initialize    = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":` + clientInfo + `}`
	statelessMeta = `"io.modelcontextprotocol/protocolVersion":"` + stateless + `",` +
		`"io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":` + clientInfo
	discovery = `{"_meta":{` + statelessMeta + `}}`

	maxTools = 10_000
)

// A dialogue is the part of a session that is the same on every transport.
type dialogue struct {
	meta  string // the members of _meta, for the stateless revision
	tools []tool.Tool
}

func (d *dialogue) Tools() []tool.Tool { return d.tools }

// adopt takes up the stateless revision, if the reply to server/discover offers it.
func (d *dialogue) adopt(r pipe.Reply) bool {
	var result struct {
		Versions []string `json:"supportedVersions"`
	}
	if pipe.Unmarshal(r.Result, &result) != nil || !slices.Contains(result.Versions, stateless) {
		return false
	}
	d.meta = statelessMeta
	return true
}

// params closes an object whose other members have been written.
func (d *dialogue) params(open []byte) []byte {
	if d.meta != "" {
		if len(open) > 1 {
			open = append(open, ',')
		}
		open = append(append(append(open, `"_meta":{`...), d.meta...), '}')
	}
	return append(open, '}')
}

// call returns the parameters of tools/call.
func (d *dialogue) call(call tool.Call) []byte {
	params := make([]byte, 0, len(call.Arguments)+len(d.meta)+128)
	params = append(append(params, `{"name":`...), jsonval.Encode(call.Tool)...)
	if call.Arguments != nil {
		params = append(append(params, `,"arguments":`...), call.Arguments...)
	}
	return d.params(params)
}

// control returns parameters of tools/list that hold arguments where no tool sees them.
func (d *dialogue) control(arguments []byte) []byte {
	meta := strings.TrimSuffix(fmt.Sprintf(`"agentkit/control":%s,%s`, arguments, d.meta), ",")
	return []byte(`{"_meta":{` + meta + `}}`)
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
		r, err := ask(d.params([]byte(params)))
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
