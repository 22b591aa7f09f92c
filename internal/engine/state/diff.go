package state

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/internal/text/redact"
)

// A Place is a field of a tool's answers or of a file, wherever in them it stands.
type Place struct{ View, Field string }

// order stands in a place for the order of a view's values.
const order = "(order)"

// A Change is one value that differs between two states.
type Change struct {
	Was, Is *Value // nil if that state has nothing there
}

func (c Change) value() *Value { return cmp.Or(c.Is, c.Was) }

// View returns the view that has the change.
func (c Change) View() *View { return c.value().View }

// Place returns the field that has the change.
func (c Change) Place() Place { return Place{c.View().place(), c.value().name} }

func (v *View) place() string {
	if v.Kind == Read {
		return v.Name
	}
	return v.key()
}

// Changes lists what differs between two looks at one instance. A read that asked
// for something else the second time shows no change.
func Changes(before, after State, noise Noise) []Change {
	asked := func(other State) func(*View) bool {
		return func(v *View) bool { return v.Kind != Read || other.Counterpart(v) != nil }
	}
	return Differences(before.Where(asked(after)), after.Where(asked(before)), noise)
}

// Differences lists what differs between the states of two runs, apart from order.
// What reads show comes before what only files show.
func Differences(was, is State, noise Noise) []Change {
	was, is = withUnchanged(was, is), withUnchanged(is, was)
	gone, came := cancel(changedValues(was, is), changedValues(is, was))
	var changes []Change
	for _, samePath := range []bool{true, false} {
		waiting := map[[3]string][]*Value{}
		key := func(v *Value) [3]string {
			if samePath {
				return [3]string{v.View.key(), v.name, v.Path.String()}
			}
			return [3]string{v.View.key(), v.name}
		}
		for _, v := range gone {
			waiting[key(v)] = append(waiting[key(v)], v)
		}
		paired := map[*Value]bool{}
		for _, v := range came {
			if olds := waiting[key(v)]; len(olds) > 0 {
				changes = append(changes, Change{olds[0], v})
				waiting[key(v)], paired[olds[0]], paired[v] = olds[1:], true, true
			}
		}
		isPaired := func(v *Value) bool { return paired[v] }
		gone, came = slices.DeleteFunc(gone, isPaired), slices.DeleteFunc(came, isPaired)
	}
	for _, v := range gone {
		changes = append(changes, Change{Was: v})
	}
	for _, v := range came {
		changes = append(changes, Change{Is: v})
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return noise.covers(c.Place()) })
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.rank(), b.rank()) })
	return changes
}

// rank puts first the changes that say most to a reader.
func (c Change) rank() int {
	rank := 0
	if c.View().Kind != Read {
		rank += 2
	}
	if c.value().comparable == generated || c.View().Failed && c.Is == nil {
		rank++
	}
	return rank
}

// changedValues lists the values of the views of s that other does not have as they are.
func changedValues(s, other State) (values []*Value) {
	type content struct {
		key, text string
		failed    bool
	}
	same, blind := map[content]bool{}, map[string]bool{}
	for _, v := range other {
		same[content{v.key(), v.Text, v.Failed}] = true
		blind[v.key()] = v.Unavailable
	}
	for _, v := range s {
		if v.Unavailable || blind[v.key()] || same[content{v.key(), v.Text, v.Failed}] {
			continue
		}
		for i := range v.Values() {
			values = append(values, &v.values[i])
		}
	}
	return values
}

// cancel takes out the values that both sides have: first those at the same path,
// then those that have only moved.
func cancel(was, is []*Value) (gone, came []*Value) {
	type key struct{ view, name, value, path string }
	for _, samePath := range []bool{true, false} {
		var last *View
		var lastKey string
		keyOf := func(v *Value) key {
			if v.View != last {
				last, lastKey = v.View, v.View.key()
			}
			if samePath {
				return key{lastKey, v.name, v.comparable, v.Path.String()}
			}
			return key{view: lastKey, name: v.name, value: v.comparable}
		}
		without := func(values, others []*Value) (left []*Value) {
			counts := make(map[key]int, len(others))
			for _, v := range others {
				counts[keyOf(v)]++
			}
			for _, v := range values {
				k := keyOf(v)
				if counts[k] == 0 {
					left = append(left, v)
				} else {
					counts[k]--
				}
			}
			return left
		}
		was, is = without(was, is), without(is, was)
	}
	return was, is
}

