package workspace

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The labels that start a watched name, as in ./data.json, ./notes/*.md and ~/.notes.
const (
	folderLabel = "./"
	homeLabel   = "~/"
)

// A Place is the part of a folder in which the target keeps data.
type Place struct {
	Dir   string
	Label string // stands for Dir in front of a name
	// Hides reports whether a name below Dir is no data. It may be nil.
	Hides func(name string, d fs.DirEntry) bool
}

// Learn watches the files that the process has changed so far, in every copy from now on.
// Looking at a whole project after each call would take too long.
func (c *Copy) Learn() {
	if c == nil || !hasCopies {
		return
	}
	var names []string
	for _, changed := range c.changed() {
		label, rest := c.label(changed)
		if label == "" || isByProduct(rest) || isInstalled(filepath.Join(c.root(), changed)) {
			continue
		}
		if path.Dir(rest) != "." && path.Ext(rest) != "" {
			rest = path.Dir(rest) + "/*" + path.Ext(rest) // the like files beside it are data too
		}
		names = append(names, label+rest)
	}
	c.w.Watch(names)
}

func (c *Copy) label(real string) (label, rest string) {
	if rest, ok := below(real, c.plan.folder); ok {
		return folderLabel, rest
	}
	if rest, ok := below(real, c.plan.home); ok {
		return homeLabel, rest
	}
	return "", ""
}

// isByProduct reports whether a name is in a cache that a runtime or a library fills by itself.
func isByProduct(name string) bool {
	steps := strings.Split(name, "/")
	return slices.Contains(steps, "__pycache__") || slices.Contains(steps, ".cache")
}

// Watch adds to the watched names.
func (w *Workspace) Watch(names []string) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	all := slices.Concat(w.watched, names)
	slices.Sort(all)
	w.watched = slices.Compact(all)
}

// Watched lists the watched names.
func (w *Workspace) Watched() []string {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.watched
}

// Places returns the watched parts of the copy. A new file beside a watched one shows too.
func (c *Copy) Places() []Place { return c.places(false) }

// Originals returns the watched parts as they were before the process started.
func (c *Copy) Originals() []Place { return c.places(true) }

func (c *Copy) places(original bool) (places []Place) {
	if c == nil {
		return nil
	}
	watched := c.w.Watched()
	for _, top := range []Place{{Dir: c.plan.folder, Label: folderLabel}, {Dir: c.plan.home, Label: homeLabel}} {
		isUsed := slices.ContainsFunc(watched, func(name string) bool { return strings.HasPrefix(name, top.Label) })
		if !isUsed || top.Dir == "" {
			continue
		}
		place := top
		if !original {
			place.Dir = filepath.Join(c.root(), top.Dir)
		}
		place.Hides = func(name string, d fs.DirEntry) bool {
			planned := c.plan.byPath[filepath.Join(top.Dir, name)]
			switch {
			case d.Type() == fs.ModeSymlink || isByProduct(name):
				return true
			case planned == nil:
				return original || d.IsDir() && isInstalled(filepath.Join(place.Dir, name))
			case planned.link != "":
				return original
			}
			return !leadsToAny(top.Label+name, watched)
		}
		places = append(places, place)
	}
	return places
}

// leadsToAny reports whether a name is one of the others, or lies above or below one.
func leadsToAny(name string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		isLike := other == name[:strings.LastIndex(name, "/")]+"/*"+path.Ext(name)
		return isLike || strings.HasPrefix(name+"/", other+"/") || strings.HasPrefix(other, name+"/")
	})
}
