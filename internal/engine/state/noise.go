package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/words"
)

// Noise is the places that vary by themselves. It is never changed in place.
type Noise map[Place]bool

// A file that comes and goes by itself is noise as a whole.
func (n Noise) covers(p Place) bool {
	return n[p] || strings.HasPrefix(p.View, "/") && n[Place{p.View, existing}]
}

// With returns the noise of both.
func (n Noise) With(other Noise) Noise {
	if len(other) == 0 {
		return n
	}
	both := maps.Clone(other)
	maps.Copy(both, n)
	return both
}

// Learn returns the places that differ between states that should be equal: looks
// with no call in between, or the ends of two runs of the same calls.
func Learn(repeats ...State) Noise {
	noise := Noise{}
	for i := 1; i < len(repeats); i++ {
		first, other := withoutFailures(repeats[0], repeats[i]), withoutFailures(repeats[i], repeats[0])
		for _, c := range Differences(first, other, nil) {
			noise[c.Place()] = true
		}
		for _, v := range other.Reads() {
			k := slices.IndexFunc(first, func(o *View) bool { return o.key() == v.key() })
			if k < 0 {
				continue
			}
			if _, moved := Reordered(first[k], v, noise); moved {
				noise[Place{v.place(), order}] = true
			}
		}
	}
	return noise
}

// withoutFailures drops the reads that failed in either state. An error now and then
// says nothing about which fields vary.
func withoutFailures(s, other State) State {
	return s.Where(func(v *View) bool {
		return !v.Failed && !slices.ContainsFunc(other, func(o *View) bool { return o.Failed && o.key() == v.key() })
	})
}

const (
	temporaryNames = "cache caches tmp temp lock pid bak backup backups wal shm swp"
)

var reportsFailure = lazy.Regexp(`(?i)\b(?:error|failed|rejected|refused|denied)\b`)

// Substantial drops the changes that a correct tool may make on any call: a time or a
// counter, an entry about the call in a log, a new empty folder or store, and a cache, lock or backup.
func Substantial(changes []Change, tool string) []Change {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.value().comparable == generated })
	byView := map[string][]Change{}
	for _, c := range changes {
		byView[c.View().key()] = append(byView[c.View().key()], c)
	}
	onlyFolders := slices.ContainsFunc(changes, IsNewFolder) && !slices.ContainsFunc(changes, func(c Change) bool {
		return c.View().Kind != Read && !IsNewFolder(c)
	})
	if onlyFolders {
		return nil // whatever the reads make of them
	}
	incidental := map[string]bool{}
	for key, own := range byView {
		incidental[key] = isLogEntry(own, tool) || isScratchWork(own)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return incidental[c.View().key()] })
}

// IsNewFolder reports whether a change is a folder that has appeared.
func IsNewFolder(c Change) bool { return c.Was == nil && c.View().Kind == Folder }

// isLogEntry reports whether a view has only gained something that tells of the call.
func isLogEntry(changes []Change, tool string) bool {
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Was != nil }) {
		return false
	}
	if v := changes[0].View(); v.Kind == File && IsLog(v) {
		return true
	}
	return slices.ContainsFunc(changes, func(c Change) bool {
		text := c.Is.name + " " + c.Is.comparable
		namesTool := strings.ContainsAny(tool, "_-") && strings.Contains(text, strings.ToLower(tool))
		return namesTool || reportsFailure().MatchString(text)
	})
}

// IsLog reports whether a file has the name of a log and is not a JSON document.
func IsLog(v *View) bool {
	return v.Kind != Read && !strings.HasSuffix(v.Name, ".json") && words.OneOf(words.Split(v.Name), "log logs")
}

func isScratchWork(changes []Change) bool {
	v := changes[0].View()
	if v.Kind == Read {
		return false
	}
	newAndEmpty := len(changes) == 1 && changes[0].Was == nil && changes[0].Is.name == existing
	return newAndEmpty || strings.HasSuffix(v.Name, "~") || words.OneOf(words.Split(v.Name), temporaryNames)
}