// Reordered returns the first place at which two views have their values in another
// order. They must have no other differences.
func Reordered(was, is *View, noise Noise) (Change, bool) {
	steady := func(v *View) []Value {
		return slices.DeleteFunc(slices.Clone(v.Values()), func(x Value) bool { return noise.covers(Place{v.place(), x.name}) })
	}
	if was.Text == is.Text || noise.covers(Place{is.place(), order}) {
		return Change{}, false
	}
	old, now := steady(was), steady(is)
	for i := range min(len(old), len(now)) {
		if old[i].comparable != now[i].comparable {
			return Change{&old[i], &now[i]}, true
		}
	}
	return Change{}, false
}

// Describe writes the first of the changes as a path with two values. Where a whole
// record came or went, it shows the record.
func Describe(changes []Change) string {
	c := changes[0]
	if c.Was != nil && c.Is != nil {
		return Expected(c.Is.Where(), c.Was.show(), c.Is.show())
	}
	v := c.value()
	where, shown := v.Where(), v.show()
	if len(v.Path) > 0 {
		parent := v.Path[:len(v.Path)-1]
		record, _ := jsonval.Get(v.View.Data(), parent)
		if fields, ok := record.(map[string]any); ok && cameOrWentWhole(changes, c, len(fields)) {
			where, shown = v.View.Where(parent), Show(record)
		}
	}
	if c.Was == nil {
		return Expected(where, "nothing", shown)
	}
	return Expected(where, shown, "nothing")
}

func cameOrWentWhole(changes []Change, first Change, fields int) bool {
	parent := func(c Change) string { p := c.value().Path; return p[:max(0, len(p)-1)].String() }
	alike := 0
	for _, c := range changes {
		oneSided := (c.Was == nil) == (first.Was == nil) && (c.Is == nil) == (first.Is == nil)
		if oneSided && c.View() == first.View() && parent(c) == parent(first) {
			alike++
		}
	}
	return 2*alike > fields
}

// Expected writes a difference for a person.
func Expected(where, want, got string) string {
	return fmt.Sprintf("%s: expected %s, got %s", where, want, got)
}

// Show writes a value for a person, without what looks like a secret.
func Show(data any) string {
	var shapes *redact.Redactor
	return inert.Cut(jsonval.Brief(shapes.Value(redact.ByName(data))), 160)
}

func (v *Value) show() string {
	switch {
	case v.View.Failed:
		return "the error " + Show(inert.Cut(inert.Squeeze(v.View.Text), 79))
	case v.name == existing:
		return v.comparable
	case len(v.Path) > 0:
		// The record that has the value tells whether it is a secret.
		record, _ := jsonval.Get(v.View.Data(), v.Path[:len(v.Path)-1])
		if redact.SecretMember(record, v.Path[len(v.Path)-1]) {
			return "[redacted]"
		}
	}
	return Show(v.Data)
}

// Lost lists the texts of before that one run keeps somewhere and another has nowhere.
func Lost(before, kept, dropped State, noise Noise) (lost []Change) {
	texts := func(s State) map[string]bool {
		all := map[string]bool{}
		for _, v := range s {
			for _, value := range v.Values() {
				all[value.comparable] = true
			}
		}
		return all
	}
	stays, left := texts(kept), texts(dropped)
	for _, c := range Changes(before, dropped, noise) {
		isText := c.Was != nil && c.Was.name != existing && jsonval.Type(c.Was.Data) == "string"
		if isText && stays[c.Was.comparable] && !left[c.Was.comparable] {
			lost = append(lost, c)
		}
	}
	return lost
}

// Delta returns by how much a change moves a number. ok is false for other changes.
func (c Change) Delta() (delta float64, ok bool) {
	if c.Was == nil || c.Is == nil {
		return 0, false
	}
	was, wasNumber := parseNumber(c.Was.comparable)
	is, isNumber := parseNumber(c.Is.comparable)
	return is - was, wasNumber && isNumber
}
