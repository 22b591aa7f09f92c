// Package openapi makes each operation of a REST service a tool.
package openapi

import (
	"context"
	"errors"

	"github.com/agentkit/agentkit/internal/web"
	"github.com/agentkit/agentkit/tool"
)

// A Target is a service and the document that describes it.
type Target struct {
	web.Service
	Document string // an absolute path, or a URL
}

// Start reads the document, and starts the service if it has a command.
func (t *Target) Start(context.Context) (tool.Session, error) { return nil, errors.ErrUnsupported }
