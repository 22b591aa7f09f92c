package coverage

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/text/words"
)

// Code is what a meter says of the code that it measures.
type Code struct {
	Files []File `json:"files"`
	// Batch is how many calls are worth one question about what they reached.
	Batch int `json:"batch"`
}

// A File is one of the user's source files.
type File struct {
	Path      string     `json:"path"`
	Source    string     `json:"source"`
	Functions []Function `json:"functions"`
}

// A Function has the lines that can be reached in it, in order, without those of the
// functions inside it.
type Function struct {
	ID    int    `json:"id"` // unique in its file
	Name  string `json:"name"`
	Lines []int  `json:"lines"`
}

// A Program is the user's code, ready to be asked about. It is safe for concurrent use.
type Program struct {
	Batch int

	files  []*file
	byID   map[functionID]*function
	byName map[string][]*function
	byPath map[string]*file
}

type functionID struct {
	path string
	id   int
}

type file struct {
	path        string
	lines       []string
	python      bool
	functions   []*function
	definitions func() map[string][]int // the lines that give a name its value
}

type function struct {
	Function
	file *file
}

func (f *function) spans(line int) bool { return f.Lines[0] <= line && line <= f.Lines[len(f.Lines)-1] }

// NewProgram indexes the code.
func NewProgram(code Code) *Program {
	p := &Program{Batch: max(code.Batch, 1), byID: map[functionID]*function{}, byName: map[string][]*function{}, byPath: map[string]*file{}}
	for _, listed := range code.Files {
		if p.byPath[listed.Path] != nil {
			continue // two processes of one server have loaded it
		}
		f := &file{path: listed.Path, lines: strings.Split(listed.Source, "\n"), python: filepath.Ext(listed.Path) == ".py"}
		f.definitions = sync.OnceValue(f.findDefinitions)
		p.files, p.byPath[f.path] = append(p.files, f), f
		for _, each := range listed.Functions {
			if len(each.Lines) == 0 {
				continue
			}
			fn := &function{each, f}
			f.functions = append(f.functions, fn)
			p.byID[functionID{f.path, fn.ID}] = fn
			p.byName[fn.Name] = append(p.byName[fn.Name], fn)
		}
	}
	slices.SortFunc(p.files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return p
}

// Text returns the source of one line, without its indentation.
func (p *Program) Text(path string, line int) string {
	return strings.TrimSpace(p.byPath[path].line(line))
}

func (f *file) line(n int) string {
	if n < 1 || n > len(f.lines) {
		return ""
	}
	return f.lines[n-1]
}

// LinesOf returns a tool's lines: those of the functions that its calls have entered, and of
// the functions that those name. A dispatcher names every tool, so a name does not lead to
// the function of another. If nothing was entered, the function with the tool's name stands in.
func (p *Program) LinesOf(tool string, entered Set, allTools []string) Lines {
	var queue []*function
	for point := range entered {
		if fn := p.byID[functionID{point.File, point.Function}]; fn != nil {
			queue = append(queue, fn)
		}
	}
	if len(queue) == 0 && len(p.byName[tool]) == 1 {
		queue = slices.Clone(p.byName[tool])
	}
	others := map[string]bool{}
	for _, name := range allTools {
		others[plainName(name)] = name != tool
	}
	lines, done := Lines{}, map[*function]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		fn := queue[0]
		if done[fn] {
			continue
		}
		done[fn] = true
		lines[fn.file.path] = append(lines[fn.file.path], fn.Lines...)
		for _, named := range p.namedBy(fn) {
			if !others[plainName(named.Name)] {
				queue = append(queue, named)
			}
		}
	}
	return lines.tidy()
}

// plainName is the same for get_order, getOrder and get-order.
func plainName(name string) string { return strings.Join(words.Split(name), " ") }

// namedBy lists the user's functions that a function calls or passes on, where the name
// leaves no doubt.
func (p *Program) namedBy(fn *function) (named []*function) {
	for _, line := range fn.Lines {
		tokens := fn.file.statement(line)
		for i, t := range tokens {
			if t.kind != name || len(p.byName[t.text]) == 0 {
				continue
			}
			// A short name such as get is more often a library's method, or a variable.
			isCompound := len(words.Split(t.text)) > 1
			isForeign := tokens.at(i-1) == "." && !words.OneOf([]string{tokens.at(i - 2)}, "self this cls")
			if isCompound || tokens.at(i+1) == "(" && !isForeign {
				named = append(named, p.resolve(t.text, fn.file)...)
			}
		}
	}
	return named
}

// resolve returns the one function with a name, in the given file or else anywhere.
func (p *Program) resolve(name string, in *file) []*function {
	all := p.byName[name]
	near := slices.DeleteFunc(slices.Clone(all), func(fn *function) bool { return fn.file != in })
	if len(near) == 1 {
		return near
	}
	if len(all) == 1 {
		return all
	}
	return nil
}
