package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Bounds on a document with its aliases expanded, where a few lines can stand
// for gigabytes.
const (
	maxDepth    = 100
	maxExpanded = 16 << 20
	nodeCost    = 64
)

// ErrEmpty says that a config has nothing in it.
var ErrEmpty = errors.New("the file is empty")

// A source is a config file, kept so that errors can point into it.
type source struct {
	file     string
	lines    map[string]int // by path, such as "targets.shop.command[1]"
	expanded int
}

func (s *source) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", s.file, max(line, 1), fmt.Sprintf(format, args...))
}

// parse returns the file's one document, free of aliases and merge keys.
func (s *source) parse(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s:1: %w; add a target, or delete the file and run `agentkit init`", s.file, ErrEmpty)
		case errors.Is(err, io.EOF):
			joinGolden(root)
			return s.expand(root, 0)
		case err != nil:
			return nil, s.syntaxError(text, err)
		case len(document.Content) == 0 || isNull(document.Content[0]):
			// A stray "---" hides nothing.
		case root != nil:
			return nil, s.errorf(document.Line, `a second YAML document starts here; remove the "---" and join the two`)
		default:
			root = document.Content[0]
		}
	}
}

// syntaxFixes recognises the usual causes by the look of the line, since the
// parser's own messages speak of tokens and contexts.
var syntaxFixes = []struct{ line, fix string }{
	{`^ *\t`, "indent with spaces, not tabs"},
	{`\x{A0}`, "retype the no-break spaces on this line as plain ones"},
	{"^```", "remove the Markdown fence"},
	{`^(<{7}|={7}|>{7})`, "resolve the merge conflict"},
	{`[\[{,]\s*[^"'\s]*(: +[^"'\s]*)?\$\{`, `inside [...] or {...}, quote a word that has ${...} in it, as in "${scratch}"`},
	{`"[^"]*\\[^"]*"`, `put text with backslashes in single quotes, as in 'C:\tools' or '^\d+'`},
	{`(^|[\s\[,{])\*`, `quote a glob that starts with *, as in "*"; an alias needs its &anchor further up`},
	{`(: +|- +|[\[,] *)[@%` + "`]", `quote a word that starts with @, % or a backtick, as in "@scope/server"`},
	{`^\s*[\w-]+:[^\s]`, "put a space after the colon"},
	{`^[^{\[]*: +[^"'{\[]*:( |$)`, `quote text that has ": " in it`},
}

func (s *source) syntaxError(text []byte, err error) error {
	var cause *yaml.LoadError
	if !errors.As(err, &cause) {
		return s.errorf(1, "invalid YAML: %v", err)
	}
	lines := strings.Split(strings.TrimRight(string(text), "\r\n"), "\n")
	if cause.Stage == yaml.ReaderStage {
		i := slices.IndexFunc(lines, func(line string) bool { return strings.ContainsFunc(line, unreadable) })
		return s.errorf(i+1, "%s; save the file as UTF-8 text", cause.Message)
	}
	at := min(max(cause.Mark.Line, 1), len(lines))
	for _, line := range []int{at, min(max(cause.ContextMark.Line, 0), len(lines))} {
		for _, known := range syntaxFixes {
			if line > 0 && regexp.MustCompile(known.line).MatchString(lines[line-1]) {
				return s.errorf(line, "invalid YAML: %s; %s", cause.Message, known.fix)
			}
		}
	}
	where := "on this line and the one before"
	if from := cause.ContextMark.Line; from > 0 && from < at {
		where = fmt.Sprintf("from line %d to here", from)
	}
	return s.errorf(at, "invalid YAML: %s; check the indentation, quotes and brackets %s", cause.Message, where)
}

func unreadable(r rune) bool {
	return r == '\uFFFD' || r < ' ' && r != '\t' && r != '\r' || 0x7f <= r && r < 0xa0
}

// expand copies a tree, with each alias replaced by what it stands for.
func (s *source) expand(n *yaml.Node, depth int) (*yaml.Node, error) {
	s.expanded += nodeCost + len(n.Value)
	switch {
	case depth > maxDepth:
		return nil, s.errorf(n.Line, "values nest more than %d deep; check for an alias inside its own anchor", maxDepth)
	case s.expanded > maxExpanded:
		return nil, s.errorf(n.Line, "the file expands to more than %d MiB; use fewer aliases or smaller examples", maxExpanded>>20)
	case n.Kind == yaml.AliasNode && n.Alias != nil:
		return s.expand(n.Alias, depth+1)
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!"):
		return nil, s.errorf(n.Line, "unknown YAML tag %s; quote text that starts with !, and write a variable as ${NAME}", n.Tag)
	}
	out := *n
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		var err error
		if out.Content[i], err = s.expand(child, depth+1); err != nil {
			return nil, err
		}
	}
	if out.Kind == yaml.MappingNode {
		return &out, s.merge(&out)
	}
	return &out, nil
}

// merge checks a mapping's keys and replaces "<<" with the entries it brings in.
func (s *source) merge(mapping *yaml.Node) error {
	var entries, bases []*yaml.Node
	seen := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, val := pair[0], pair[1]
		first, duplicate := seen[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			return s.errorf(key.Line, "a key must be text, not a list or a mapping; quote a value that starts with { or [")
		case duplicate:
			return s.errorf(key.Line, "duplicate key %q; remove it, or the one on line %d", key.Value, first)
		case key.ShortTag() != "!!merge":
			entries = append(entries, key, val)
		case val.Kind == yaml.SequenceNode:
			bases = val.Content
		default:
			bases = pair[1:]
		}
		seen[key.Value] = key.Line
	}
	for _, base := range bases {
		if base.Kind != yaml.MappingNode {
			return s.errorf(seen["<<"], "<< can only merge mappings; give it an alias of one, as in <<: *defaults")
		}
		for pair := range slices.Chunk(base.Content, 2) {
			if _, overridden := seen[pair[0].Value]; !overridden {
				seen[pair[0].Value] = pair[0].Line
				entries = append(entries, pair...)
			}
		}
	}
	mapping.Content = entries
	return nil
}
