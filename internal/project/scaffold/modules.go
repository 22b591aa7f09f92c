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
	maxModules    = 20
	maxModuleSize = 1 << 20
	maxVisited    = 50_000
)

// signs are what the text of a file with tools holds. A file must match all the
// patterns of a row.
var signs = []struct {
	key, extensions string
	patterns        []string
}{
	{"python", ".py", []string{
		`(?m)^\s*(from|import) +(langchain|langgraph|crewai|autogen|llama_index|swarm|agents|google\.adk|pydantic_ai|smolagents|mcp|fastmcp|toolguard)`,
		`(?m)^@(\w+\.)*(tool|tool_plain|function_tool|create_tool|call_tool|register_for_llm)\b|^class \w+\((\w+\.)*(Base)?Tool\b|` +
			`^(async )?def [a-z](?s:.*)(FunctionTool|StructuredTool|\b(tools|functions) *= *\[)`,
	}},
	{"python", ".py", []string{`(?m)^\w+(: *\w+)? *= *(fastapi\.)?FastAPI\(`}},
	{"node", strings.Join(NodeExtensions, " "), []string{
		`(?m)^export |module\.exports|^exports\.`,
		`from ["'](ai|langchain|@langchain/[\w/-]+|@openai/agents[\w-]*)["'](?s:.*)(\btool\(|StructuredTool\b)|\binputSchema\b(?s:.*)\bexecute\b`,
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
	visited, found := 0, 0
	_ = fs.WalkDir(os.DirFS(d.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if visited++; visited > maxVisited || found == maxModules {
			d.notef("the project is large, so only a part of it was searched for tools")
			return fs.SkipAll
		}
		if err != nil || name == "." {
			return nil //nolint:nilerr // what cannot be read holds no tools to test
		}
		base, ext := entry.Name(), strings.ToLower(path.Ext(name))
		if entry.IsDir() {
			_, err := os.Stat(filepath.Join(d.dir, name, "pyvenv.cfg"))
			if err == nil || NotOwnCode(base) || among("test tests __tests__ testdata fixtures dist build vendor", base) {
				return fs.SkipDir
			}
			return nil
		}
		if !entry.Type().IsRegular() || matches([]byte(base), `^test_|^conftest|[._](test|spec|d)\.\w+$`) || d.starts(name) {
			return nil
		}
		var text []byte
		for _, sign := range signs {
			if !among(sign.extensions, ext) {
				continue
			}
			if text == nil {
				text, _ = textfile.Read(filepath.Join(d.dir, name), maxModuleSize)
			}
			plain := sign.key == "python" && matches([]byte(name), `(^|[/_])tools(\.py|/[a-z]\w*\.py)$`) && matches(text, `(?m)^(async )?def [a-z]`)
			if plain || matches(text, sign.patterns...) {
				found++
				d.add(server{name: d.nameOf(name), key: sign.key, source: name})
				break
			}
		}
		return nil
	})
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
	taken := slices.ContainsFunc(d.servers, func(s server) bool { return s.name == name })
	if folder := path.Base(path.Dir(file)); folder != "." && (taken || among("__init__ index main", name)) {
		name = folder + "-" + strings.Trim(name, "_")
	}
	return name
}
