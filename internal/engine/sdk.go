package engine

import (
	"context"

	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

// A courier can send arguments in a request that reaches no tool.
type courier interface {
	Carry(ctx context.Context, arguments []byte) tool.Wait
}

// blameSDK finds out whether a fault happens before the tool's code runs.
func (p *prover) blameSDK(ctx context.Context, c *candidate) {
	// Arguments that are no object break the protocol, and it is the SDK that meets them first.
	c.InSDK = c.InSDK || c.envelope && c.Location == "" && c.check.OnAnswer()
	last, isLoss := c.c.Last(), c.Check == report.Exit || c.Check == report.Hang
	if !isLoss || c.InSDK || c.Location != "" || len(last.Arguments) < bulky {
		return
	}
	// A message can be too large for the SDK, whichever tool it is for.
	if session, ok := p.r.Session(ctx).(courier); ok {
		c.InSDK = session.Carry(ctx, last.Arguments)(ctx, p.target.Limit(last.Tool)).Status != tool.OK
	}
	_ = p.r.Close() // the runner keeps its error
}
