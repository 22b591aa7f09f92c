package mcp

import (
	"context"
	"errors"

	"github.com/agentkit/agentkit/internal/web"
	"github.com/agentkit/agentkit/tool"
)

// HTTP is a server on the Streamable HTTP transport.
type HTTP struct{ web.Service }

// Start opens a session and lists its tools.
func (t *HTTP) Start(context.Context) (tool.Session, error) { return nil, errors.ErrUnsupported }
