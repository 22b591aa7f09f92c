package generate

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/json/jsonval"
)

var (
	markerStarts = strings.Fields("amber azure brass cedar coral dusky ebony faded fern flint frost hazel ivory jade lemon lilac maple misty " +
		"ochre olive pearl plum reed ruby rusty sable sandy slate snowy tawny teal umber")
	markerEnds = strings.Fields("badger crane dove eagle falcon finch gecko goose hare heron ibis koala lark lynx marten mole moth newt " +
		"otter owl panda quail raven robin seal stork swan tiger trout viper wren yak")
)

// Marker returns the nth of 1,024 words that no target has by itself, so that one can
// be found again wherever it was stored.
func Marker(n int) string {
	return markerStarts[n%len(markerStarts)] + markerEnds[(n+n/len(markerStarts))%len(markerEnds)]
}

// HasMarker reports whether a text holds a marker.
func HasMarker(text string) bool {
	return slices.ContainsFunc(markerStarts, func(start string) bool {
		_, rest, found := strings.Cut(text, start)
		return found && slices.ContainsFunc(markerEnds, func(end string) bool { return strings.HasPrefix(rest, end) })
	})
}

// Mark puts a marker into the text at path. ok is false if the schema leaves no room.
// The marker follows the usual word, which searches and edits look for.
func (g *Generator) Mark(args any, path jsonval.Path, marker string) (marked any, ok bool) {
	v, _ := jsonval.Get(args, path)
	text, isText := v.(string)
	if !isText {
		return args, false
	}
	options := []string{safety.Word + " " + marker, text + "-" + marker, marker}
	if Identifies(path.Name()) {
		options = options[1:]
	}
	for _, option := range options {
		if g.Node(args, path).Fits(option) {
			return jsonval.With(args, path, option), true
		}
	}
	return args, false
}

// Full returns the working arguments with every optional field.
func (g *Generator) Full() any {
	b := g.builder()
	b.optional = func(string) bool { return true }
	args := b.value(g.root())
	jsonval.Walk(g.Working, 1, func(path jsonval.Path, v any) {
		if _, has := jsonval.Get(args, path); jsonval.IsScalar(v) && (has || len(path) == 1) {
			args = jsonval.With(args, path, v)
		}
	})
	return args
}

// Including returns the working arguments with the top-level field that path lies in.
func (g *Generator) Including(path jsonval.Path) any {
	if _, has := jsonval.Get(g.Working, path); has {
		return g.Working
	}
	member, _ := jsonval.Get(g.Full(), path[:1])
	return jsonval.With(g.Working, path[:1], member)
}

// Scalars lists the places of the strings, numbers and booleans in args, and only the
// first item of each list.
func Scalars(args any) (paths []jsonval.Path) {
	jsonval.Walk(args, 1, func(path jsonval.Path, v any) {
		if len(path) > 0 && jsonval.IsScalar(v) {
			paths = append(paths, path)
		}
	})
	return paths
}

// Texts lists the places in args that take free text.
func (g *Generator) Texts(args any) []jsonval.Path {
	return slices.DeleteFunc(Scalars(args), func(path jsonval.Path) bool {
		v, _ := jsonval.Get(args, path)
		n := g.Node(args, path)
		isFree := len(n.Enum) == 0 && n.Format == "" && g.Role(args, path) == safety.Plain
		return jsonval.Type(v) != "string" || !isFree
	})
}

// Names lists the places in the working arguments that may name a new thing.
func (g *Generator) Names() []jsonval.Path {
	return slices.DeleteFunc(Scalars(g.Working), func(path jsonval.Path) bool {
		v, _ := jsonval.Get(g.Working, path)
		text, isText := v.(string)
		isName := isText && Identifies(path.Name()) && !strings.Contains(text, "${") && len(g.Node(g.Working, path).Enum) == 0
		return !isName && !strings.Contains(text, newName)
	})
}

