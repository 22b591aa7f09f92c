package guard

import "github.com/agentkit/agentkit/internal/text/glob"

// tier reports whether a call that broke nothing may go ahead now.
func (g *Guard) tier(name string, approved bool, d *Decision) bool {
	held := glob.Any(g.opts.Hold, name)
	if held && g.DryRun {
		d.Warnings = append(d.Warnings, Notice{"approval", "would wait for a person"})
	}
	d.Alert, d.Hold = glob.Any(g.opts.Alert, name), held && !approved && !g.DryRun
	return !d.Hold
}
