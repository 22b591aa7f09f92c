// Package state holds what can be seen of a target from outside: its files, and the
// answers of its reading tools. It compares them as values at paths, and leaves out
// what varies by itself.
package state

import (
	"slices"
	"strings"
)

// A Kind says where a view comes from.
type Kind int

// The kinds of view.
const (
	Read   Kind = iota // the answer of a tool
	File               // a text file
	Binary             // a file whose bytes may change while its meaning does not, as a database's do
	Folder
)

// A View is one file, or the answer to one read. One goroutine uses it at a time.
type View struct {
	Name string // the tool, or a path: in the scratch folder, or else after ./ or ~/
	Kind Kind
	Text string

	// Planned is the arguments of a read as its case has them, and Asked is what
	// was sent. They differ where a binding has put in a new id.
	Planned, Asked string
	Failed         bool // the read was refused or crashed
	Crashed        bool
	Unavailable    bool // the read failed for its surroundings, so it shows nothing

	// InMemory says that the view is of an object, and of no real file.
	InMemory bool
	first    *View // what a changed record was at the start

	data   any
	values []Value
	parsed bool
}

// Label names the view for a person.
func (v *View) Label() string {
	if v.Kind == Read || v.InMemory {
		return v.Name
	}
	return "the file " + v.Name
}

// key is equal for the views that show the same thing at different times.
func (v *View) key() string {
	if v.Kind == Read {
		return v.Name + " " + v.Planned
	}
	return "/" + maskGenerated(v.Name)
}

// A State is all the views at one moment: the files, then the reads in their order.
type State []*View

// Where returns the views for which keep is true.
func (s State) Where(keep func(*View) bool) State {
	return slices.DeleteFunc(slices.Clone(s), func(v *View) bool { return !keep(v) })
}

// Reads returns the views that tools gave.
func (s State) Reads() State { return s.Where(func(v *View) bool { return v.Kind == Read }) }

// Files returns the views of files and folders.
func (s State) Files() State { return s.Where(func(v *View) bool { return v.Kind != Read }) }

// Counterpart returns the view of s that shows the same file, or the same read with
// the same arguments, as v. It returns nil if there is none.
func (s State) Counterpart(v *View) *View {
	for _, other := range s {
		if other.Name == v.Name && other.Kind == v.Kind && other.Asked == v.Asked {
			return other
		}
	}
	return nil
}

// Mentions reports whether any view has the text, exactly.
func (s State) Mentions(text string) bool {
	return slices.ContainsFunc(s, func(v *View) bool { return strings.Contains(v.Text, text) })
}
