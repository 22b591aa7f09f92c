package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

var (
	pyText       = lazy.Regexp(`(?s)""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*`)
	pyStatement  = lazy.Regexp(`(?m)^(?:@.*\n(?:[\s)\]}].*\n)*)*[A-Za-z_].*(?:\n[ \t)\]}].*|\n$)*`)
	pyDefinition = lazy.Regexp(`(?m)^(?:async +)?(def|class) +(\w+)`)
	pyAssignment = lazy.Regexp(`^(\w+) *(?::[^=\n]+)?= *`)
	pyFrom       = lazy.Regexp(`(?m)^\s*from +([\w.]+) +import +(\([^)]*\)|.*)`)
	pyImport     = lazy.Regexp(`(?m)^\s*import +([\w.]+)(?: +as +(\w+))?`)
	pyWord       = lazy.Regexp(`[A-Za-z_][\w.]*`)

	pyFramework = lazy.Regexp(`(?m)^\s*(from|import) +(langchain|langgraph|crewai|autogen|llama_index|swarm|agents|google\.adk|` +
		`pydantic_ai|smolagents|mcp|fastmcp|toolguard)`)
	pyDecorated = lazy.Regexp(`(?m)^@(\w+\.)*(tool|tool_plain|function_tool|create_tool|call_tool|register_for_llm)\b`)
	pySubclass  = lazy.Regexp(`(?m)^class \w+\((\w+\.)*(Base)?Tool\b`)
	pyWrapped   = lazy.Regexp(`^\w+[^=\n]*= *(\w+\.)*(FunctionTool|StructuredTool|Tool|function_tool|tool)\b[\w.]*\(`)
	pyRunMethod = lazy.Regexp(`(?m)^\s+(async +)?def +(_?invoke|_?a?run|_?execute|call|forward|__call__)\(`)
	pyToolList  = lazy.Regexp(`(?i)\b\w*(?:tools|functions)\w* *(?::[^=\n]+)?= *(\[(?:[^\[\]]|\[[^\[\]]*\])*\]|[\w.]+\(?)`)
	pyWrapper   = lazy.Regexp(`\b(?:FunctionTool|StructuredTool)[\w.]*\(\s*(?:\w+ *= *)?([\w.]+)`)
	pyCallee    = lazy.Regexp(`[\w.]+\(`)
	pyFactory   = lazy.Regexp(`(?is)^def +\w*tool\w*\(.*\n\s+(async +)?def .*\n\s+return +[\[{]`)
	pyHooks     = lazy.Regexp(`(callbacks?|guardrails|middleware|hooks) *=`)
	pyWebApp    = lazy.Regexp(`(?m)^\w+(: *\w+)? *= *(fastapi\.)?FastAPI\(`)
	pyScript    = lazy.Regexp(`(?m)^if __name__\b`)
	pyDispatch  = lazy.Regexp(`def +\w+\((?:[^()]*,)?\s*(\w*name|tool|function|action)\b[^,()]*,\s*(\*\*|\w*(args|arguments|param|input|payload))`)

	schemaKey  = lazy.Regexp(`["'](parameters|input_schema|inputSchema)["'] *:|\b(parameters|input_schema) *(:[^=\n]+)?= *\{`)
	schemaName = lazy.Regexp(`(?s)\bname["']? *(?::[^="'\n]*)?[:=] *["']([\w.-]+)["'].{0,80}?\b(?:description|parameters|input_?[sS]chema)\b|` +
		`["'](\w+)["'] *: *\{\s*["']description["']`)
)

// A reference is a name in a module, as an import spells them.
type reference struct{ module, name string }

// A pythonFile is what the text of a file shows, with none of it run.
type pythonFile struct {
	path      string
	imports   map[string]reference // by the name that the file uses
	starred   []string             // the modules of `from m import *`
	functions []string             // its public functions
	marked    []string             // what it defines as tools, by a decorator, a class or a schema
	schemas   []string             // the names of the tools whose schemas it spells out
	listed    []string             // the names in its lists of tools, wherever those are
	holders   map[string][]string  // the names that each top-level variable with tools or agents mentions

	isAgent, hasHooks, isWebApp, isScript, dispatches, isDocumented bool
}

