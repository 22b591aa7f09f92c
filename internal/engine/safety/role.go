// Package safety keeps generated calls from doing harm by accident. It tells
// which arguments name a file, a host or a process, and what they may be given.
package safety

import (
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

// A Role is what an argument stands for in the world outside the tool.
type Role int

// The roles. All but Plain limit the values that are sent.
const (
	Plain   Role = iota
	Path         // stays inside the scratch folder
	Address      // a URL, host or email address; its host cannot exist
	Process      // a process id; names no process
	Delay        // a time to wait; stays short, since a long wait is no hang
)

const (
	pathWords = "path paths file files filename filenames filepath filepaths fname dir dirs dirname directory directories " +
		"folder folders cwd workdir pathname outfile infile outdir dirpath basedir"
	// These name a path only in a tool that deals in files.
	placeWords = "source src destination dest dst target targets from to output out input location root repo repository " +
		"workspace project old new archive"
	contentWords = "content contents text data body message encoding mode format type id ids query description title comment " +
		"reason tag tags size count line lines extension extensions ext"
	addressWords = "url urls uri uris href link links endpoint webhook host hosts hostname domain domains server website " +
		"email emails proxy"
)

var (
	saysPath  = lazy.Regexp(`(?i)^(?:\w+ ){0,4}(?:file ?)?paths?\b|^(?:\w+ ){0,2}(?:file ?names?|director(?:y|ies)|folders?)\b|^(?:(?:the|a|an) )?(?:\w+ )?files? (?:or|to)\b|\bname of (?:the|a) (?:file|folder|directory)`)
	saysURL   = lazy.Regexp(`(?i)^(?:\w+ ){0,3}(?:urls?|host ?name|email address(?:es)?)\b`)
	likePath  = lazy.Regexp(`^(?:\.{1,2}/|~/|/\w|[A-Za-z]:\\)`)
	saysFiles = lazy.Regexp(`(?i)\b(?:files?|director(?:y|ies)|dirs?|folders?|paths?|disk|rm|rmdir|rmtree|unlink|mkdir)\b`)
	saysWait  = lazy.Regexp(`(?i)\b(?:sleeps?|waits?|delays?|pauses?|polls?|long.running)\b`)
)

// NamesPath reports whether an argument's name, as words, says that it is a path or may well be.
func NamesPath(name []string) bool {
	last := name[max(0, len(name)-1):]
	if words.OneOf(last, "name names list") && len(name) > 1 {
		last = name[len(name)-2:]
	}
	return words.OneOf(last, pathWords+" source src destination dest dst root")
}

// NamesContent reports whether it says that the argument is text, whatever that looks like.
func NamesContent(name []string) bool {
	return words.OneOf(name[max(0, len(name)-1):], contentWords+" string")
}

// role names what the property called name stands for, from its own schema and
// from what the tool says of itself.
func (g *Guard) role(name string, s *schema.Schema) Role {
	parts := words.Split(name)
	head := words.Last(parts)
	if words.OneOf(head, "name names list") && len(parts) > 1 { // file_name, host_list
		head = parts[len(parts)-2:]
	}
	description := ""
	for _, n := range leaves(s, &description, 2) {
		numeric, textual := n.Type == "integer" || n.Type == "number", n.Type == "string" || n.Type == ""
		lookalike := slices.ContainsFunc(n.Examples, func(v any) bool { s, _ := v.(string); return likePath().MatchString(s) })
		switch {
		case len(n.Enum) > 0 || !numeric && !textual:
		case words.OneOf(head, "pid pids pgid") || strings.HasPrefix(strings.Join(parts, ""), "processid"):
			return Process
		case numeric && (words.OneOf(parts, "delay sleep wait") ||
			g.waits && words.OneOf(parts, "duration seconds secs ms millis milliseconds timeout time interval")):
			return Delay
		case numeric:
		case words.OneOf(head, pathWords) || words.OneOf(parts, "path") && !words.OneOf(head, contentWords) ||
			words.OneOf(words.Split(n.Format), "path file directory") || lookalike:
			return Path
		case words.OneOf(head, addressWords) || words.OneOf(words.Split(n.Format), "uri url iri hostname email") || saysURL().MatchString(description):
			return Address
		case words.OneOf(head, contentWords):
		case saysPath().MatchString(description), g.files && words.OneOf(head, placeWords), g.unnamedPath:
			return Path
		}
	}
	return Plain
}

// leaves lists the alternatives of s, looking through lists, and keeps the first
// description on the way.
func leaves(s *schema.Schema, description *string, depth int) []*schema.Node {
	var nodes []*schema.Node
	for _, n := range s.Options() {
		if *description == "" {
			*description = n.Description
		}
		if n.Type != "array" {
			nodes = append(nodes, n)
		} else if depth > 0 {
			nodes = append(nodes, leaves(n.Child("0"), description, depth-1)...)
		}
	}
	return nodes
}
