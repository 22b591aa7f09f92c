package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/trace"
)

// accepted holds the paths that a scenario's runs may take. A run has to match one of them.
type accepted []*snapshot

// A comparison is how a run differs from one path.
type comparison struct {
	path      int       // from 1
	want, got *snapshot // as far as the mode compares them
	changes   []change
}

// compareWith compares a run, reduced to got, with each path.
func (c *Checker) compareWith(paths accepted, got *snapshot, run *trace.Run) []comparison {
	all := make([]comparison, len(paths))
	got = c.view(got, run)
	for i, path := range paths {
		want := c.view(path, run)
		all[i] = comparison{i + 1, want, got, compare(want, got, c.opts.Mode)}
	}
	return all
}

// view returns the calls that the mode compares. A file keeps all calls, so that it serves
// every mode and any list of writes.
func (c *Checker) view(s *snapshot, run *trace.Run) *snapshot {
	if c.opts.Mode == Effects {
		return c.writes.effects(s, run)
	}
	return s
}

func nearest(all []comparison) comparison {
	return slices.MinFunc(all, func(a, b comparison) int { return len(a.changes) - len(b.changes) })
}

// stored reads the scenario's paths. There are none if it has no file.
func (c *Checker) stored(s *scenario) (accepted, error) {
	paths, err := load(s.path, c.reducer)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case paths[0].scenario != s.name:
		return nil, fmt.Errorf("%s holds the scenario %q, not %q: delete it, then run `agentkit snapshot --update`", s.path, paths[0].scenario, s.name)
	}
	return paths, nil
}

// A draft is a snapshot file that may have to be written.
type draft struct {
	paths  accepted
	stored int          // how many of the paths, from the first, the file has now
	taken  map[int]bool // the paths that a run matched, from 1
	// outdated says that the file has an earlier format.
	outdated bool
}

// accept makes the run a path of its scenario, unless it matches one.
func (c *Checker) accept(s *scenario, run *trace.Run, got *snapshot) error {
	if s.draft == nil {
		paths, err := c.stored(s)
		if err != nil {
			return err
		}
		s.draft = &draft{paths: paths, stored: len(paths), taken: map[int]bool{}}
		s.draft.outdated = len(paths) > 0 && paths[0].format < version
	}
	d, matched := s.draft, false
	for _, result := range c.compareWith(d.paths, got, run) {
		if len(result.changes) == 0 && !result.lacksHandled() {
			d.taken[result.path], matched = true, true
		}
	}
	if matched {
		return nil
	}
	// Reading the text back gives each call its line in the file, and frees the run.
	path, err := parse(s.path, got.String(), c.reducer)
	if err != nil {
		return err
	}
	d.paths = append(d.paths, path...)
	d.taken[len(d.paths)] = true
	return nil
}

// final returns the paths to write, which are none if the file is right as it is, and
// counts those that it dropped because no run took them.
func (d *draft) final(keepAll bool) (paths accepted, dropped int) {
	for i, path := range d.paths {
		if keepAll || d.taken[i+1] {
			paths = append(paths, &snapshot{scenario: path.scenario, format: version, calls: path.calls})
		}
	}
	dropped = len(d.paths) - len(paths)
	if dropped == 0 && len(paths) == d.stored && !d.outdated {
		return nil, 0
	}
	return paths, dropped
}

// writeDrafts writes the new and the updated snapshots, and says what it did.
func (c *Checker) writeDrafts(scenarios []*scenario) (notes []string, err error) {
	var errs []error
	var updated, wrote []string
	lost := 0
	for _, s := range scenarios {
		if s.draft == nil || s.spoiled {
			continue
		}
		paths, dropped := s.draft.final(c.opts.Add)
		if len(paths) == 0 {
			continue
		}
		if err := paths.write(s.path); err != nil {
			errs = append(errs, err)
			continue
		}
		name := s.path
		if len(paths) > 1 {
			name += fmt.Sprintf(" (%d paths)", len(paths))
		}
		if s.draft.stored == 0 {
			wrote = append(wrote, name)
		} else {
			updated = append(updated, name)
		}
		if s.draft.stored > 1 { // replacing the only path is what an update is expected to do
			lost += dropped
		}
	}
	if len(updated) > 0 {
		notes = append(notes, "updated "+listed("snapshot", updated))
	}
	if len(wrote) > 0 {
		notes = append(notes, "wrote "+listed("snapshot", wrote))
	}
	if lost > 0 {
		notes = append(notes, "dropped "+inert.Count(lost, "accepted path")+" that no run took; --add in place of --update keeps such paths")
	}
	return notes, errors.Join(errs...)
}
