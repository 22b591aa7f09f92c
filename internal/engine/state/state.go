// Package state holds what can be seen of a target from outside, its files and the
// answers of its reading tools, and tells a real difference from what varies by itself.
package state

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/engine/safety"
	"github.com/agentkit/agentkit/internal/target/proc"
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

// A View is one look at a target.
type View struct {
	Name   string // the tool, or the path in the scratch folder
	Kind   Kind
	Text   string
	Failed bool   // a read that was refused, or worse
	Fault  bool   // worse
	Asked  string // the arguments of a read, which its answer may repeat
}

// A State is all the views at one moment: the files, then the reads in their order.
type State []View

const (
	maxFiles = 2000
	maxBytes = 8 << 20
)

// Files looks at a scratch folder. Past its limits it notes only that a file is there.
func Files(scratch string) State {
	var s State
	if scratch == "" {
		return s
	}
	files, room := os.DirFS(scratch), int64(maxBytes)
	_ = fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case len(s) >= maxFiles:
			return fs.SkipAll
		case d.IsDir() && (slices.Contains([]string{"node_modules", "__pycache__"}, d.Name()) || strings.HasSuffix(name, ".git/objects") || strings.HasSuffix(name, ".git/hooks")):
			return fs.SkipDir
		case d.IsDir():
			s = append(s, View{Name: name, Kind: Folder})
		default:
			v := View{Name: name, Kind: Binary}
			if info, err := d.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= room {
				data, _ := fs.ReadFile(files, name)
				if room -= info.Size(); isText(data) {
					v.Kind = File
				}
				v.Text = strings.ReplaceAll(string(data), scratch, proc.Placeholder)
			}
			s = append(s, v)
		}
		return nil
	})
	return s
}

func isText(data []byte) bool {
	return utf8.Valid(data) && !bytes.Contains(data, []byte{0, 0, 0})
}

// Logs names the files to which a tool that only read has added a line about itself.
func Logs(before, after State, tool string) (names []string) {
	for _, v := range after {
		was := ""
		if i := slices.IndexFunc(before, func(old View) bool { return old.Name == v.Name && old.Kind == File }); i >= 0 {
			was = before[i].Text
		}
		if added, grew := strings.CutPrefix(v.Text, was); v.Kind == File && grew && strings.Contains(added, tool) && strings.HasSuffix(added, "\n") {
			names = append(names, v.Name)
		}
	}
	return names
}

// Reads returns the views that tools gave.
func (s State) Reads() State {
	return slices.DeleteFunc(slices.Clone(s), func(v View) bool { return v.Kind != Read })
}

// Stored returns the views of the scratch folder.
func (s State) Stored() State {
	return slices.DeleteFunc(slices.Clone(s), func(v View) bool { return v.Kind == Read })
}

// Label names the view for a person.
func (v View) Label() string {
	if v.Kind == Read {
		return v.Name
	}
	return fmt.Sprintf("the file %s", v.Name)
}

// incidental reports whether the view is of what a correct tool may write at any
// time: a log, a cache, a lock or a backup.
func (v View) incidental() bool {
	const anywhere = "log logs audit journal trace telemetry metrics usage uptime"
	words := safety.Words(v.Name)
	if v.Kind == Read {
		return safety.OneOf(words, anywhere)
	}
	return safety.OneOf(words, anywhere+" cache caches tmp temp lock pid bak backup backups wal shm swp") || strings.HasSuffix(path.Base(v.Name), "~")
}
