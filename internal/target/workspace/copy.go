package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/target/tempdir"
)

// rootName is the folder of a copy that stands for /. Below it, each file has its real path.
const rootName = "root"

// A Copy is the files that one process runs among.
type Copy struct {
	w    *Workspace
	dir  string
	plan *plan
}

func (c *Copy) root() string { return filepath.Join(c.dir, rootName) }
func (c *Copy) tmp() string  { return filepath.Join(c.dir, "tmp") }

// Private makes a new folder beside the copy.
func (c *Copy) Private() (string, error) { return os.MkdirTemp(c.dir, "") }

// Release gives the copy back, once its process has ended.
func (c *Copy) Release() {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	c.w.idle = append(c.w.idle, c)
}

// Rewrite points the paths in a text that lead into the working folder at the copy.
func (c *Copy) Rewrite(text string) string {
	if c == nil || !hasCopies || !c.w.mentionsFolder(text) {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range c.w.inFolder.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		rest := text[end:]
		if i := strings.IndexAny(rest, `:,;"' `); i >= 0 {
			rest = rest[:i]
		}
		isWhole := rest == "" || rest[0] == '/'
		// The temporary folder may itself lie in the working folder.
		if isWhole && !strings.HasPrefix(text[start:], c.w.dir.Path) && !c.plan.leadsBack(c.plan.folder+rest) {
			out.WriteString(text[done:start] + c.root() + c.plan.folder)
			done = end
		}
	}
	return out.String() + text[done:]
}

func (w *Workspace) mentionsFolder(text string) bool {
	return w.layout.folder != "/" && (strings.Contains(text, w.layout.folder) || strings.Contains(text, w.typed))
}

// Env returns the environment for a process in the copy, given the one that it would inherit.
func (c *Copy) Env(inherited []string) (env []string) {
	for _, entry := range inherited {
		name, value, _ := strings.Cut(entry, "=")
		rest, inHome := below(value, c.plan.home)
		if hasCopies && inHome && homeVariables[name] != "" {
			entry = name + "=" + filepath.Join(c.root(), c.plan.home, rest)
		}
		env = append(env, c.Rewrite(entry))
	}
	env = append(env, "TMPDIR="+c.tmp(), "TMP="+c.tmp(), "TEMP="+c.tmp(), "GOTMPDIR="+c.tmp(), "AGENTKIT_COPY="+c.dir)
	if hasCopies && c.plan.home != "" {
		env = append(env, "HOME="+c.root()+c.plan.home)
	}
	if c.plan.hasEnvironment() {
		// uv would install the copy into the user's own environment.
		env = append(env, "UV_NO_SYNC=1")
	}
	return env
}

// prepare makes the copy hold what p lists, and nothing else.
func (c *Copy) prepare(p *plan) error {
	stale := []string{"/"}
	if c.plan == p {
		stale = c.changed()
	}
	c.plan = p
	errs := []error{tempdir.RemoveAll(c.tmp()), os.MkdirAll(c.tmp(), 0o700)}
	for _, path := range stale {
		errs = append(errs, tempdir.RemoveAll(filepath.Join(c.root(), path)))
	}
	missing := map[string]bool{}
	for _, path := range stale {
		missing[path] = true
	}
	for _, e := range p.entries {
		if missing[e.path] || missing[filepath.Dir(e.path)] {
			missing[e.path] = true
			errs = append(errs, c.create(e))
		}
	}
	return errors.Join(errs...)
}

func (c *Copy) create(e *entry) error {
	to := filepath.Join(c.root(), e.path)
	switch e.mode.Type() {
	case fs.ModeDir:
		return os.Mkdir(to, e.mode.Perm()|0o700)
	case fs.ModeSymlink:
		return os.Symlink(e.link, to)
	}
	from, err := os.Open(e.path)
	if err != nil {
		return nil // it has gone, or the target could not read it either
	}
	defer from.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	// The time tells a changed file from an unchanged one, and keeps compilers' caches valid.
	return errors.Join(err, file.Chmod(e.mode.Perm()), file.Close(), os.Chtimes(to, e.modified, e.modified))
}

// changed lists the real paths at which the copy differs from its plan. It lists nothing
// below a folder that it lists.
func (c *Copy) changed() (paths []string) {
	seen := map[string]bool{}
	_ = filepath.WalkDir(c.root(), func(name string, d fs.DirEntry, err error) error {
		path := "/" + strings.TrimPrefix(name[len(c.root()):], "/")
		if err == nil && c.plan.byPath[path].matches(d) {
			seen[path] = true
			return nil
		}
		seen[path] = false
		paths = append(paths, path)
		if d != nil && d.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	for _, e := range c.plan.entries {
		_, visited := seen[e.path]
		if !visited && seen[filepath.Dir(e.path)] {
			paths = append(paths, e.path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (e *entry) matches(d fs.DirEntry) bool {
	if e == nil || d.Type() != e.mode.Type() {
		return false
	}
	if e.link != "" {
		return true
	}
	info, err := d.Info()
	switch {
	case err != nil:
		return false
	case d.IsDir():
		return info.Mode().Perm()&0o700 == 0o700
	}
	return info.Size() == e.size && info.ModTime().Equal(e.modified) && info.Mode().Perm() == e.mode.Perm()
}