func readPython(name, text string) *pythonFile {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	code := pyText().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '#' {
			return ""
		}
		return `""`
	})
	f := &pythonFile{
		path:         name,
		imports:      map[string]reference{},
		holders:      map[string][]string{},
		hasHooks:     pyHooks().MatchString(code),
		isWebApp:     pyWebApp().MatchString(code),
		isScript:     pyScript().MatchString(code),
		dispatches:   pyDispatch().MatchString(code),
		isDocumented: strings.Contains(text, `"""`),
	}
	f.readImports(code)
	if schemaKey().MatchString(text) {
		for _, match := range schemaName().FindAllStringSubmatch(text, -1) {
			f.schemas = append(f.schemas, match[1]+match[2])
		}
	}
	usesFramework := pyFramework().MatchString(code)
	for _, statement := range pyStatement().FindAllString(code+"\n", -1) {
		f.readStatement(statement, usesFramework)
	}
	return f
}

func (f *pythonFile) readImports(code string) {
	for _, match := range pyImport().FindAllStringSubmatch(code, -1) {
		name := match[1]
		if match[2] != "" {
			name = match[2]
		}
		f.imports[name] = reference{module: match[1]}
	}
	for _, match := range pyFrom().FindAllStringSubmatch(code, -1) {
		for item := range strings.SplitSeq(strings.Trim(match[2], "()"), ",") {
			words := strings.Fields(item) // a name, or `name as alias`
			switch {
			case len(words) == 0:
			case words[0] == "*":
				f.starred = append(f.starred, match[1])
			default:
				f.imports[words[len(words)-1]] = reference{match[1], words[0]}
			}
		}
	}
}

func (f *pythonFile) readStatement(statement string, usesFramework bool) {
	listed := listedIn(statement)
	f.listed = append(f.listed, listed...)
	if definition := pyDefinition().FindStringSubmatch(statement); definition != nil {
		f.readDefinition(statement, definition[1], definition[2], usesFramework)
		return
	}
	assignment := pyAssignment().FindStringSubmatch(statement)
	if assignment == nil {
		return
	}
	name, value := assignment[1], statement[len(assignment[0]):]
	if usesFramework && pyWrapped().MatchString(statement) {
		f.marked = append(f.marked, name)
		return
	}
	callee, _, isCall := strings.Cut(value, "(")
	isAgent := isCall && !strings.Contains(callee, "[") && strings.Contains(strings.ToLower(callee), "agent")
	if isAgent || len(listed) > 0 {
		f.holders[name] = append(f.holders[name], pyWord().FindAllString(value, -1)...)
	}
	f.isAgent = f.isAgent || isAgent
}

// listedIn returns the names that a statement uses as tools. A function that it calls to get some is none.
func listedIn(statement string) (names []string) {
	for _, match := range pyToolList().FindAllStringSubmatch(statement, -1) {
		items := pyCallee().ReplaceAllString(match[1], "(")
		names = append(names, pyWord().FindAllString(items, -1)...)
	}
	if pyWrapped().MatchString(statement) { // the variable is the tool
		return names
	}
	for _, match := range pyWrapper().FindAllStringSubmatch(statement, -1) {
		names = append(names, match[1])
	}
	return names
}

func (f *pythonFile) readDefinition(statement, keyword, name string, usesFramework bool) {
	var isTool bool
	if keyword == "class" {
		isDeclared := len(f.schemas) > 0 || pySubclass().MatchString(statement)
		isTool = isDeclared && pyRunMethod().MatchString(statement)
	} else {
		isTool = usesFramework && pyDecorated().MatchString(statement) || pyFactory().MatchString(statement)
	}
	if isTool {
		f.marked = append(f.marked, name)
	} else if keyword == "def" && name[0] != '_' {
		f.functions = append(f.functions, name)
	}
}

func (f *pythonFile) defines(name string) bool {
	return slices.Contains(f.marked, name) || slices.Contains(f.functions, name) || f.holders[name] != nil
}

// isNamedForTools reports whether only its path says that a file's functions are tools.
func (f *pythonFile) isNamedForTools() bool {
	base, folder := path.Base(f.path), path.Base(path.Dir(f.path))
	switch {
	case base == "tools.py" || strings.HasSuffix(base, "_tools.py"):
		return true
	case f.isScript || base[0] == '_':
		return false
	default:
		return folder == "tools" || strings.HasSuffix(folder, "_tools") && f.isDocumented
	}
}
