package generate

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/json/schema"
	"github.com/agentkit/agentkit/internal/text/words"
)

// A slot is a place for a value in a tool's arguments.
type slot struct {
	path   jsonval.Path
	schema *schema.Schema
	role   safety.Role
	about  string // the description of the list or union around it
}

// child returns the slot of a property or an item of n, which is one of sl's options.
func (g *Generator) child(sl slot, n *schema.Node, step string) slot {
	c := slot{path: sl.path.Child(step), schema: n.Child(step), role: sl.role, about: n.Description}
	if n.Type != "array" {
		c.role, c.about = g.guard.Role(step, c.schema), ""
	}
	return c
}

type candidateKey struct {
	node  *schema.Node
	field string
	role  safety.Role
	about string
}

const (
	maxCandidates = 16
	maxEnumValues = 300
	// maxKnown bounds the fields whose candidates are kept, since a recursive schema has no last one.
	maxKnown = 5000
)

// candidates lists values that a scalar might accept, the likeliest first. There
// is at least one.
func (g *Generator) candidates(sl slot, n *schema.Node) []any {
	key := candidateKey{n, sl.path.Field(), sl.role, sl.about}
	if known, ok := g.known[key]; ok {
		return known
	}
	var fitting []any
	offered, room := g.offers(sl, n), max(maxCandidates, min(len(n.Enum), maxEnumValues))
	for _, v := range offered {
		if text, ok := v.(string); ok && (n.Type == "integer" || n.Type == "number") && isNumber(text) {
			v = json.Number(text)
		} else if number, ok := v.(json.Number); ok && n.Type == "string" && Identifies(sl.path.Name()) {
			v = number.String()
		}
		if len(fitting) < room && n.Fits(g.resolved(v)) && g.guard.Permits(n, sl.role, v) &&
			!slices.ContainsFunc(fitting, func(w any) bool { return jsonval.Equal(v, w) }) {
			fitting = append(fitting, v)
		}
	}
	if len(fitting) == 0 {
		// Nothing is both valid and safe. Safe matters more; the guard has the last word.
		i := slices.IndexFunc(offered, func(v any) bool { return g.guard.Permits(n, sl.role, v) })
		fitting = []any{offered[max(i, 0)]}
	}
	if len(g.known) >= maxKnown {
		clear(g.known)
	}
	g.known[key] = fitting
	return fitting
}

func isNumber(text string) bool {
	v, err := jsonval.Decode([]byte(text))
	return err == nil && v == json.Number(text)
}

func anys[T any](values []T) []any {
	out := make([]any, len(values))
	for i, v := range values {
		out[i] = v
	}
	return out
}

// offers lists all that might do for a scalar, whether it fits or not.
func (g *Generator) offers(sl slot, n *schema.Node) []any {
	name := sl.path.Name()
	nameWords := words.Split(name)
	own := slices.Concat(g.exampleValues[sl.path.Field()], n.Examples)
	switch {
	case len(n.Enum) > 0:
		return slices.Concat(own, laterFirst(nameWords, n.Enum))
	case n.Type == "null":
		return []any{nil}
	case n.Type == "boolean":
		// A flag that guards the real work has to be set for that work to be tested.
		confirms := words.OneOf(nameWords, "confirm confirmed accept agree")
		return append(own, confirms, !confirms)
	case sl.role == safety.Process:
		return append(own, safety.NoProcess, safety.NoProcess.String())
	case sl.role == safety.Path:
		return slices.Concat(g.exampleValues[sl.path.Field()], anys(g.paths(sl, n)))
	}
	line, inCalls := describedIn(g.Description, name)
	about := n.Description + " " + sl.about + " " + line
	told := anys(slices.DeleteFunc(append(inCalls, mentioned(about)...), func(v string) bool { return !borrowable(v) }))
	good, rest := g.pool.suiting(newWish(g.Tool, name, about, slices.Concat(own, told)))
	good = laterFirst(nameWords, good)
	var invented []any
	if n.Type == "integer" || n.Type == "number" {
		invented = numbers(nameWords, n)
		if !Identifies(name) { // such as a version, which must be the one that a read returned
			invented, good, rest = append(invented, good[:min(len(good), 3)]...), nil, nil
		}
	} else {
		invented = anys(texts(nameWords, about, n))
	}
	if sl.role == safety.Address {
		told = append(g.internalAddresses(), told...)
	}
	// What a tool creates should be new, but what it refers to must exist.
	refers := Identifies(name) && (len(nameWords) > 1 || name == "id")
	if g.Intent == Creates && !refers {
		isEndOfLink := words.OneOf(nameWords, "from to source target parent") && slices.Contains(anys(plainWords), invented[0])
		if isEndOfLink {
			told = slices.Concat(told, good, laterFirst(nameWords, g.pool.names()))
		}
		return slices.Concat(g.hints[sl.path.Field()], own, told, invented[:1], good, invented, rest)
	}
	few := min(len(good), 4)
	if Identifies(name) { // a schema's example need not exist
		own = slices.Concat(g.exampleValues[sl.path.Field()], good[:min(few, 1)], n.Examples)
	}
	return slices.Concat(g.hints[sl.path.Field()], own, good[:few], told, invented[:1], rest[:min(len(rest), 3)], invented, good, rest)
}

