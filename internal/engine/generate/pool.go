package generate

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/redact"
	"github.com/agentkit/agentkit/internal/text/words"
	"github.com/agentkit/agentkit/tool"
)

// The most values that are kept of one tool, and of one field of a tool.
const (
	maxPerTool  = 300
	maxPerField = 8
)

// A Pool holds values that are known to mean something to the target: those it
// returned, those it stored, and the files in its scratch folder. The zero Pool is
// empty. It is safe for concurrent use once nothing is added.
type Pool struct {
	entries []entry
	counts  map[[2]string]int // by tool and field; the empty field counts the tool's all
	seen    map[entryKey]bool

	files, folders []string
	made           []string // files that a tool was told to create
	extension      string   // that a refusal has asked for
	records        []record // from the state that the target holds
	calls          []any    // the arguments of those that succeeded
}

type entry struct {
	value   any // a string or a number
	origin  Origin
	key     []string // the words of its name, or the word before it in prose
	context []string // the words around it: its parents' names and the tool's
	shape   string
	isLoose bool // a word of prose that may be no value at all
}

type entryKey struct {
	tool, field string
	value       any
}

// An Origin is where a value of the pool came from.
type Origin struct {
	Tool string
	At   jsonval.Path // in the tool's result; nil if the value was an argument or a key
}

// identifying words name things that have to exist.
const identifying = "id uuid key code number sku slug ref name handle token title username email identifier permalink isbn"

// Identifies reports whether an argument's name says that it stands for a thing.
func Identifies(name string) bool { return words.OneOf(words.Last(words.Stems(name)), identifying) }

// Size grows whenever the pool learns something.
func (p *Pool) Size() int { return len(p.entries) + len(p.made) + len(p.extension) }

// madeUp matches the garbage that a check looks for. To send it back would excuse it.
var madeUp = lazy.Regexp(`\b(?:undefined|NaN|None)\b|\[object Object\]`)

func (p *Pool) add(t tool.Tool, field string, e entry) bool {
	text, isText := e.value.(string)
	_, isNumber := e.value.(json.Number)
	canBeSent := borrowable(text) || safety.InScratch(text) || redact.IsPlaceholder(text)
	if !isNumber && (!isText || !canBeSent) {
		return false
	}
	if madeUp().MatchString(text) {
		return false
	}
	if p.seen == nil {
		p.seen, p.counts = map[entryKey]bool{}, map[[2]string]int{}
	}
	key, ofField, ofTool := entryKey{t.Name, field, e.value}, [2]string{t.Name, "." + field}, [2]string{t.Name}
	if p.seen[key] || p.counts[ofField] >= maxPerField || p.counts[ofTool] >= maxPerTool {
		return false
	}
	p.seen[key] = true
	p.counts[ofField]++
	p.counts[ofTool]++
	e.origin.Tool, e.shape = t.Name, shapeOf(text)
	e.context = append(e.context, subjectOf(t)...)
	p.entries = append(p.entries, e)
	return true
}

// subjectOf returns the words that say what a tool deals with.
func subjectOf(t tool.Tool) []string {
	opening := words.Stems(t.Description[:min(len(t.Description), 60)])
	all := append(words.Stems(t.Name), opening[:min(len(opening), 5)]...)
	return slices.DeleteFunc(all, func(w string) bool { return len(w) < 3 || words.OneOf([]string{w}, "the all for and with from one") })
}

// LearnArguments keeps the values of a call that succeeded. Values often work only
// together, so it keeps the call too.
func (p *Pool) LearnArguments(t tool.Tool, args any, mayWrite bool) {
	p.calls = append(p.calls, args)
	if !mayWrite {
		return
	}
	jsonval.Walk(args, 8, func(at jsonval.Path, v any) {
		p.add(t, "(sent) "+at.Field(), entry{value: v, key: words.Stems(at.Name()), context: words.Stems(at.Field())})
		text, _ := v.(string)
		name := strings.TrimPrefix(text, proc.Placeholder+"/")
		isNewFile := strings.HasPrefix(name, newName) && path.Ext(name) != ""
		if isNewFile && len(p.made) < 2 && !slices.Contains(p.made, name) {
			p.made = append(p.made, name)
		}
	})
}

