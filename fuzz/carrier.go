package fuzz

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/tool"
)

const maxCarriers = 6

// A carrier is a text argument whose value can be found in the state afterwards.
type carrier struct {
	base    any // arguments that work, and have it
	path    jsonval.Path
	reads   []tool.Call // the observers that show it; none if only a file does
	stored  bool        // a file has it
	written judge.Scene
	writing []judge.Step
}

// marker returns a word that no call has had. All have one length, so none holds another.
func (b *lab) marker() string {
	const letters = "bcdfghjklmnprstv"
	b.serial++
	word := []byte("zq")
	for n := b.serial; len(word) < 6; n /= len(letters) {
		word = append(word, letters[n%len(letters)])
	}
	return string(word)
}

// mark puts a marker into the text at path, or returns nil. It follows the usual
// word, which searches and edits look for.
func (s *subject) mark(args any, path jsonval.Path, marker string) any {
	v, _ := jsonval.Get(args, path)
	text, ok := v.(string)
	options := []string{safety.Word + " " + marker, text + marker, marker}
	if safety.OneOf(head(stems(path.Name())), identifying) {
		options = options[1:]
	}
	for _, option := range options {
		if ok && s.node(args, path).Fits(option) {
			return jsonval.With(args, path, option)
		}
	}
	return nil
}

// full is the seed with every optional field.
func (s *subject) full() any {
	args := (&builder{subject: s, optional: func(string) bool { return true }}).value(s.root())
	jsonval.Walk(s.seed, 1, func(path jsonval.Path, v any) {
		if t := jsonval.Type(v); t != "object" && t != "array" && len(path) > 0 {
			if _, has := jsonval.Get(args, path); has || len(path) == 1 {
				args = jsonval.With(args, path, v)
			}
		}
	})
	return args
}

func (s *subject) slotAt(args any, path jsonval.Path) slot {
	sl := s.root()
	for i, step := range path {
		v, _ := jsonval.Get(args, path[:i])
		sl = s.child(sl, sl.schema.For(v), step)
	}
	return sl
}

// texts lists the places in args that take free text.
func (s *subject) texts(args any) (paths []jsonval.Path) {
	jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
		if _, ok := v.(string); ok && len(path) > 0 && s.slotAt(args, path).role == safety.Plain {
			if n := s.node(args, path); len(n.Enum) == 0 && n.Format == "" {
				paths = append(paths, path)
			}
		}
	})
	return paths
}

// aim adds to reads a copy of each that asks for what args name.
func (b *lab) aim(reads []tool.Call, args any) []tool.Call {
	aimed := slices.Clone(reads)
	for _, read := range reads {
		s, asked := b.surveyed[read.Tool], arguments(judge.Step{Call: read})
		jsonval.Walk(asked, 1, func(at jsonval.Path, was any) {
			best, wanted := 0, stems(at.Name())
			jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
				text, isText := v.(string)
				_, wasText := was.(string)
				fit := 0
				switch name := stems(path.Name()); {
				case !isText || !wasText || len(wanted) == 0:
				case slices.Equal(name, wanted):
					fit = 2
				case slices.Equal(head(name), head(wanted)), safety.InScratch(text) && safety.InScratch(was.(string)):
					fit = 1
				}
				if fit > best {
					best, asked = fit, jsonval.With(asked, at, v)
				}
			})
		})
		if t, safe := s.trial(asked, edge); safe && string(t.step.Arguments) != string(read.Arguments) {
			aimed = append(aimed, t.step.Call)
		}
	}
	return aimed
}

// findCarriers marks one text after another, and looks for it. One that a tool for
// changing records drops is a lead.
func (b *lab) findCarriers(ctx context.Context) (carriers []carrier) {
	s, full := b.of, b.of.full()
	paths := s.texts(full)
	if s.verb == destroys {
		return nil
	}
	for _, path := range paths[:min(len(paths), maxCarriers)] {
		c := carrier{base: s.seed, path: path}
		if _, has := jsonval.Get(s.seed, path); !has {
			member, _ := jsonval.Get(full, path[:1])
			c.base = jsonval.With(s.seed, path[:1], member)
		}
		marker := b.marker()
		args := s.mark(b.fresh(c.base), path, marker)
		reads := b.aim(b.reads, args)
		c.writing = b.steps(args)
		if c.written = b.scene(ctx, nil, 0, c.writing, reads); !c.written.Succeeded() {
			continue
		}
		showing := c.written.After.Showing(marker)
		if len(showing) == 0 {
			b.tryIgnored(ctx, c, marker, reads)
			continue
		}
		c.stored = c.written.After.Stored().Count(marker) > 0
		// A search that repeats its query shows nothing.
		c.reads = slices.DeleteFunc(slices.Clone(b.reads), func(read tool.Call) bool {
			return !slices.ContainsFunc(showing, func(v state.View) bool { return v.Kind == state.Read && v.Name == read.Tool })
		})
		c.reads = c.reads[:min(len(c.reads), 3)]
		carriers = append(carriers, c)
		b.tryExtraFields(ctx, c, marker)
	}
	// What holds content comes first: names and tags may be tidied on purpose.
	slices.SortStableFunc(carriers, func(x, y carrier) int { return x.rank() - y.rank() })
	return carriers
}

