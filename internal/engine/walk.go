package engine

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/check"
	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/model"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/tool"
)

const (
	walksPerTool = 2
	walkLength   = 40
)

// A walker makes random sequences of the tools that work on the same things as one tool.
type walker struct {
	*toolRun
	rng   *rand.Rand
	tools []*model.Tool
	// generators holds the walker's own copies, since other units use the same tools.
	generators map[string]*generate.Generator
	checks     map[string][]*check.Check
}

// walk plays sequences along the links between tools, and applies the properties at each step.
func (u *unit) walk(ctx context.Context, t *toolRun) {
	if t.checks == nil || t.Effect == model.Reads || t.Capped || t.isBlocked() {
		return
	}
	w := u.newWalker(t)
	length := walkLength
	if t.limit > 0 {
		length = min(t.limit/walksPerTool, 5*walkLength)
	}
	if len(w.tools) == 0 {
		return
	}
	for range walksPerTool {
		u.baseSize = -1
		if u.outOfTime() {
			return
		}
		u.r.Reset(ctx, t.Setup)
		for range length {
			tr, safe := w.next()
			if !u.r.Live() || u.outOfTime() {
				break
			}
			if !safe || tr.tool.Name == t.Name && t.shuns(tr.input.Args) {
				continue
			}
			o := u.r.Observe(ctx, tr.Case)
			if tr.tool.Name == t.Name && t.succeeded == 0 {
				t.count(tr.input, o.Last()) // it may work only after others
			}
			if u.examine(tr, o, w.checks[tr.tool.Name]) {
				break
			}
			u.tryNewAgain(ctx)
		}
	}
}

func (u *unit) newWalker(t *toolRun) *walker {
	w := &walker{toolRun: t, rng: u.random(t, "walk"), generators: map[string]*generate.Generator{}, checks: map[string][]*check.Check{}}
	names := t.Related
	if len(u.model.World) <= model.SmallWorld && len(u.tools) <= model.SmallWorld {
		names = nil
		for _, other := range u.model.Tools {
			names = append(names, other.Name)
		}
	}
	for _, name := range names {
		other := u.model.Tool(name)
		if name == t.Name || !other.Works || other.Capped {
			continue
		}
		w.tools, w.generators[name] = append(w.tools, other), other.Clone()
		observed := *other
		observed.Observed = t.Observed
		w.checks[name], _ = check.For(u.model, &observed)
	}
	w.generators[t.Name], w.checks[t.Name] = t.Generator, t.checks
	return w
}

// next returns a call on one of the things that the setup or the walk has made.
func (w *walker) next() (trial, bool) {
	picked := w.Tool
	if w.rng.IntN(3) > 0 {
		picked = w.tools[w.rng.IntN(len(w.tools))]
	}
	g := w.generators[picked.Name]
	args := w.vary(picked, g)
	in, safe := g.Input(args, generate.Edge)
	step := picked.Step(in)
	// A new thing takes the place of one of the setup's in the calls that follow.
	made := slices.DeleteFunc(slices.Clone(w.Setup), func(s runner.Step) bool { return s.Tool != picked.Name })
	if len(made) > 0 && picked.Effect != model.Reads {
		step.Gave = made[w.rng.IntN(len(made))].Gave
	}
	c := runner.Case{Setup: w.Setup, Steps: []runner.Step{step}, Stateful: w.Observed, Invalid: !g.Valid(args)}
	if w.Observed {
		c.Reads = slices.DeleteFunc(w.ReadsFor(), func(read tool.Call) bool { return read.Tool == picked.Name })
	}
	return trial{Case: c, tool: picked, input: in}, safe && !c.Invalid
}

func (w *walker) vary(t *model.Tool, g *generate.Generator) any {
	args := g.Working
	if w.rng.IntN(3) == 0 {
		args = g.Full()
		for _, name := range jsonval.Keys(args.(map[string]any)) {
			if _, needed := jsonval.Get(g.Working, jsonval.Path{name}); !needed && w.rng.IntN(2) == 0 {
				args = jsonval.Without(args, jsonval.Path{name})
			}
		}
	}
	texts := g.Texts(args)
	for _, path := range generate.Scalars(args) {
		v, _ := jsonval.Get(args, path)
		isText := slices.ContainsFunc(texts, func(text jsonval.Path) bool { return slices.Equal(text, path) })
		isContent := isText && v == safety.Word && (!generate.Identifies(path.Name()) || path.Name() == "title" || t.Gave != nil)
		switch roll := w.rng.IntN(4); {
		case isContent && t.Writes() && roll > 0:
			args, _ = g.Mark(args, path, w.Marker())
		case roll < 2 && !g.IsExample(g.Working) || roll == 0:
			args = g.Choose(args, path, w.rng)
		}
	}
	if w.rng.IntN(2) == 0 {
		args = g.Freshen(args, t.Keys, 2+w.rng.IntN(40))
	}
	return args
}
