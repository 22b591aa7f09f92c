// Package scaffold writes a project's first agentkit.yaml, from a command, or from
// its tool files and the MCP servers that its editors already know, and from its recorded runs.
package scaffold

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A server is a target to be written, with variables in agentkit's syntax.
type server struct {
	name    string
	command []string
	// Without a command, key is python, node or openapi, and source its value.
	key, source string
	env         map[string]string
	dir         string
	skipped     []string // tools that another target has too
}

// A draft is the config so far, and what the user should be told about it.
type draft struct {
	dir     string
	servers []server
	notes   []string
	secrets map[string]string // by the variable that stands for each

	runFiles  []string // the entries of traces.files
	snapshots []string // the lines of that section
}

func (d *draft) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.notes, note) {
		d.notes = append(d.notes, note)
	}
}

// Config returns an agentkit.yaml for the project in dir: for command if there
// is one, or else for its tool files and the servers in its mcp.json files. It lists
// the recorded runs too. The notes say what was skipped and which variables to set. No secret is copied.
func Config(dir string, command []string) (yaml []byte, notes []string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, nil, err
	}
	d := &draft{dir: dir, secrets: map[string]string{}}
	if len(command) > 0 {
		if command, err = d.words(command[0], command[1:]); err != nil {
			return nil, nil, err
		}
		d.add(server{name: TargetName(command), command: command})
	} else if err := d.readClientFiles(); err != nil {
		return nil, nil, err
	} else {
		d.readModules()
	}
	d.readRuns()
	if len(d.servers)+len(d.runFiles) == 0 {
		lines := append([]string{fmt.Sprintf("found no file with tools, and no MCP server on stdio in %s; "+
			"name yours with `agentkit init -- COMMAND`, such as `agentkit init -- node server.js`",
			strings.Join(clientFiles, ", "))}, d.notes...)
		return nil, nil, errors.New(strings.Join(lines, "\n  "))
	}
	for i := range d.servers {
		d.hideSecrets(&d.servers[i])
	}
	return d.render(), d.notes, nil
}

// add takes a server once, however many files list it.
func (d *draft) add(s server) {
	for _, known := range d.servers {
		// Each client has its own way to supply a secret, so under one name the values may differ.
		if slices.Equal(known.command, s.command) && known.source == s.source && known.dir == s.dir && (known.name == s.name || maps.Equal(known.env, s.env)) {
			return
		}
	}
	name := s.name
	for n := 2; slices.ContainsFunc(d.servers, func(known server) bool { return known.name == s.name }); n++ {
		s.name = fmt.Sprintf("%s-%d", name, n)
	}
	if s.name != name {
		d.notef("two different servers are called %s, so one is now %s", name, s.name)
	}
	d.servers = append(d.servers, s)
}

const (
	header = `# Run with: agentkit test
`
	writesHint = `    # Only tools declared read-only are called. Fuzzing the others really runs
    # them, so first point the server at "${scratch}", a fresh folder each start.
    # allow_writes: true
`
	moduleHint = `    # Fuzzing really runs the tools, in a fresh folder and with no network beyond
    # loopback. Say which may be called, with one of these:
    # read_only: ["get_*", "search_*"]
    # allow_writes: true
`
	examplesHint = `    # Arguments that succeed, for a tool that needs real ids:
    # examples:
    #   get_order: [{order_id: A-100}]
`
	footer = `
# Fail on a score under this, instead of on any error:
# min_score: 90
`
)

func (d *draft) render() []byte {
	out := []byte(header)
	if len(d.servers) > 0 {
		out = append(out, "targets:\n"...)
	}
	for i, s := range d.servers {
		words := make([]string, len(s.command))
		for j, word := range s.command {
			words[j] = quote(word)
		}
		key, value := s.key, quote(strings.ReplaceAll(s.source, "${", "$${"))
		if key == "" {
			key, value = "command", "["+strings.Join(words, ", ")+"]"
		}
		out = fmt.Appendf(out, "  %s:\n    %s: %s\n", quote(s.name), key, value)
		if s.dir != "" {
			out = fmt.Appendf(out, "    dir: %s\n", quote(s.dir))
		}
		if len(s.env) > 0 {
			out = append(out, "    env:\n"...)
		}
		for _, name := range slices.Sorted(maps.Keys(s.env)) {
			out = fmt.Appendf(out, "      %s: %s\n", quote(name), quote(s.env[name]))
		}
		if len(s.skipped) > 0 {
			out = append(out, "    tools: # another target has these too\n"...)
		}
		for _, name := range s.skipped {
			out = fmt.Appendf(out, "      %s: {skip: true}\n", quote(name))
		}
		switch {
		case i == 0 && (s.key == "python" || s.key == "node"):
			out = append(out, moduleHint+examplesHint...)
		case i == 0:
			out = append(out, writesHint+examplesHint...)
		default:
			out = append(out, "    # allow_writes: true\n"...)
		}
	}
	return append(d.renderRuns(out), footer...)
}

// quote leaves bare only what every YAML reader takes for text. Go's escapes
// are all valid in YAML's double quotes.
func quote(word string) string {
	plain := regexp.MustCompile(`^(\.{0,2}/|-{1,2})?[A-Za-z_][\w./=-]*$`)
	if plain.MatchString(word) && !among("true false yes no on off y n null", strings.ToLower(word)) {
		return word
	}
	return strconv.Quote(word)
}