func (c carrier) rank() int {
	switch name := head(stems(c.path.Name())); {
	case safety.OneOf(name, "content text body description note message comment value observation"):
		return 0
	case safety.OneOf(name, "title name"):
		return 1
	case safety.OneOf(name, identifying+" tag label type category"):
		return 3
	}
	return 2
}

// put returns fresh arguments with a marker in the carrier.
func (b *lab) put(c carrier, marker string) any { return b.of.mark(b.fresh(c.base), c.path, marker) }

func (b *lab) noteLost(cause, what string, probe, twin []judge.Step, reads []tool.Call, markers ...string) {
	if twin != nil {
		b.note(lead{
			subject: b.of, check: report.LostWrite, cause: cause, what: what, probe: probe,
			Study: judge.Study{Expect: judge.ValuesKept, Twin: twin, Reads: reads, Values: markers},
		})
	}
}

// tryIgnored takes a field that an update did not store to the tool that creates
// such records. If it can be read back from there, the update has lost it.
func (b *lab) tryIgnored(ctx context.Context, c carrier, marker string, reads []tool.Call) {
	own := stems(b.of.Name)
	if !safety.OneOf(own, "update edit set modify patch change") || safety.OneOf(head(stems(c.path.Name())), "id uuid key code number sku slug ref name handle token username") {
		return
	}
	for _, step := range b.setup {
		s := b.known(step.Tool)
		noun := func(word string) bool {
			return slices.Contains(own, word) && !safety.OneOf([]string{word}, createVerbs)
		}
		if s.verb != creates || !slices.ContainsFunc(stems(s.Name), noun) {
			continue
		}
		full := s.freshen(s.full(), s.keys(), b.serial)
		i := slices.IndexFunc(s.texts(full), func(path jsonval.Path) bool { return path.Name() == c.path.Name() })
		if i < 0 {
			return
		}
		t, safe := s.trial(s.mark(full, s.texts(full)[i], marker), edge)
		if t.step.Gave = step.Gave; safe && t.args != nil && b.scene(ctx, nil, 0, []judge.Step{t.step}, reads).After.Reads().Count(marker) > 0 {
			b.noteLost(c.path.Field(), "it reports success", c.writing, []judge.Step{t.step}, reads, marker)
		}
		return
	}
}

// tryExtraFields sends the fields that the tool adds to a stored record by itself,
// where the schema allows more fields. They may take the place of its own.
func (b *lab) tryExtraFields(ctx context.Context, c carrier, marker string) {
	parent := c.path[:len(c.path)-1]
	sent, _ := jsonval.Get(c.base, parent)
	if _, ok := sent.(map[string]any); !ok || c.reads == nil || b.noted(b.of, report.LostWrite, "extra field") > 0 {
		return
	}
	for _, name := range c.written.After.Siblings(marker) {
		marker := b.marker()
		twin := b.put(c, marker)
		args := jsonval.With(twin, parent.Child(name), safety.Word)
		if b.of.node(c.base, parent).Declares(name) || len(b.of.violations(args)) > 0 {
			continue
		}
		reads := b.aim(c.reads, args)
		if sc := b.scene(ctx, nil, 0, b.steps(args), reads); sc.Succeeded() && sc.After.Reads().Count(marker) == 0 {
			b.noteLost("extra field", fmt.Sprintf("it reports success for a record with the extra field %q", name), b.steps(args), b.steps(twin), reads, marker)
		}
	}
}

// stale puts the seed's names back in place of fresh ones, which are no part of a fault.
func (s *subject) stale(args any) any {
	for _, d := range differences(nil, s.seed, args) {
		was, _ := d.was.(string)
		is, isText := d.is.(string)
		if plain := strings.Map(dropDigits, is); isText && (strings.Contains(is, "zq") || was != "" && plain == strings.Map(dropDigits, was)) && d.was != (absent{}) {
			args = jsonval.With(args, d.path, d.was)
		}
	}
	return args
}

func dropDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}
