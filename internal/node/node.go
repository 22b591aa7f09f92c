// Package node makes the tools in a JavaScript or TypeScript module a [tool.Target].
package node

import (
	"context"
	"errors"

	"github.com/agentkit/agentkit/internal/host"
	"github.com/agentkit/agentkit/tool"
)

// A Target runs a module in Node.
type Target struct{ host.Module }

// Start loads the module in a fresh process.
func (t *Target) Start(context.Context) (tool.Session, error) { return nil, errors.ErrUnsupported }
