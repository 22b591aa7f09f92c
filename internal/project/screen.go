package project

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/tool"
)

// A screen puts the guard's layers that judge a call by itself before a target that is fuzzed.
type screen struct {
	guard   *guard.Guard
	session *guard.Session
	once    sync.Once

	mu      sync.Mutex
	stopped map[string]int // by layer
}

func (p *Project) newScreen() (*screen, error) {
	c := p.config.Guard
	opts := guard.Options{Allow: c.Allow, Deny: c.Deny, Validate: c.Validate, Scan: c.Scan}
	for _, rule := range c.Arguments {
		// The fuzzer's paths all lie in ${scratch}.
		if rule.Paths = nil; rule.Assert+rule.SQL != "" || rule.Hosts != nil {
			opts.Arguments = append(opts.Arguments, rule)
		}
	}
	g, err := p.newGuard(opts, false)
	if err != nil {
		return nil, err
	}
	if !g.Active() {
		return nil, errors.New("--guard needs a guard section in agentkit.yaml that judges single calls; start with `guard: {validate: true}`")
	}
	return &screen{guard: g, session: g.NewSession(), stopped: map[string]int{}}, nil
}

func (s *screen) check(call tool.Call, tools []tool.Tool) (refusal string) {
	s.once.Do(func() { s.session.SetTools(tools) })
	d := s.session.Decide(call, true)
	if d.Refusal == nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped[d.Refusal.Layer]++
	return d.Refusal.Error()
}

func (s *screen) denies(name string) bool { return s.guard.ScreenTool(name, nil).Refusal != nil }

func (s *screen) summary(target string) string {
	total, parts := 0, []string{}
	for _, layer := range jsonval.Keys(s.stopped) {
		total, parts = total+s.stopped[layer], append(parts, fmt.Sprintf("%s %d", layer, s.stopped[layer]))
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: the findings are what gets past the guard. It stopped %s: %s", target, inert.Count(total, "call"), strings.Join(parts, ", ")), ": ")
}
