package fuzz

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/judge"
	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/proc"
)

const maxPool = 2000

// A pool holds values that are known to mean something to the target: those it
// returned, those it stored, and the files in its scratch folder.
type pool struct {
	entries        []entry
	files, folders []string
	made           []string // files that a tool was told to create
	extension      string   // that a refusal has asked for
	calls          []any    // the arguments of those that succeeded
}

type entry struct {
	value   any      // a string or a number
	key     []string // the words of its name; none if it came from prose
	context []string // the words around it: its parents' names and the tool's
}

// identifying words name things that have to exist.
const identifying = "id uuid key code number sku slug ref name handle token title username email"

func stems(name string) []string {
	words := safety.Words(name)
	for i, w := range words {
		if stem, ok := strings.CutSuffix(w, "ies"); ok {
			words[i] = stem + "y"
		} else if len(w) > 2 && !strings.HasSuffix(w, "ss") {
			words[i] = strings.TrimSuffix(w, "s")
		}
	}
	return words
}

func head(words []string) []string { return words[max(0, len(words)-1):] }

// learn adds the values in v, which toolName took or gave, and returns the new
// ones that may differ in another run.
func (p *pool) learn(toolName string, v any) []judge.Given {
	var given []judge.Given
	jsonval.Walk(v, 200, func(path jsonval.Path, v any) {
		text, isText := v.(string)
		number, isNumber := v.(json.Number)
		e := entry{value: v, key: stems(path.Name()), context: stems(toolName + " " + path.Field())}
		switch {
		case len(p.entries) >= maxPool, !isText && !isNumber, isText && !borrowable(text) && !safety.InScratch(text):
			return
		case len(e.key) > 0 && p.count(e.key) >= 8, len(e.key) == 0 && p.count(nil) >= 300:
			return
		case slices.ContainsFunc(p.entries, func(o entry) bool { return o.value == v && slices.Equal(o.key, e.key) }):
			return
		}
		known := slices.ContainsFunc(p.entries, func(o entry) bool { return o.value == v })
		p.entries = append(p.entries, e)
		// A small number is as likely a count as an id, and is the same each run anyway.
		varies := isText && len(text) > 3 && (strings.ContainsAny(text, "0123456789") || safety.OneOf(head(e.key), "id token key")) ||
			len(number) > 3 && safety.OneOf(head(e.key), identifying)
		if varies && !known {
			given = append(given, judge.Given{At: append([]string{}, path...), Value: jsonval.Encode(v)})
		}
	})
	return given
}

// remember keeps the arguments of a call that succeeded, since values often work only together.
func (p *pool) remember(args any, writes bool) {
	p.calls = append(p.calls, args)
	jsonval.Walk(args, 1, func(_ jsonval.Path, v any) {
		text, _ := v.(string)
		if name := strings.TrimPrefix(text, proc.Placeholder+"/"); writes && strings.HasPrefix(name, newName) && path.Ext(name) != "" && !slices.Contains(p.made, name) && len(p.made) < 2 {
			p.made = append(p.made, name)
		}
	})
}

// overlays returns args with the values that one earlier call had under the same
// names, for the calls that share the most.
func (p *pool) overlays(args any) (all []any) {
	shared := map[int][]any{}
	for _, call := range p.calls {
		values, overlaid, n := map[string]any{}, args, 0
		jsonval.Walk(call, 1, func(path jsonval.Path, v any) { values[path.Name()] = v })
		jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
			if t := jsonval.Type(v); (t == "string" || t == "number") && jsonval.Type(values[path.Name()]) == t {
				overlaid, n = jsonval.With(overlaid, path, values[path.Name()]), n+1
			}
		})
		shared[n] = append(shared[n], overlaid)
	}
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(shared))) {
		for _, overlaid := range shared[n] {
			if same := func(other any) bool { return jsonval.Equal(other, overlaid) }; len(all) < 4 && !same(args) && !slices.ContainsFunc(all, same) {
				all = append(all, overlaid)
			}
		}
	}
	return all
}

func (p *pool) count(key []string) int {
	n := 0
	for _, e := range p.entries {
		if slices.Equal(e.key, key) {
			n++
		}
	}
	return n
}

// affinity says how well the entry suits the argument name of a tool: 2 or more
// is a good match.
func (e entry) affinity(name, toolName []string) int {
	shares := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(w string) bool {
			return slices.Contains(b, w) && !safety.OneOf([]string{w}, identifying+" "+readVerbs+" "+createVerbs)
		})
	}
	related := 0
	if shares(name, e.context) {
		related = 2
	} else if len(name) == 1 && shares(toolName, e.context) {
		related = 1
	}
	identifies := safety.OneOf(head(name), identifying)
	switch text, _ := e.value.(string); {
	case len(name) == 0:
		return 0
	case slices.Equal(e.key, name):
		return 4 + related
	case slices.Equal(head(e.key), head(name)):
		return 2 + related
	case safety.OneOf(head(e.key), identifying) && (related == 2 || identifies || safety.OneOf(name, "from to source target query")):
		return 1 + related/2
	case len(e.key) == 0 && strings.ContainsAny(text, "0123456789") && (identifies || related == 2):
		return 1 + min(related, 1)
	}
	return 0
}

// suiting returns the pool's values for an argument: the good matches and the
// rest, each with the best first.
func (p *pool) suiting(name, toolName string) (good, rest []any) {
	type ranked struct {
		value    any
		affinity int
	}
	all := make([]ranked, len(p.entries))
	nameStems, toolStems := stems(name), stems(toolName)
	for i, e := range p.entries {
		all[i] = ranked{e.value, e.affinity(nameStems, toolStems)}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.affinity, a.affinity) })
	for _, r := range all {
		if r.affinity >= 2 {
			good = append(good, r.value)
		} else {
			rest = append(rest, r.value)
		}
	}
	return good, rest
}

// listFiles notes what a fresh scratch folder holds.
func (p *pool) listFiles(scratch string) {
	if scratch == "" {
		return
	}
	_ = fs.WalkDir(os.DirFS(scratch), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case len(p.files)+len(p.folders) > 200:
			return fs.SkipAll
		case d.IsDir() && strings.HasPrefix(d.Name(), "."):
			return fs.SkipDir
		case d.IsDir():
			p.folders = append(p.folders, name)
		case d.Type().IsRegular() && !strings.HasPrefix(d.Name(), "."):
			p.files = append(p.files, name)
			p.learn("", map[string]any{"document_name": strings.TrimSuffix(d.Name(), path.Ext(name))})
		}
		return nil
	})
}
