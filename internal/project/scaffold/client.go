package scaffold

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/internal/text/textfile"
)

// clientFiles are where Claude Code, Cursor and VS Code list a project's servers.
var clientFiles = []string{".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json"}

const maxFileSize = 1 << 20

// An entry is one server in a client's file.
type entry struct {
	Type, URL, ServerURL string
	Command              string
	Args                 []scalar
	Env                  map[string]*scalar
	Cwd, EnvFile         string
	Disabled             bool
	Enabled              *bool
}

// A scalar is a string, or the text of a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if !bytes.ContainsAny(text[:1], `"[{`) {
		*s = scalar(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(s))
}

func (d *draft) readClientFiles() error {
	for _, file := range clientFiles {
		text, err := textfile.Read(filepath.Join(d.dir, file), maxFileSize)
		if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		if err == nil {
			err = d.readClientFile(file, text)
		}
		if err != nil {
			return fmt.Errorf("%w; fix the file, or name the server with `agentkit init -- COMMAND`", err)
		}
	}
	return nil
}

func (d *draft) readClientFile(file string, text []byte) error {
	if !utf8.Valid(text) {
		return fmt.Errorf("%s is not saved as UTF-8", file)
	}
	// The newline ends a comment on the last line.
	root, err := hujson.Parse(append(slices.Clone(text), '\n'))
	if err != nil {
		// The parser quotes a bad literal whole, and that may be a secret.
		problem := regexp.MustCompile(`(?s)(invalid literal).*`).ReplaceAllString(err.Error(), "$1 (check its quotes and backslashes)")
		return fmt.Errorf("%s: invalid JSON at %s", file, strings.TrimPrefix(problem, "hujson: "))
	}
	root.Standardize()
	place := func(v *hujson.Value) string {
		return fmt.Sprintf("%s:%d", file, 1+bytes.Count(text[:min(v.StartOffset, len(text))], []byte("\n")))
	}
	listed := false
	for _, key := range []string{"mcpServers", "servers"} {
		list := root.Find("/" + key)
		if list == nil {
			continue
		}
		listed = true
		servers, ok := list.Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf("%s: %q must be an object with a key for each server", place(list), key)
		}
		for _, member := range servers.Members {
			name := member.Name.Value.(hujson.Literal).String()
			if err := d.readEntry(file, name, member.Value.Pack()); err != nil {
				return fmt.Errorf("%s: server %q: %w", place(&member.Name), name, err)
			}
		}
	}
	if !listed {
		d.notef(`%s has neither "mcpServers" nor "servers"`, file)
	}
	return nil
}

func (d *draft) readEntry(file, name string, text []byte) error {
	var e entry
	if err := json.Unmarshal(text, &e); err != nil {
		var mismatch *json.UnmarshalTypeError
		if errors.As(err, &mismatch) {
			return fmt.Errorf(`unexpected %s for %s, where {"command": "node", "args": ["server.js"]} is the form`,
				mismatch.Value, cmp.Or(strings.ToLower(mismatch.Field), "the server"))
		}
		return err
	}
	reason := ""
	switch {
	case e.Disabled || e.Enabled != nil && !*e.Enabled:
		reason = "it is disabled"
	case e.Type != "" && !among("stdio local", strings.ToLower(e.Type)), e.Command == "" && e.URL+e.ServerURL != "":
		reason = "it does not run on stdio; if it is yours to fuzz, add a target with its url"
	case strings.TrimSpace(e.Command) == "":
		reason = "it has no command"
	default:
		return d.addEntry(name, e)
	}
	d.notef("skipped %s in %s: %s", name, file, reason)
	return nil
}

func (d *draft) addEntry(name string, e entry) error {
	s := server{name: strings.TrimSpace(name), env: map[string]string{}}
	// Paths in the command and the environment are read from the working
	// directory, so that is where the project has to be reached from.
	project := "."
	if cwd := filepath.Clean(d.translate(name, e.Cwd, project)); cwd != "." {
		s.dir, project = filepath.ToSlash(cwd), d.dir
		if back, err := filepath.Rel(cwd, "."); err == nil && !strings.Contains(cwd, "${") {
			project = filepath.ToSlash(back)
		}
	}
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = d.translate(name, string(arg), project)
	}
	var err error
	if s.command, err = d.words(d.translate(name, strings.TrimSpace(e.Command), project), args); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(e.Env)) {
		if key == "" || strings.Contains(key, "=") {
			return errors.New(`"env" must have the form {"NAME": "value"}`)
		}
		if value := e.Env[key]; value != nil {
			s.env[key] = d.translate(name, string(*value), project)
		}
	}
	if e.EnvFile != "" {
		d.notef("%s: agentkit does not read %s; set its variables before you run agentkit", name, e.EnvFile)
	}
	s.name = cmp.Or(s.name, TargetName(s.command))
	d.add(s)
	return nil
}

// words joins a program and its arguments. Some clients take a whole command
// line for the program, and people quote one after `--`.
func (d *draft) words(program string, args []string) ([]string, error) {
	path := program
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.dir, path)
	}
	if _, err := os.Stat(path); program != "" && (err == nil || len(args) > 0 || !strings.Contains(program, " ")) {
		return append([]string{program}, args...), nil
	}
	return config.SplitCommand(program)
}

// translate rewrites an editor's variables as agentkit's.
func (d *draft) translate(server, text, project string) string {
	fixed := map[string]string{
		"workspaceFolder":         project,
		"workspaceRoot":           project,
		"CLAUDE_PROJECT_DIR":      project,
		"workspaceFolderBasename": filepath.Base(d.dir),
		"userHome":                "${HOME}",
		"pathSeparator":           "/",
		"/":                       "/",
	}
	return regexp.MustCompile(`\$\{[^{}]+\}`).ReplaceAllStringFunc(text, func(reference string) string {
		inner := reference[2 : len(reference)-1]
		kind, name, qualified := strings.Cut(inner, ":")
		switch value, known := fixed[kind]; {
		case known:
			return value
		case !qualified || strings.HasPrefix(name, "-"): // ${NAME} and ${NAME:-default} are ours too
			return reference
		case kind == "env":
			return "${" + name + "}"
		}
		variable := variableName(name)
		d.notef("%s: only the editor knows %s; set %s before you run agentkit", server, reference, variable)
		return "${" + variable + "}"
	})
}
