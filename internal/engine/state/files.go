package state

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/target/proc"
	"github.com/agentkit/agentkit/internal/target/workspace"
)

// The most that is read of a scratch folder.
const (
	maxFiles = 2000
	maxBytes = 8 << 20
)

// ReadFiles looks at a scratch folder, and at the other places that a target keeps data in.
// complete is false if they are past the limits, so that some files are missing or have no text.
func ReadFiles(scratch string, others ...workspace.Place) (s State, complete bool) {
	r := fileReader{scratch: scratch, room: maxBytes}
	if scratch != "" {
		r.read(workspace.Place{Dir: scratch})
	}
	for _, place := range others {
		r.read(place)
	}
	return r.state, !r.truncated
}

type fileReader struct {
	scratch   string
	state     State
	room      int64
	truncated bool
}

func (r *fileReader) read(place workspace.Place) {
	_ = walk(place, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case len(r.state) >= maxFiles:
			r.truncated = true
			return fs.SkipAll
		case d.IsDir() && holdsNoData(name):
			return fs.SkipDir
		case d.IsDir():
			r.state = append(r.state, &View{Name: place.Label + name, Kind: Folder})
		default:
			r.state = append(r.state, r.file(place, name, d))
		}
		return nil
	})
}

func (r *fileReader) file(place workspace.Place, name string, d fs.DirEntry) *View {
	v := &View{Name: place.Label + name, Kind: Binary}
	info, err := d.Info()
	if err != nil || !info.Mode().IsRegular() {
		return v
	}
	if info.Size() > r.room {
		r.truncated = true
		return v
	}
	r.room -= info.Size()
	data, _ := os.ReadFile(filepath.Join(place.Dir, name)) // a file that has just gone is empty
	if isText(data) {
		v.Kind = File
	}
	v.Text = string(data)
	if r.scratch != "" {
		v.Text = strings.ReplaceAll(v.Text, r.scratch, proc.Placeholder)
	}
	return v
}

// walk is [fs.WalkDir] over what a place does not hide.
func walk(place workspace.Place, visit fs.WalkDirFunc) error {
	return fs.WalkDir(os.DirFS(place.Dir), ".", func(name string, d fs.DirEntry, err error) error {
		isHidden := err == nil && name != "." && place.Hides != nil && place.Hides(name, d)
		switch {
		case !isHidden:
			return visit(name, d, err)
		case d.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

func holdsNoData(folder string) bool {
	base := path.Base(folder)
	if path.Base(path.Dir(folder)) == ".git" {
		return base == "objects" || base == "hooks"
	}
	return base == "node_modules" || base == "__pycache__"
}

func isText(data []byte) bool {
	return utf8.Valid(data) && !bytes.Contains(data, []byte{0, 0, 0})
}
