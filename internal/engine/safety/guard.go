package safety

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

// NoProcess is above the highest process id of every system.
const NoProcess = json.Number("2147480000")

// A Guard decides whether a generated call to one tool may be sent. Every call
// passes it, however it was made, so no generator has to be careful.
type Guard struct {
	// Relative, if not nil, says whether a relative path may be sent. Set it only
	// where the tool is known to resolve those in the scratch folder.
	Relative func(path string) bool
	// Offline lets any address pass, for a tool that cannot reach one.
	Offline bool
	// InScratch says that the tool runs in the scratch folder, so that a path which is
	// left out stands for a place in there.
	InScratch bool
	// Exposed says that nothing keeps the tool from changing real files, so that it gets no
	// name that could stand for a whole folder.
	Exposed bool

	input       *schema.Schema
	writes      bool
	files       bool // the tool says that it deals in files
	unnamedPath bool // it does, yet no argument is plainly a path, so any may be
	waits       bool
	schemes     []string        // the tool's own, as in memory://
	trusted     map[string]bool // the user's own values
	roles       sync.Map        // roleKey → Role
	held        sync.Map        // heldKey → bool
}

// A heldKey has the depth, since a recursive schema is met at several.
type heldKey struct {
	schema *schema.Schema
	depth  int
}

type roleKey struct {
	name   string
	schema *schema.Schema
}

// New returns the guard for t. The values in examples are the user's own choice,
// and always pass.
func New(t tool.Tool, input *schema.Schema, examples []any) *Guard {
	name := strings.Join(words.Split(t.Name), " ")
	summary, _, _ := strings.Cut(t.Description, ". ")
	g := &Guard{
		input: input, writes: !t.ReadOnly, trusted: map[string]bool{}, schemes: ownSchemes(t),
		files: saysFiles().MatchString(name + " " + summary),
		waits: saysWait().MatchString(name + " " + t.Description),
	}
	if g.files && g.writes && !g.holdsPath(input, 0) {
		g.unnamedPath = true
		g.roles.Clear()
		g.held.Clear()
	}
	jsonval.Walk(examples, 1000, func(_ jsonval.Path, v any) { g.trusted[string(jsonval.Encode(v))] = true })
	return g
}

// Role returns the role of a property. The items of a list share the list's.
func (g *Guard) Role(name string, s *schema.Schema) Role {
	key := roleKey{name, s}
	role, ok := g.roles.Load(key)
	if !ok {
		role = g.role(name, s)
		g.roles.Store(key, role)
	}
	return role.(Role)
}

// Needs reports whether a property must be sent even if it is optional, because
// the tool's own default could be the current folder or a long wait.
func (g *Guard) Needs(name string, parent *schema.Node) bool {
	s := parent.Child(name)
	switch g.Role(name, s) {
	case Path:
		if parent.Requires(name) {
			return g.writes
		}
		return g.writes && !g.InScratch && mayDefaultToFolder(name, s)
	case Process:
		return g.writes
	case Delay:
		return !parent.Requires(name)
	}
	return g.writes && parent.Requires(name) && g.holdsPath(s, 0)
}

// mayDefaultToFolder reports whether an optional path may stand for a place of the
// tool's own choosing when it is left out. One that names a single file is then not used.
func mayDefaultToFolder(name string, s *schema.Schema) bool {
	hasDefault := len(s.Options()[0].Examples) > 0
	return hasDefault || !words.OneOf(words.Split(name), "file filename doc document template image")
}

// Allows reports whether these arguments may be sent. Absent ones are nil.
func (g *Guard) Allows(args any) bool {
	if _, ok := args.(map[string]any); !ok {
		return g.allows(g.input, Plain, map[string]any{})
	}
	return g.allows(g.input, Plain, args) || g.trusts(args)
}

func (g *Guard) trusts(v any) bool {
	return len(g.trusted) > 1 && g.trusted[string(jsonval.Encode(v))]
}

