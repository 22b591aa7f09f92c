// Command gosdkhttp is a car park on the official Go SDK, over Streamable HTTP. FIXED=1 takes the faults out.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type query struct {
	Level int `json:"level"`
}

type answer struct {
	Free int `json:"free"`
}

func freeSpaces(_ context.Context, _ *mcp.CallToolRequest, in query) (*mcp.CallToolResult, answer, error) {
	free := []int{12, 40, 7}
	if os.Getenv("FIXED") == "1" {
		free = append(free, 0)
	}
	return nil, answer{free[in.Level]}, nil // fault: free_spaces exit panic
}

func main() {
	port := flag.String("port", "", "the port to listen on")
	var options mcp.StreamableHTTPOptions
	flag.BoolVar(&options.Stateless, "stateless", false, "keep no sessions")
	flag.BoolVar(&options.JSONResponse, "json", false, "answer in JSON, not in event streams")
	flag.Parse()

	s := mcp.NewServer(&mcp.Implementation{Name: "car park", Version: "1.0.0"}, nil)
	mcp.AddTool(s, &mcp.Tool{
		Name: "free_spaces", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		InputSchema: map[string]any{
			"type": "object", "required": []string{"level"},
			"properties": map[string]any{"level": map[string]any{"type": "integer", "minimum": 0, "maximum": 3, "x-mcp-header": "Level"}},
		},
	}, freeSpaces)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+*port, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &options)))
}
