package scaffold

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/textfile"
)

// NodeExtensions are those of the files that the Node host loads.
var NodeExtensions = strings.Fields(".js .mjs .cjs .ts .mts .cts .tsx")

// NotOwnCode reports whether a folder of this name is hidden, or holds other people's code.
func NotOwnCode(folder string) bool {
	return strings.HasPrefix(folder, ".") || among("node_modules site-packages dist-packages __pycache__", folder)
}

const (
	maxModuleSize = 1 << 20
	maxVisited    = 50_000
)

// signs are what the text of a file with tools holds, Python aside. A file must match all the
// patterns of a row.
var signs = []struct {
	key, extensions string
	patterns        []string
}{
	{"node", strings.Join(NodeExtensions, " "), []string{
		`(?m)^export |module\.exports|^exports\.`,
		`from ["'](ai|langchain|@langchain/[\w/-]+|@openai/agents[\w-]*)["'](?s:.*)(\btool\(|StructuredTool\b)|\binputSchema\b(?s:.*)\bexecute\b`,
	}},
	{"node", strings.Join(NodeExtensions, " "), []string{
		`(?m)^export |module\.exports|^exports\.`,
		`\bname["']?: *["'](?s:.*)\b(parameters|input_schema|inputSchema)["']?: *\{`,
		`\(\s*(\w*[nN]ame|tool)\b[^,()]*,\s*\w*([aA]rg|[pP]aram|[iI]nput)\w*[^()]*\)[^;{]*(\{|=>)|\b(execute|handler|invoke)\b *[:(]`,
	}},
	{"openapi", ".json .yaml .yml", []string{
		`(?m)^(\{?\s*"openapi"|openapi) *: *["']?3\.`, `https?://(localhost|127\.0\.0\.1)\b`,
	}},
}

// readModules adds the files that hold tools. It runs none of them.
func (d *draft) readModules() {
	patterns := map[string]*regexp.Regexp{}
	matches := func(text []byte, all ...string) bool {
		return !slices.ContainsFunc(all, func(pattern string) bool {
			if patterns[pattern] == nil {
				patterns[pattern] = regexp.MustCompile(pattern)
			}
			return !patterns[pattern].Match(text)
		})
	}
	visited := 0
	python := pythonProject{}
	_ = fs.WalkDir(os.DirFS(d.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if visited++; visited > maxVisited {
			d.notef("the project is large, so only its first %d files were searched for tools", maxVisited)
			return fs.SkipAll
		}
		if err != nil || name == "." {
			return nil //nolint:nilerr // what cannot be read holds no tools to test
		}
		base, ext := entry.Name(), strings.ToLower(path.Ext(name))
		if entry.IsDir() {
			if d.skipsFolder(name) {
				return fs.SkipDir
			}
			return nil
		}
		if !entry.Type().IsRegular() || matches([]byte(base), `^test_|^conftest|[._](test|spec|d)\.\w+$`) || d.starts(name) {
			return nil
		}
		var text []byte
		if ext == ".py" {
			text, _ = textfile.Read(filepath.Join(d.dir, name), maxModuleSize)
			python[name] = readPython(name, string(text))
		}
		for _, sign := range signs {
			if !among(sign.extensions, ext) {
				continue
			}
			if text == nil {
				text, _ = textfile.Read(filepath.Join(d.dir, name), maxModuleSize)
			}
			if matches(text, sign.patterns...) {
				d.add(server{name: d.nameOf(name), key: sign.key, source: name})
				break
			}
		}
		return nil
	})
	d.addPython(python)
}

// skipsFolder reports whether a folder holds an environment, tests, or what a build made.
func (d *draft) skipsFolder(name string) bool {
	base := path.Base(name)
	_, err := os.Stat(filepath.Join(d.dir, name, "pyvenv.cfg"))
	return err == nil || NotOwnCode(base) || among("test tests __tests__ testdata fixtures dist build vendor", base)
}

// starts reports whether a server's command already names the file.
func (d *draft) starts(file string) bool {
	return slices.ContainsFunc(d.servers, func(s server) bool {
		return slices.ContainsFunc(s.command, func(word string) bool { return path.Clean(path.Join(s.dir, word)) == file })
	})
}

// nameOf names a target after its file, with the folder where that is needed.
func (d *draft) nameOf(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	taken := func() bool {
		return slices.ContainsFunc(d.servers, func(s server) bool { return s.name == name })
	}
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if !taken() && !among("__init__ index main", name) {
			break
		}
		name = strings.TrimSuffix(path.Base(dir)+"-"+name, "-__init__")
	}
	return name
}