// Freshen gives the keys that still have their working value one of their own, so
// that the call is not turned away as a duplicate.
func (g *Generator) Freshen(args any, keys []jsonval.Path, serial int) any {
	number := strconv.Itoa(serial)
	for _, path := range keys {
		now, _ := jsonval.Get(args, path)
		was, _ := jsonval.Get(g.Working, path)
		text, isText := now.(string)
		if !isText || now != was {
			continue
		}
		n := g.Node(args, path)
		fresh, keepsForm := text+number, n.Format == ""
		if before, after, found := strings.Cut(text, newName); found {
			fresh, keepsForm = before+newName+number+after, true
		} else if before, after, found := strings.Cut(text, "@"); found {
			fresh, keepsForm = before+number+"@"+after, true
		} else if later, isDate := daysLater(text, serial); isDate {
			fresh, keepsForm = later, true
		}
		if !keepsForm || !n.Fits(g.resolved(fresh)) {
			var matches bool
			if fresh, matches = n.Matching(seeded(serial)); !matches || n.Pattern == "" {
				continue
			}
		}
		args = jsonval.With(args, path, fresh)
	}
	return args
}

// daysLater moves a text that starts with a date.
func daysLater(text string, days int) (later string, isDate bool) {
	end := min(len(text), len(time.DateOnly))
	date, err := time.Parse(time.DateOnly, text[:end])
	return date.AddDate(0, 0, days).Format(time.DateOnly) + text[end:], err == nil
}

// Dates lists the places in the working arguments that hold a date.
func (g *Generator) Dates() []jsonval.Path {
	return slices.DeleteFunc(Scalars(g.Working), func(path jsonval.Path) bool {
		v, _ := jsonval.Get(g.Working, path)
		text, _ := v.(string)
		_, isDate := daysLater(text, 0)
		return !isDate
	})
}

// Other returns args with another usual value at path. ok is false if there is none.
func (g *Generator) Other(args any, path jsonval.Path) (changed any, ok bool) {
	now, _ := jsonval.Get(args, path)
	for _, v := range g.candidatesAt(args, path) {
		if !jsonval.Equal(v, now) {
			return jsonval.With(args, path, v), true
		}
	}
	return args, false
}

// Impossible returns args with an id, a name or a file that cannot exist in place of
// the first required one. ok is false if they have none.
func (g *Generator) Impossible(args any) (changed any, ok bool) {
	for _, path := range Scalars(args) {
		v, _ := jsonval.Get(args, path)
		n := g.Node(args, path)
		var missing any
		switch isText := jsonval.Type(v) == "string"; {
		case !g.input.For(args).Requires(path[0]) || len(n.Enum) > 0:
			continue
		case isText && g.Role(args, path) == safety.Path:
			missing = g.place("agentkit-missing/quince" + pathExt(v))
		case !Identifies(path.Name()):
			continue
		case isText:
			missing = "quince404404"
		default:
			missing = jsonval.Int(404404)
		}
		if n.Fits(g.resolved(missing)) {
			return jsonval.With(args, path, missing), true
		}
	}
	return args, false
}

// Likeliest returns the values of an enum at path, or else the few that are likeliest to
// suit. For an id, those are different things that exist.
func (g *Generator) Likeliest(args any, path jsonval.Path) []any {
	const few = 4
	values := g.candidatesAt(args, path)
	if len(g.Node(args, path).Enum) > 0 {
		return values
	}
	return values[:min(len(values), few)]
}

// Choose returns args with one of the likeliest values at path.
func (g *Generator) Choose(args any, path jsonval.Path, rng *rand.Rand) any {
	values := g.Likeliest(args, path)
	return jsonval.With(args, path, values[rng.IntN(len(values))])
}

func (g *Generator) candidatesAt(args any, path jsonval.Path) []any {
	sl := g.slotAt(args, path)
	now, _ := jsonval.Get(args, path)
	return g.candidates(sl, sl.schema.For(now))
}
