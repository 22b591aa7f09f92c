package state

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/agentkit/agentkit/internal/target/proc"
)

// The most that is read of a scratch folder.
const (
	maxFiles = 2000
	maxBytes = 8 << 20
)

// ReadFiles looks at a scratch folder. complete is false if the folder is past the
// limits, so that some files are missing or have no text.
func ReadFiles(scratch string) (s State, complete bool) {
	if scratch == "" {
		return nil, true
	}
	files, room := os.DirFS(scratch), int64(maxBytes)
	complete = true
	_ = fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return nil
		case len(s) >= maxFiles:
			complete = false
			return fs.SkipAll
		case d.IsDir() && holdsNoData(name):
			return fs.SkipDir
		case d.IsDir():
			s = append(s, &View{Name: name, Kind: Folder})
			return nil
		}
		v := &View{Name: name, Kind: Binary}
		s = append(s, v)
		info, err := d.Info()
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		if info.Size() > room {
			complete = false
			return nil
		}
		room -= info.Size()
		data, _ := fs.ReadFile(files, name) // a file that has just gone is empty
		if isText(data) {
			v.Kind = File
		}
		v.Text = strings.ReplaceAll(string(data), scratch, proc.Placeholder)
		return nil
	})
	return s, complete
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