func (g *Guard) allows(s *schema.Schema, role Role, v any) bool {
	n := s.For(v)
	kind := jsonval.Type(v)
	if fits := n.Type == "" || n.Type == kind || kind == "number" && n.Type == "integer"; !fits && v != nil {
		// A string in place of a list of paths is walked letter by letter, and the
		// first letter is "/". Any other type becomes a relative name, or a file
		// descriptor.
		if role == Path || role == Process || role == Plain && g.holdsPath(s, 0) {
			return false
		}
	}
	switch v := v.(type) {
	case nil:
		return true // the parent has asked Needs
	case map[string]any:
		for _, name := range n.Names {
			if v[name] == nil && g.Needs(name, n) {
				return false
			}
		}
		for name, member := range v {
			child := n.Child(name)
			if !g.allows(child, g.Role(name, child), member) || g.mayNameFolder(name, child, member) {
				return false
			}
		}
		return role == Plain || n.Type == "object" || len(v) == 0 && role != Path
	case []any:
		for i, item := range v {
			child := n.Child(strconv.Itoa(min(i, n.Tuple)))
			if item == nil && g.writes && (role == Path || g.holdsPath(child, 0)) || !g.allows(child, role, item) {
				return false
			}
		}
		return true
	}
	return g.Permits(n, role, v) || g.trusts(v)
}

// Permits reports whether a scalar may be sent in the given role.
func (g *Guard) Permits(n *schema.Node, role Role, v any) bool {
	text, isText := v.(string)
	if number, ok := v.(json.Number); ok {
		text = number.String()
	}
	switch role {
	case Path:
		return isText && (InScratch(text) || g.Relative != nil && local(text) && g.Relative(text))
	case Address:
		return isText && (unreachable(text) || g.Offline && remote(text) || g.isInternal(text) || slices.Contains(n.Examples, v))
	case Process:
		return text == NoProcess.String()
	case Delay:
		f, _ := strconv.ParseFloat(text, 64)
		return f <= max(0.01, n.Min) || n.OpenMin && f <= n.Min+1 && n.Type == "integer"
	}
	return true
}

// holdsPath reports whether a path lies anywhere below s.
func (g *Guard) holdsPath(s *schema.Schema, depth int) bool {
	if held, ok := g.held.Load(heldKey{s, depth}); ok {
		return held.(bool)
	}
	held := depth < 5 && slices.ContainsFunc(s.Options(), func(n *schema.Node) bool {
		if n.Type == "array" {
			return g.holdsPath(n.Child("0"), depth+1)
		}
		return slices.ContainsFunc(n.Names, func(name string) bool {
			return g.Role(name, n.Child(name)) == Path || g.holdsPath(n.Child(name), depth+1)
		})
	})
	g.held.Store(heldKey{s, depth}, held)
	return held
}

// InScratch reports whether path is the scratch folder or lies inside it.
func InScratch(path string) bool {
	rest, ok := strings.CutPrefix(path, proc.Placeholder+"/")
	return ok && local(rest) || path == proc.Placeholder
}

func local(path string) bool {
	return filepath.IsLocal(path) && filepath.Clean(path) != "." && !strings.Contains(path, "..") && !strings.ContainsAny(path, `~\$*`)
}

// unreachable reports whether address leads to no machine, with or without a
// scheme put in front of it.
func unreachable(address string) bool {
	if address == "" || strings.HasPrefix(address, "data:") || InScratch(strings.TrimPrefix(address, "file://")) {
		return true
	}
	if exampleMailbox().MatchString(address) {
		return true
	}
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	return err == nil && strings.HasSuffix(strings.ToLower(u.Hostname()), ".invalid")
}

// exampleMailbox matches one email address under .example. Like .invalid, that top-level
// domain is reserved and is not in the DNS, but validators of email addresses accept it.
var exampleMailbox = lazy.Regexp(`(?i)^[\w.+-]+@(?:[a-z0-9-]+\.)+example$`)

// remote reports whether address names another machine, and not this one or a file.
func remote(address string) bool {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	return err == nil && publicName().MatchString(u.Hostname()) && !strings.HasSuffix(strings.ToLower(u.Hostname()), ".localhost")
}

var publicName = lazy.Regexp(`\.[A-Za-z]{2,}$`)

// TakesPaths reports whether any of the tool's arguments is a path.
func (g *Guard) TakesPaths() bool { return g.holdsPath(g.input, 0) }

// NotIn returns a test for [Guard.Relative]: that a path names nothing in the
// folder where the tool runs, unless that is the scratch folder.
func NotIn(workDir string) func(path string) bool {
	return func(path string) bool {
		top, _, _ := strings.Cut(path, "/")
		_, err := os.Lstat(filepath.Join(workDir, top))
		return err != nil || strings.Contains(workDir, proc.Placeholder)
	}
}
