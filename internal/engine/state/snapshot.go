package state

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
)

// A Snapshot is the content of a small scratch folder, to be put back in place of a restart.
type Snapshot map[string]entry

type entry struct {
	mode fs.FileMode
	data []byte
}

// Take copies a scratch folder. It returns nil if that is large, or holds more than
// plain files and folders.
func Take(scratch string) Snapshot {
	c, files, room := Snapshot{}, os.DirFS(scratch), int64(maxBytes)
	err := fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		e := entry{mode: info.Mode()}
		if room -= info.Size(); room < 0 || len(c) > maxFiles || !d.IsDir() && !info.Mode().IsRegular() {
			return errors.ErrUnsupported
		}
		if !d.IsDir() {
			e.data, err = fs.ReadFile(files, name)
		}
		c[name] = e
		return err
	})
	if err != nil {
		return nil
	}
	return c
}

// Restore makes the scratch folder what it was, and reports whether it could. Of
// binary files it touches only documents, archives and media: any other may be a
// database, which its server has open.
func (c Snapshot) Restore(scratch string) bool {
	now := Take(scratch)
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return false
	}
	defer root.Close()
	if c == nil || now == nil {
		return false
	}
	for name, e := range now {
		was, existed := c[name]
		if existed && was.mode == e.mode && bytes.Equal(was.data, e.data) {
			continue
		}
		if !isText(e.data) && http.DetectContentType(e.data) == "application/octet-stream" {
			return false
		}
		if delete(now, name); (!existed || was.mode != e.mode) && root.RemoveAll(name) != nil {
			return false
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		_, intact := now[name]
		switch _, missing := root.Lstat(name); {
		case intact && missing == nil:
		case c[name].mode.IsDir():
			err = root.Mkdir(name, c[name].mode.Perm())
		default:
			err = root.WriteFile(name, c[name].data, c[name].mode.Perm())
		}
		if err != nil {
			return false
		}
	}
	return true
}