// LearnResult keeps the values in a result, and returns the paths of the new ones
// that may differ in another run. The result of prose is the list of its words.
func (p *Pool) LearnResult(t tool.Tool, result any, isProse bool) (varying []jsonval.Path) {
	jsonval.Walk(result, 200, func(at jsonval.Path, v any) {
		if object, ok := v.(map[string]any); ok && isTable(object) {
			for _, key := range jsonval.Keys(object) {
				p.add(t, at.Field()+" (key)", entry{value: key, key: append(words.Stems(at.Name()), "id"), context: words.Stems(at.Field())})
			}
		}
		e := entry{value: v, origin: Origin{At: append(jsonval.Path{}, at...)}, key: words.Stems(at.Name()), context: words.Stems(at.Field())}
		field := at.Field()
		list, _ := result.([]any)
		switch {
		case isProse && len(list) > 1 && len(at) == 1:
			e.key, e.context = proseLabel(list, at)
			field, e.isLoose = strings.Join(e.key, " "), !words.OneOf(e.key, identifying)
		case len(e.key) == 0: // a bare value, or a list of them, is what the tool's name says
			e.key = words.Last(words.Stems(t.Name))
		}
		if p.add(t, field, e) && e.mayVary() {
			varying = append(varying, e.origin.At)
		}
		p.learnEncoded(t, at, v)
	})
	return varying
}

// learnEncoded keeps the values in a string that holds JSON, as a wrapper's "output"
// often does. No path leads to them, so they are sent as they were seen.
func (p *Pool) learnEncoded(t tool.Tool, outer jsonval.Path, v any) {
	text, _ := v.(string)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return
	}
	decoded, err := jsonval.Decode([]byte(text))
	if err != nil {
		return
	}
	jsonval.Walk(decoded, 200, func(inner jsonval.Path, v any) {
		at := slices.Concat(outer, inner)
		p.add(t, at.Field(), entry{value: v, key: words.Stems(at.Name()), context: words.Stems(at.Field())})
	})
}

var quotedText = lazy.Regexp(`(?:^|[\s(\[{,:])(?:'([^'\n]{1,80})'|"([^"\n]{1,80})")|(?m)^\s*(?:[-*•]|\d+\.) +([^\n:]{1,60})$`)

// LearnProse keeps the quoted names and the list items of a text, which may have spaces.
func (p *Pool) LearnProse(t tool.Tool, text string) {
	for _, m := range quotedText().FindAllStringSubmatch(text[:min(len(text), 4000)], 40) {
		if name := strings.TrimSpace(m[1] + m[2] + m[3]); strings.Contains(name, " ") {
			p.add(t, "(quoted)", entry{value: name, key: []string{"name"}})
		}
	}
}

// proseLabel returns the words before a word of prose, which mostly say what it is.
func proseLabel(list []any, at jsonval.Path) (key, context []string) {
	i, _ := json.Number(at[0]).Int64()
	for _, w := range list[max(0, i-4):i] {
		key = words.Stems(w.(string))
		context = append(context, key...)
	}
	return key, context
}

// isTable reports whether an object's keys are data, such as names or ids, and not fields.
func isTable(object map[string]any) bool {
	kind := ""
	for _, member := range object {
		if kind != "" && jsonval.Type(member) != kind {
			return false
		}
		kind = jsonval.Type(member)
	}
	return kind == "object" || len(object) > 1 && kind != "string"
}

func (e entry) mayVary() bool {
	text, isText := e.value.(string)
	if redact.IsPlaceholder(text) { // only the call that gave it can fill it in
		return true
	}
	if isText && strings.ContainsAny(text, "0123456789") {
		return !strings.Contains(text, " ")
	}
	return words.OneOf(words.Last(e.key), "id token key number uuid handle")
}

// shapeOf returns a text with 9 for each run of digits, or "" if it has none:
// '#K0000000' and '#K1000003' have one shape.
func shapeOf(text string) string {
	parts := strings.FieldsFunc("^"+text+"$", unicode.IsDigit)
	if len(parts) < 2 || len(parts) == 2 && parts[0]+parts[1] == "^$" {
		return ""
	}
	return strings.Join(parts, "9")
}

// overlays returns args with the values that one earlier call had under the same
// names, for the calls that share the most.
func (p *Pool) overlays(args any) (all []any) {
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
			same := func(other any) bool { return jsonval.Equal(other, overlaid) }
			if len(all) < 4 && !same(args) && !slices.ContainsFunc(all, same) {
				all = append(all, overlaid)
			}
		}
	}
	return all
}

// A wish is what is known of the value that an argument wants.
type wish struct {
	name   []string // the argument's
	kind   []string // the name without words such as "id": what it stands for
	about  []string // the words of its description and of its tool's name
	shapes []string // of its examples
}

func newWish(t tool.Tool, name, description string, examples []any) wish {
	w := wish{name: words.Stems(name)}
	w.about = append(subjectOf(t), words.Stems(description[:min(len(description), 60)])...)
	w.kind = slices.DeleteFunc(slices.Clone(w.name), isGeneric)
	for _, example := range examples {
		if text, _ := example.(string); shapeOf(text) != "" {
			w.shapes = append(w.shapes, shapeOf(text))
		}
	}
	return w
}

