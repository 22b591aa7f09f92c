package snapshot

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/trace"
)

// A scenario is what is remembered of the runs that share a snapshot.
type scenario struct {
	name, path string
	// file is the trace that the name was taken from; "" if the name is the run's
	// own, or the key's.
	file  string
	first string // where its first run is
	runs  int

	draft   *draft // nil unless its file may have to be written
	missing bool   // it has no file, and gets none
	spoiled bool   // one of its runs could not be checked
}

const stdin = "-"

func place(run *trace.Run) string {
	return fmt.Sprintf("%s, run %d", filepath.ToSlash(run.File), run.Index)
}

// scenarioOf finds or starts the run's scenario, which it returns also beside an error.
func (c *Checker) scenarioOf(run *trace.Run) (*scenario, error) {
	file := stdin
	if run.File != stdin {
		file = relative(c.root, run.File)
	}
	name, from := cmp.Or(c.keyed(file, run.Name), run.Name), ""
	if name == "" {
		name, from = fileScenario(file, run), file
	}
	s := c.scenarios[name]
	if s == nil {
		s = &scenario{name: name, path: filepath.Join(c.opts.Dir, fileName(name)), file: from, first: place(run)}
		c.scenarios[name] = s
	}
	if s.file != from {
		return s, fmt.Errorf(`%s and %s would share the snapshot %q: set snapshots.key to '.+' if they are different scenarios, `+
			`or to '([^/]+)\.\w+$' if they are the same one`, s.first, place(run), name)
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

func fileScenario(file string, run *trace.Run) string {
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
	unsafeInName  = lazy.Regexp(`[^a-z0-9_]+`)
	windowsDevice = lazy.Regexp(`^(con|prn|aux|nul|com\d|lpt\d)$`)
)

// fileName is safe on Windows and where case is ignored. A name that had to be
// altered gets a hash, after a character that no unaltered name has.
func fileName(scenario string) string {
	slug := strings.Trim(unsafeInName().ReplaceAllString(strings.ToLower(scenario), "-"), "-")
	slug = slug[:min(len(slug), 60)]
	if slug == scenario && !windowsDevice().MatchString(slug) {
		return slug + extension
	}
	if slug == "" {
		slug = "scenario"
	}
	sum := sha256.Sum256([]byte(scenario))
	return fmt.Sprintf("%s~%x%s", slug, sum[:6], extension)
}
