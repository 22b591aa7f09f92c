package model

import (
	"context"
	"slices"

	"github.com/agentkit/agentkit/internal/engine/generate"
	"github.com/agentkit/agentkit/internal/engine/runner"
	"github.com/agentkit/agentkit/internal/engine/state"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

// maxFields is how many of a tool's arguments are followed into the state.
const maxFields = 24

// Storage is where a tool's arguments can be seen after a call.
type Storage struct {
	// Observed says that its cases look at the state.
	Observed bool
	// Stored lists the text arguments whose value can be found in the state afterwards.
	Stored []StoredField
	// Unshown lists the text arguments that the tool takes and that nothing shows.
	Unshown []jsonval.Path
	// RecordKeys are the fields of the stored record that holds an argument.
	RecordKeys []string

	reads   []read
	renewal []runner.Step // gives a tool that uses things up something to work on again
}

// A StoredField is a text argument that the state shows.
type StoredField struct {
	Path jsonval.Path
	Base any // arguments that work, and have it
	// InRead says that a read shows it, and InFile that a file has it.
	InRead, InFile bool
}

// A study is the work of [Study].
type study struct {
	*Tool
	Hooks
	m       *Model
	r       *runner.Runner
	used    bool
	inFiles bool // a file has a record that the tool may be about
	serial  int
}

// Study returns a copy of t that knows its setup, its shortest working call and its storage.
func Study(ctx context.Context, r *runner.Runner, m *Model, t *Tool, hooks Hooks) *Tool {
	copied := *t
	copied.Generator = t.Clone()
	s := &study{Tool: &copied, Hooks: hooks, m: m, r: r, serial: 10}
	s.Observed = t.Effect != Reads && m.Resets && !t.Capped
	if !t.Works {
		s.watchLikelyReads(ctx)
		return s.Tool
	}
	s.chooseSetup(ctx)
	s.findRenewal(ctx)
	s.dropOptional(ctx)
	if s.Observed {
		s.followFields(ctx)
		s.watchLikelyReads(ctx)
		s.Observed = len(s.reads) > 0 || s.inFiles || s.Writes()
	}
	return s.Tool
}

// observe makes a call, and looks at the files and at the given reads around it.
func (s *study) observe(ctx context.Context, args any, reads []read) runner.Observation {
	in, safe := s.Input(args, generate.Edge)
	if !safe || !s.Allows(s.Tool, in) {
		return runner.Observation{}
	}
	s.Prepare(ctx, s.r, s.used)
	o := s.r.Observe(ctx, runner.Case{Steps: []runner.Step{s.Step(in)}, Stateful: s.Observed, Reads: aim(reads, args)})
	s.Saw(s.Tool, in, o.Last(), s.Setup)
	s.used = o.Succeeded()
	changes := o.Changes()
	if o.Succeeded() && s.Effect == Unseen {
		s.Effect = effectOf(changes)
	}
	for _, name := range viewNames(changes) {
		s.watch(name)
	}
	return o
}

func (s *study) fresh(args any) any {
	s.serial++
	return s.Fresh(args, s.serial)
}

// chooseSetup finds a setup after which the working call succeeds and does what it did before.
func (s *study) chooseSetup(ctx context.Context) {
	setups := [][]runner.Step{s.Setup}
	if !s.onBranch {
		setups = append(setups, s.withoutOwnCalls(s.m.World), s.m.keepBindings(s.worldBefore, s.takers))
	}
	mustChange := s.Observed && (s.Effect == Destroys || s.Effect == Creates)
	setups = slices.CompactFunc(setups, func(a, b []runner.Step) bool { return len(a) == len(b) })
	working := setups[0]
	for _, setup := range setups {
		s.Setup, s.used = setup, false
		s.r.Reset(ctx, setup)
		o := s.observe(ctx, s.fresh(s.Working), s.allReads())
		if o.Last().Refused() { // it may be a passing failure
			o = s.observe(ctx, s.fresh(s.Working), s.allReads())
		}
		if o.Last().Status == "" || o.Succeeded() && (!mustChange || len(o.Changes()) > 0) {
			return
		}
		if o.Succeeded() {
			working = setup
		}
	}
	s.Setup = working
	s.r.Reset(ctx, working)
	s.used = false
}

// findRenewal looks for a way to make a call that uses something up work again without a restart.
func (s *study) findRenewal(ctx context.Context) {
	in, _ := s.Input(s.Working, generate.Edge)
	if !s.UsesUp || s.r.Target.Rewinds || !s.used {
		return
	}
	for _, renewal := range [][]runner.Step{Needed(s.Setup, s.Step(in)), s.Setup} {
		if len(renewal) == 0 {
			continue
		}
		s.renewal, s.used = renewal, true
		o := s.observe(ctx, s.Working, s.reads)
		if o.Succeeded() && (!s.Observed || !s.Writes() || len(o.Changes()) > 0) {
			return
		}
	}
	s.renewal, s.used = nil, true
}

// dropOptional takes out the optional fields that the call works without, so that what
// is left out of a failing call is what made it fail.
func (s *study) dropOptional(ctx context.Context) {
	object, _ := s.Working.(map[string]any)
	for _, name := range jsonval.Keys(object) {
		if s.Node(object, nil).Requires(name) || s.IsExample(s.Working) {
			continue
		}
		shorter := jsonval.Without(s.Working, jsonval.Path{name})
		isKey := slices.ContainsFunc(s.Keys, func(key jsonval.Path) bool { return key[0] == name })
		o := s.observe(ctx, s.fresh(shorter), s.reads)
		if _, crashed := o.Last().Crash(); o.Succeeded() && !crashed && !isKey {
			s.Working = shorter
		}
	}
}

// followFields changes one argument after another, and looks where the change shows.
func (s *study) followFields(ctx context.Context) {
	full := s.Full()
	texts, paths := s.Texts(full), generate.Scalars(full)
	for _, path := range paths[:min(len(paths), maxFields)] {
		base := s.Including(path)
		if slices.ContainsFunc(texts, func(text jsonval.Path) bool { return slices.Equal(text, path) }) {
			s.followText(ctx, base, path)
		} else if args, ok := s.Other(base, path); ok && len(s.reads) == 0 {
			s.observe(ctx, s.fresh(args), s.allReads())
		}
	}
}

func (s *study) followText(ctx context.Context, base any, path jsonval.Path) {
	marker := generate.Marker(FirstMarker + s.serial)
	args, ok := s.Mark(s.fresh(base), path, marker)
	if !ok {
		return
	}
	reads := s.reads
	if len(reads) == 0 || len(s.m.Observers) <= fewReads {
		reads = s.allReads()
	}
	o := s.observe(ctx, args, reads)
	if !o.Succeeded() || !o.Looked {
		return
	}
	after := o.After
	if len(after.Showing(marker).Reads()) == 0 {
		after, _ = s.r.Look(ctx, aim(s.allReads(), args))
	}
	after = after.WithoutLogs(s.Name, marker)
	showing := after.Showing(marker).Where(func(v *state.View) bool { return !s.onlyEchoes(ctx, v, marker) })
	if len(showing) == 0 {
		if s.Effect != Destroys && !generate.Identifies(path.Name()) {
			s.Unshown = append(s.Unshown, path)
		}
		return
	}
	for _, v := range showing.Reads() {
		s.watch(v.Name)
	}
	if s.Effect == Unseen {
		s.Effect = Creates // only a read that is aimed at the new thing shows it
	}
	files := after.Files().Showing(marker)
	s.Stored = append(s.Stored, StoredField{Path: path, Base: base, InRead: len(showing.Reads()) > 0, InFile: len(files) > 0})
	s.noteRecordKeys(files, marker)
}

// noteRecordKeys keeps the names of the texts that are stored beside a marker. A field
// of the caller's with such a name may take the place of the tool's own.
func (s *study) noteRecordKeys(files state.State, marker string) {
	const maxKeys = 8
	for _, v := range files {
		value, found := v.Find(marker)
		if !found || len(value.Path) == 0 {
			continue
		}
		parent, _ := jsonval.Get(v.Data(), value.Path[:len(value.Path)-1])
		record, _ := parent.(map[string]any)
		for _, key := range jsonval.Keys(record) {
			if jsonval.Type(record[key]) == "string" && len(s.RecordKeys) < maxKeys {
				s.RecordKeys = appendNew(s.RecordKeys, key)
			}
		}
	}
}