func isGeneric(word string) bool {
	return len(word) < 3 || words.OneOf([]string{word}, identifying+" from the "+readVerbs+" "+createVerbs)
}

// goodMatch is the least affinity of a value that is likely to suit.
const goodMatch = 4

// affinity says how well an entry suits the wish.
func (w wish) affinity(e entry) int {
	shares := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) && !isGeneric(word) })
	}
	related := 0
	if shares(w.kind, e.context) {
		related = 4
	} else if len(w.kind) == 0 && shares(w.about, e.context) {
		related = 2
	}
	wantsThing := words.OneOf(words.Last(w.name), identifying)
	isThing := words.OneOf(words.Last(e.key), identifying)
	text, _ := e.value.(string)
	switch {
	case len(w.name) == 0:
		return 0
	case slices.Contains(w.shapes, e.shape):
		return 14
	case e.isLoose && strings.ContainsAny(text, "0123456789") && (wantsThing || related == 4):
		return 2 + min(related, 2) + 2*btoi(shares(w.kind, e.key))
	case e.isLoose:
		return btoi(shares(w.kind, e.key))
	case slices.Equal(e.key, w.name):
		return 8 + related
	case wantsThing && len(w.kind) > 0 && slices.Equal(words.Last(e.key), words.Last(w.kind)): // "orders" for order_id
		return 7
	case slices.Equal(words.Last(e.key), words.Last(w.name)):
		return 4 + related
	case isThing && (related == 4 || wantsThing || words.OneOf(w.name, "from to source target query")):
		return 2 + related/2
	}
	return btoi(isThing)
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// suiting returns the pool's values for a wish: the good matches and the rest, each
// with the best first.
func (p *Pool) suiting(w wish) (good, rest []any) {
	type ranked struct {
		value    any
		affinity int
	}
	all := make([]ranked, len(p.entries))
	for i, e := range p.entries {
		all[i] = ranked{e.value, w.affinity(e)}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.affinity, a.affinity) })
	listed := map[any]bool{}
	for _, r := range all {
		switch {
		case listed[r.value] || len(listed) > 60:
		case r.affinity >= goodMatch:
			good = append(good, r.value)
		default:
			rest = append(rest, r.value)
		}
		if len(listed) <= 60 {
			listed[r.value] = true
		}
	}
	return good, rest
}

// names returns a few values that name a thing.
func (p *Pool) names() (all []any) {
	for _, e := range p.entries {
		if !e.isLoose && words.OneOf(words.Last(e.key), "id name") && e.origin.Tool != "" && len(all) < 3 && !slices.Contains(all, e.value) {
			all = append(all, e.value)
		}
	}
	return all
}

// Origins lists the results that may have given the value of an argument, the
// likeliest first.
func (p *Pool) Origins(t tool.Tool, name string, value any) (origins []Origin) {
	w := newWish(t, name, "", nil)
	text := func(v any) string { return strings.Trim(string(jsonval.Encode(v)), `"`) }
	wanted := text(value)
	matching := slices.DeleteFunc(slices.Clone(p.entries), func(e entry) bool {
		return e.origin.At == nil || !e.mayVary() || text(e.value) != wanted || w.affinity(e) < 2
	})
	slices.SortStableFunc(matching, func(a, b entry) int { return cmp.Compare(w.affinity(b), w.affinity(a)) })
	for _, e := range matching {
		origins = append(origins, e.origin)
	}
	return origins
}

// Listed returns the other values that the tool named lister gave in the same field as
// the one at path in the working call.
func (g *Generator) Listed(path jsonval.Path, lister string) (others []any) {
	v, _ := jsonval.Get(g.Working, path)
	given := func(e entry) bool { return e.origin.Tool == lister && e.origin.At != nil && !e.isLoose }
	i := slices.IndexFunc(g.pool.entries, func(e entry) bool { return given(e) && e.value == v })
	if i < 0 {
		return nil
	}
	for _, e := range g.pool.entries {
		if given(e) && e.value != v && slices.Equal(e.key, g.pool.entries[i].key) && e.origin.At.Field() == g.pool.entries[i].origin.At.Field() {
			others = append(others, e.value)
		}
	}
	return others
}

// ListFiles notes what a fresh scratch folder holds.
func (p *Pool) ListFiles(scratch string) {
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
			p.add(tool.Tool{}, "", entry{value: strings.TrimSuffix(d.Name(), path.Ext(name)), key: []string{"document", "name"}})
		}
		return nil
	})
}
