package guard

import "github.com/agentkit/agentkit/internal/text/glob"

func (g *Guard) checkLists(name string) *Notice {
	if glob.Any(g.opts.Deny, name) || g.opts.Allow != nil && !glob.Any(g.opts.Allow, name) {
		return notice("lists", "the tool %.100q is not allowed here. Do not call it again.", name)
	}
	return nil
}

// ScreenTool takes a tool's entry in a list of tools, which is JSON, through the
// lists and the scan. A refusal means that it is to be left out.
func (g *Guard) ScreenTool(name string, entry []byte) (d Decision) {
	if !d.object(g.checkLists(name), g.DryRun) {
		d.object(g.scan(g.opts.Scan.Descriptions, "the tool's description is not safe", entry, &d), g.DryRun)
	}
	return d
}
