package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/target/tempdir"
)

// The most that is copied of a working folder.
const (
	maxEntries = 5000
	maxBytes   = 256 << 20
)

// maxLinks is the most entries that a folder above the working folder shows.
const maxLinks = 1000

// dataFolders are where programs put a folder of their own, below the home folder.
var dataFolders = []string{".cache", ".config", ".local/share", ".local/state", "Library/Application Support"}

// An entry is one file, folder or link of a copy.
type entry struct {
	path     string // the real one
	mode     fs.FileMode
	size     int64
	modified time.Time
	link     string // where a link leads
}

// A plan lists what a copy holds. The working folder is copied. The folders above it and the
// home folder hold links to their real entries, so that ../lib and ~/.config can be read.
type plan struct {
	layout
	entries  []*entry // each after its folder
	byPath   map[string]*entry
	tooLarge []string // names in the working folder

	opened map[string]bool // the folders that hold links
}

func newPlan(l layout) *plan {
	p := &plan{layout: l, byPath: map[string]*entry{}, opened: map[string]bool{}}
	if !hasCopies {
		return p
	}
	p.open(l.folder)
	if l.home != "" {
		for _, name := range dataFolders {
			p.open(filepath.Join(l.home, name))
		}
	}
	p.chooseBySize()
	p.visit("/")
	return p
}

func (p *plan) open(path string) {
	for ; !p.opened[path]; path = filepath.Dir(path) {
		p.opened[path] = true
	}
}

// visit adds a real path and all below it.
func (p *plan) visit(path string) {
	info, err := os.Lstat(path)
	if err != nil || p.isTemporary(path) {
		return
	}
	e := &entry{path: path, mode: info.Mode(), size: info.Size(), modified: info.ModTime()}
	p.entries, p.byPath[path] = append(p.entries, e), e
	copied := p.isCopied(path)
	switch {
	case slices.Contains(p.shared, path):
		e.mode, e.link = fs.ModeSymlink, path
	case info.IsDir() && (copied || p.opened[path]):
		for _, name := range p.names(path, copied) {
			p.visit(filepath.Join(path, name))
		}
	case copied && info.Mode().IsRegular():
	case copied && info.Mode().Type() == fs.ModeSymlink:
		e.link, _ = os.Readlink(path) // it was just seen to be a link
	default:
		e.mode, e.link = fs.ModeSymlink, path
	}
}

func (p *plan) names(folder string, copied bool) (names []string) {
	entries, _ := os.ReadDir(folder) // one that cannot be listed still leads to the working folder
	for _, e := range entries {
		if copied || len(names) < maxLinks {
			names = append(names, e.Name())
		}
	}
	for path := range p.opened {
		name := filepath.Base(path)
		if path != folder && filepath.Dir(path) == folder && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (p *plan) isTemporary(path string) bool {
	return filepath.Dir(path) == p.temporary && strings.HasPrefix(filepath.Base(path), tempdir.Prefix) && !p.opened[path]
}

func (p *plan) isCopied(path string) bool {
	rest, inFolder := below(path, p.folder)
	top, _, _ := strings.Cut(rest, "/")
	return inFolder && !slices.Contains(p.tooLarge, top) && !isInstalled(path)
}

// isInstalled reports whether a folder holds what a package manager or agentkit has put
// there. Such folders are large, and no target keeps its data in them.
func isInstalled(path string) bool {
	name := filepath.Base(path)
	if name == "node_modules" || name == "site-packages" || name == ".agentkit" {
		return true
	}
	_, err := os.Lstat(filepath.Join(path, "pyvenv.cfg"))
	return err == nil
}

// chooseBySize fills in tooLarge, so that the smallest entries of the working folder are copied.
func (p *plan) chooseBySize() {
	entries, _ := os.ReadDir(p.folder)
	shares := map[string]float64{}
	for _, e := range entries {
		shares[e.Name()] = p.share(filepath.Join(p.folder, e.Name()))
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(shares[a.Name()], shares[b.Name()]) })
	used := 0.0
	for _, e := range entries {
		used += shares[e.Name()]
		if used > 1 {
			p.tooLarge = append(p.tooLarge, e.Name())
		}
	}
}

// share returns the part of the limits that copying a path takes. It stops counting past 1.
func (p *plan) share(top string) float64 {
	var entries, bytes float64
	_ = filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		entries++
		info, err := d.Info()
		switch {
		case entries > maxEntries || bytes > maxBytes:
			return fs.SkipAll
		case d.IsDir() && (isInstalled(path) || p.isTemporary(path)):
			return fs.SkipDir
		case err == nil && info.Mode().IsRegular():
			bytes += float64(info.Size())
		}
		return nil
	})
	return max(entries/maxEntries, bytes/maxBytes)
}

// leadsBack reports whether a path in a copy would only lead, through a link, to the real one.
func (p *plan) leadsBack(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if e := p.byPath[path]; e != nil {
			return e.link == path
		}
	}
	return false
}

// hasEnvironment reports whether the working folder, or one above it, has a .venv.
func (p *plan) hasEnvironment() bool {
	for path := range p.opened {
		_, isAbove := below(p.folder, path)
		if isAbove && p.byPath[filepath.Join(path, ".venv")] != nil {
			return true
		}
	}
	return false
}