// internalAddresses names known things with the tool's own URL schemes, as in memory://notes/walnut.
func (g *Generator) internalAddresses() (addresses []any) {
	known := g.pool.names()
	for _, scheme := range g.guard.Schemes() {
		for _, name := range append(slices.Clip(known[:min(len(known), 3)]), safety.Word) {
			addresses = append(addresses, fmt.Sprint(scheme, "://", name))
		}
	}
	return addresses
}

// laterFirst starts with the second value if the name is the second of a pair.
func laterFirst[T any](name []string, values []T) []T {
	if len(values) < 2 || !words.OneOf(name, second) {
		return values
	}
	return slices.Concat(values[1:2], values[:1], values[2:])
}

func texts(name []string, about string, n *schema.Node) []string {
	values := byFormat[strings.NewReplacer("idn-", "", "iri", "uri", "url", "uri", "uuid4", "uuid", "base64", "byte").Replace(n.Format)]
	aboutWords := words.Split(strings.NewReplacer("YYYY-MM-DDT", "datetime ", "YYYY-MM-DD HH", "datetime ", "YYYY", "date", "HH:MM", "time").Replace(about))
	for _, from := range [][]string{words.Last(name), name, slices.DeleteFunc(aboutWords, func(w string) bool { return len(w) < 3 })} {
		for _, row := range byName {
			if len(values) == 0 && words.OneOf(from, row.names) {
				if values = row.values; !words.OneOf(name, row.names) && !words.OneOf(from, "date datetime json sql iso url email base64 timezone") {
					values = append([]string{safety.Word}, values...) // a description only hints
				}
			}
		}
	}
	values = slices.Concat(laterFirst(name, values), laterFirst(name, plainWords), []string{"example.invalid"})
	if n.Pattern != "" {
		rng := seeded(len(name))
		for range 4 {
			if v, ok := n.Matching(rng); ok {
				values = append(values, v)
			}
		}
	}
	for _, v := range values[:2] {
		values = append(values, sized(v, min(max(len(v), n.MinLength), n.MaxLength, massiveText)))
	}
	return values
}

// sized repeats or cuts ASCII text to a length.
func sized(text string, length int) string {
	return strings.Repeat(text, length/len(text)+1)[:length]
}

func numbers(name []string, n *schema.Node) []any {
	var values []json.Number
	for _, row := range byNumberName {
		if words.OneOf(name, row.names) {
			values = append(values, row.values...)
		}
	}
	values = append(values, laterFirst(name, []json.Number{"1", "2", "10", "100"})...)
	if n.Type == "number" {
		values = append(values, "0.5", "0.01")
	}
	unit := max(n.MultipleOf, 0)
	if unit == 0 {
		unit = 1
	}
	low, high := math.Ceil(n.Min/unit)*unit, math.Floor(n.Max/unit)*unit
	return anys(append(values, finite(unit, low, low+unit, (n.Min+n.Max)/2, high, high-unit, 0)...))
}

func finite(values ...float64) []json.Number {
	var out []json.Number
	for _, f := range values {
		if math.Abs(f) < 1e18 {
			out = append(out, json.Number(strconv.FormatFloat(math.Round(f*1e9)/1e9+0, 'f', -1, 64)))
			if f == math.Trunc(f) {
				out[len(out)-1] = json.Number(strconv.FormatInt(int64(f), 10))
			}
		}
	}
	return out
}
