package snapshot

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agentkit/agentkit/trace"
)

// A scenario is what is remembered of the runs that share a snapshot.
type scenario struct {
	name, path string
	origin     origin
	// source is the trace that the name came from, relative to the snapshots. It
	// is "" if any file may use the name.
	source string
	first  string // where its first run is
	runs   int

	text    string // the first run's snapshot, if that may have to be written
	action  string // "wrote" or "updated", if it has to be
	dispute error  // a later run does not match text
	spoiled bool   // one of its runs could not be checked
}

// An origin says where a scenario's name came from. It is zero if Key chose it.
type origin struct {
	file  string
	named bool
}

const stdin = "-"

func place(run *trace.Run) string {
	return fmt.Sprintf("%s, run %d", filepath.ToSlash(run.File), run.Index)
}

// scenarioOf finds or starts the run's scenario, which it returns also beside an error.
func (c *Checker) scenarioOf(run *trace.Run) (*scenario, error) {
	file, source := stdin, ""
	if run.File != stdin {
		file, source = relative(c.root, run.File), relative(c.dir, run.File)
	}
	name, from := c.keyed(file, run.Name), origin{}
	if name != "" {
		source = ""
	} else {
		name, from = defaultName(file, run), origin{file, run.Name != ""}
	}
	s := c.scenarios[name]
	if s == nil {
		s = &scenario{name: name, path: filepath.Join(c.opts.Dir, fileName(name)), origin: from, source: source, first: place(run)}
		c.scenarios[name] = s
	}
	if s.origin != from {
		return s, fmt.Errorf("%s and %s would share the snapshot %q: %s", s.first, place(run), name, keyAdvice(run))
	}
	return s, nil
}

func (c *Checker) keyed(file, name string) string {
	if c.opts.Key == nil {
		return ""
	}
	if name != "" {
		file += "#" + name
	}
	match := c.opts.Key.FindStringSubmatch(file)
	if match == nil {
		return ""
	}
	return match[min(1, len(match)-1)]
}

func defaultName(file string, run *trace.Run) string {
	if run.Name != "" {
		return run.Name
	}
	name := path.Base(file)
	if file == stdin {
		name = "stdin"
	} else if ext := path.Ext(name); ext != name {
		name = strings.TrimSuffix(name, ext)
	}
	if run.Index > 0 {
		return fmt.Sprintf("%s#%d", name, run.Index)
	}
	return name
}

// owns checks that a stored snapshot is this run's. One that was made from
// another trace is not, unless that trace is gone: then it was moved or renamed.
func (c *Checker) owns(s *scenario, stored *snapshot, run *trace.Run) error {
	if stored.scenario != s.name {
		return fmt.Errorf("%s holds the scenario %q, not %q: delete it, then run `agentkit snapshot --update`", s.path, stored.scenario, s.name)
	}
	if s.source == "" || stored.source == "" || stored.source == s.source {
		return nil
	}
	other := filepath.FromSlash(stored.source)
	if !filepath.IsAbs(other) {
		other = filepath.Join(c.dir, other)
	}
	theirs, err := os.Stat(other)
	if err != nil {
		return nil
	}
	if ours, err := os.Stat(run.File); err == nil && os.SameFile(ours, theirs) {
		return nil
	}
	return fmt.Errorf("%s would use the snapshot %q, which was made from %s: %s", place(run), s.name, relative(c.root, other), keyAdvice(run))
}

func keyAdvice(run *trace.Run) string {
	same := `([^/]+)\.\w+$`
	if run.Name != "" {
		same = `#(.+)`
	}
	return fmt.Sprintf("set snapshots.key to '.+' if they are different scenarios, or to '%s' if they are the same one", same)
}

// relative spells file from the absolute folder base, the same on every platform.
func relative(base, file string) string {
	if abs, err := filepath.Abs(file); err == nil {
		file = abs
	}
	if rel, err := filepath.Rel(base, file); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}

var (
	unsafeInName  = regexp.MustCompile(`[^a-z0-9_]+`)
	windowsDevice = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// fileName is safe on Windows and where case is ignored. A name that had to be
// altered gets a hash, after a character that no unaltered name has.
func fileName(scenario string) string {
	slug := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(scenario), "-"), "-")
	slug = slug[:min(len(slug), 60)]
	if slug == scenario && !windowsDevice.MatchString(slug) {
		return slug + extension
	}
	if slug == "" {
		slug = "scenario"
	}
	sum := sha256.Sum256([]byte(scenario))
	return fmt.Sprintf("%s~%x%s", slug, sum[:6], extension)
}
