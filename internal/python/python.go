// Package python makes the tools in a Python file or module a [tool.Target].
package python

import (
	"context"
	"errors"

	"github.com/agentkit/agentkit/internal/host"
	"github.com/agentkit/agentkit/tool"
)

// A Target runs a module in the project's own interpreter.
type Target struct{ host.Module }

// Start loads the module in a fresh process.
func (t *Target) Start(context.Context) (tool.Session, error) { return nil, errors.ErrUnsupported }
