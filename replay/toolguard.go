package replay

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/outcome"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// fromToolGuard reads one of ToolGuard's failure files, or returns nil. ToolGuard
// tells no bug from a refusal, so the failure matches any exception.
func fromToolGuard(data []byte) *Failure {
	var file struct {
		Path    string          `json:"tool_path"`
		Tool    string          `json:"tool_name"`
		Class   string          `json:"error_type"`
		Message string          `json:"error_message"`
		Payload json.RawMessage `json:"payload"`
	}
	if json.Unmarshal(data, &file) != nil || file.Tool == "" || file.Payload == nil {
		return nil
	}
	payload, _ := jsonval.Decode(file.Payload)
	f := &Failure{Version: failureVersion, Module: strings.ReplaceAll(file.Path, `\`, "/")}
	f.Target = strings.TrimSuffix(path.Base(f.Module), ".py")
	f.Verdict = outcome.Verdict{Tool: file.Tool, Check: report.Exception, Message: strings.TrimPrefix(file.Class+": "+file.Message, ": ")}
	f.ID = report.ID(f.Target, f.Tool, f.Check, f.Message)
	f.Calls = []runner.Step{{Call: tool.Call{Tool: file.Tool, Arguments: jsonval.Encode(payload)}}}
	return f
}
