package mcp

import (
	"context"
	"time"

	"github.com/agentkit/agentkit/internal/engine/coverage"
	"github.com/agentkit/agentkit/internal/target/meter"
	"github.com/agentkit/agentkit/tool"
)

// StartMeasured is Start with a meter in the server, where the server can take one.
func (t *Stdio) StartMeasured(ctx context.Context) (tool.Session, error) {
	meters, err := meter.Listen()
	if err != nil {
		return t.Start(ctx)
	}
	spec := t.Spec
	spec.Install = meters.Install
	began := time.Now()
	started, err := t.connect(ctx, spec)
	if err != nil {
		meters.Close()
		if ctx.Err() != nil || time.Since(began) >= t.StartTimeout {
			return nil, err // a second wait would end the same way
		}
		return t.Start(ctx)
	}
	meters.Start(ctx, spec.Workspace.Cache())
	started.(*session).meters = meters
	return started, nil
}

// Code lists the user's functions, or says why they are not measured.
func (s *session) Code(ctx context.Context) (coverage.Code, error) { return s.meters.Code(ctx) }

// Reached returns the points that were reached since it was last called.
func (s *session) Reached(ctx context.Context) []coverage.Point {
	return s.meters.Reached(ctx)
}
