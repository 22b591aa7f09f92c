package scaffold

import (
	"path"
	"slices"
	"strings"
)

// maxHops ends a chain of imports that runs in a circle.
const maxHops = 8

// A symbol is a top-level name of a file.
type symbol struct {
	file *pythonFile
	name string
}

// A pythonProject is a project's Python files, by their paths.
type pythonProject map[string]*pythonFile

// module returns the file that an import in from names, or nil. An absolute one is
// looked for from each folder above, since any may be where the program starts.
func (p pythonProject) module(from *pythonFile, module string) *pythonFile {
	name := strings.TrimLeft(module, ".")
	dots := len(module) - len(name)
	relative := strings.ReplaceAll(name, ".", "/")
	var bases []string
	if dots > 0 {
		bases = []string{path.Join(path.Dir(from.path), strings.Repeat("../", dots-1), relative)}
	}
	for dir := from.path; dots == 0 && dir != "."; {
		dir = path.Dir(dir)
		bases = append(bases, path.Join(dir, relative), path.Join(dir, "src", relative))
	}
	for _, base := range bases {
		for _, file := range []*pythonFile{p[base+".py"], p[path.Join(base, "__init__.py")]} {
			if file != nil && file != from {
				return file
			}
		}
	}
	return nil
}

// imported returns the module that a reference is, or else the one that it is in.
func (p pythonProject) imported(from *pythonFile, ref reference) *pythonFile {
	whole := ref.module + "." + ref.name
	if strings.HasSuffix(ref.module, ".") {
		whole = ref.module + ref.name
	}
	if file := p.module(from, whole); file != nil {
		return file
	}
	return p.module(from, ref.module)
}

// resolve follows a name, which may have dots, to the file that defines it.
func (p pythonProject) resolve(f *pythonFile, name string, hops int) (symbol, bool) {
	if f == nil || hops > maxHops {
		return symbol{}, false
	}
	if f.defines(name) {
		return symbol{f, name}, true
	}
	if ref, ok := f.imports[name]; ok {
		return p.resolve(p.module(f, ref.module), ref.name, hops+1)
	}
	if dot := strings.LastIndex(name, "."); dot > 0 {
		if ref, ok := f.imports[name[:dot]]; ok {
			return p.resolve(p.imported(f, ref), name[dot+1:], hops+1)
		}
	}
	for _, module := range f.starred {
		if found, ok := p.resolve(p.module(f, module), name, hops+1); ok {
			return found, true
		}
	}
	return symbol{}, false
}

// reached returns the files that importing those in start imports too.
func (p pythonProject) reached(start ...*pythonFile) map[*pythonFile]bool {
	seen := map[*pythonFile]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		var files []*pythonFile
		for _, ref := range queue[0].imports {
			files = append(files, p.imported(queue[0], ref))
		}
		for _, module := range queue[0].starred {
			files = append(files, p.module(queue[0], module))
		}
		for _, file := range files {
			if file != nil && !seen[file] {
				seen[file] = true
				queue = append(queue, file)
			}
		}
	}
	return seen
}
