package scaffold

import (
	"cmp"
	"maps"
	"slices"
)

// A candidate is a file that could be a target, with the tools that loading it gives.
type candidate struct {
	file  *pythonFile
	tools map[symbol]bool
}

// addPython adds as few of the files as give each tool once.
func (d *draft) addPython(p pythonProject) {
	files := slices.SortedFunc(maps.Values(p), func(a, b *pythonFile) int { return cmp.Compare(a.path, b.path) })
	chosen := map[*pythonFile][]string{} // with the tools that an earlier choice has too
	covered := map[symbol]bool{}
	for _, c := range p.candidates(files) {
		var shared, own []string
		for tool := range c.tools {
			if covered[tool] {
				shared = append(shared, tool.name)
			} else {
				own = append(own, tool.name)
			}
			covered[tool] = true
		}
		if len(own) > 0 {
			chosen[c.file] = slices.DeleteFunc(shared, func(name string) bool { return slices.Contains(own, name) })
		}
	}
	helpers := p.reached(slices.Collect(maps.Keys(chosen))...)
	for _, f := range files {
		shared, isChosen := chosen[f]
		switch {
		case isChosen:
		case f.isWebApp && p.servesAny(f, covered):
			d.notef("left out %s: it is the web app in front of the agent; to fuzz its routes too, add `python: %s:app`", f.path, f.path)
			continue
		case f.isWebApp:
		case helpers[f] || !f.isNamedForTools():
			continue
		case len(f.functions) == 0 || len(f.marked) > 0:
			continue
		case p.servesAny(f, covered): // it only gathers tools
			continue
		}
		slices.Sort(shared)
		d.add(server{name: d.nameOf(f.path), key: "python", source: f.path, skipped: slices.Compact(shared)})
	}
}

// candidates returns the files with tools, best first: those with the most tools,
// which may share state. An agent often needs a key to load, so it comes last
// unless it changes how its tools are called.
func (p pythonProject) candidates(files []*pythonFile) []candidate {
	plain := map[symbol]bool{} // the functions that some list names as tools
	for _, f := range files {
		for _, name := range f.listed {
			found, ok := p.resolve(f, name, 0)
			if ok && slices.Contains(found.file.functions, found.name) {
				plain[found] = true
			}
		}
	}
	var first, last []candidate
	for _, f := range files {
		c := candidate{f, p.toolsOf(f, plain)}
		wrapsPlain := slices.ContainsFunc(slices.Collect(maps.Keys(c.tools)), func(s symbol) bool { return plain[s] })
		switch {
		case len(c.tools) == 0:
		case f.isAgent && !f.hasHooks && !wrapsPlain:
			last = append(last, c)
		default:
			first = append(first, c)
		}
	}
	for _, group := range [][]candidate{first, last} {
		slices.SortStableFunc(group, func(a, b candidate) int {
			return cmp.Or(len(b.tools)-len(a.tools), len(b.file.holders)-len(a.file.holders))
		})
	}
	return append(first, last...)
}

// toolsOf returns the tools that a file defines, dispatches to, or holds at its top level.
func (p pythonProject) toolsOf(f *pythonFile, plain map[symbol]bool) map[symbol]bool {
	tools := map[symbol]bool{}
	for _, name := range f.marked {
		tools[symbol{f, name}] = true
	}
	for _, name := range f.functions {
		if plain[symbol{f, name}] {
			tools[symbol{f, name}] = true
		}
	}
	if len(f.marked) == 0 {
		p.addDeclared(tools, f)
	}
	seen := map[symbol]bool{}
	var visit func(s symbol)
	visit = func(s symbol) {
		if seen[s] {
			return
		}
		seen[s] = true
		if plain[s] || slices.Contains(s.file.marked, s.name) {
			tools[s] = true
		}
		for _, name := range s.file.holders[s.name] {
			if found, ok := p.resolve(s.file, name, 0); ok {
				visit(found)
			}
		}
	}
	for name := range f.holders {
		visit(symbol{f, name})
	}
	return tools
}

// addDeclared adds the tools whose schemas a file has or imports, if it has the code for them too.
func (p pythonProject) addDeclared(tools map[symbol]bool, f *pythonFile) {
	sources := []*pythonFile{f}
	for _, ref := range f.imports {
		source := p.imported(f, ref)
		if source != nil && len(source.marked) == 0 {
			sources = append(sources, source)
		}
	}
	for _, source := range sources {
		if source != f && source.dispatches {
			continue
		}
		for _, name := range source.schemas {
			function, hasFunction := p.resolve(f, name, 0)
			if hasFunction {
				tools[function] = true
			} else if f.dispatches {
				tools[symbol{source, name}] = true
			}
		}
	}
}

// servesAny reports whether a file imports, however indirectly, one of the tools.
func (p pythonProject) servesAny(f *pythonFile, tools map[symbol]bool) bool {
	reached := p.reached(f)
	return slices.ContainsFunc(slices.Collect(maps.Keys(tools)), func(tool symbol) bool { return reached[tool.file] })
}
