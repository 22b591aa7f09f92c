package filter

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentkit/agentkit/guard/scan"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

//go:embed tools.json
var definitions []byte

// arguments are those of all the tools.
type arguments struct {
	Schema, Arguments, Messages json.RawMessage
	Reply, Text                 string
	Model, Strategy             string
	Budget                      float64
	Weights                     scan.Weights
}

var handlers = map[string]func(context.Context, arguments) (any, error){
	"vet":  func(_ context.Context, a arguments) (any, error) { return Vet(a.Schema, a.Arguments) },
	"cast": func(_ context.Context, a arguments) (any, error) { return Cast(a.Schema, a.Reply) },
	"scan": func(_ context.Context, a arguments) (any, error) { return Scan(scan.Scanner{}, a.Text, a.Weights), nil },
	"fit": func(ctx context.Context, a arguments) (any, error) {
		r, _, err := Fit(ctx, a.Messages, Fitting{Budget: int(a.Budget), Model: a.Model, Strategy: a.Strategy})
		return r, err
	},
}

// Serve offers the filters as an MCP server on stdio.
func Serve(ctx context.Context, version string) error {
	var tools []*mcp.Tool
	if err := json.Unmarshal(definitions, &tools); err != nil {
		return err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "agentkit", Version: version}, nil)
	for _, t := range tools {
		schema, err := compile(jsonval.Encode(t.InputSchema))
		if err != nil {
			return err
		}
		t.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
		server.AddTool(t, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			a := arguments{Weights: scan.DefaultWeights()}
			var verdict any
			var invalid interface{ Hint() string }
			err := schema.Check(req.Params.Arguments)
			if errors.As(err, &invalid) {
				err = errors.New(invalid.Hint())
			} else if err = json.Unmarshal(req.Params.Arguments, &a); err == nil {
				verdict, err = handlers[t.Name](ctx, a)
			}
			result := &mcp.CallToolResult{}
			if err != nil {
				result.SetError(err)
				return result, nil
			}
			text := jsonval.Encode(verdict)
			result.Content, result.StructuredContent = []mcp.Content{&mcp.TextContent{Text: string(text)}}, json.RawMessage(text)
			return result, nil
		})
	}
	return server.Run(ctx, &mcp.StdioTransport{})
}
