package state

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"

	"github.com/agentkit/agentkit/internal/target/workspace"
)

// A Snapshot is the content of some small places, to be put back in place of a restart.
type Snapshot []content

// A content is the files and folders of one place.
type content struct {
	place   workspace.Place
	entries map[string]entry
}

type entry struct {
	mode fs.FileMode
	data []byte
}

// Take copies a scratch folder and other places. It returns nil if one is large, or holds
// more than plain files and folders.
func Take(scratch string, others ...workspace.Place) (s Snapshot) {
	for _, place := range append([]workspace.Place{{Dir: scratch}}, others...) {
		entries := entriesOf(place)
		if entries == nil {
			return nil
		}
		s = append(s, content{place, entries})
	}
	return s
}

func entriesOf(place workspace.Place) map[string]entry {
	c, files, room := map[string]entry{}, os.DirFS(place.Dir), int64(maxBytes)
	err := walk(place, func(name string, d fs.DirEntry, err error) error {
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

// Restore makes the places what they were, and reports whether it could. Of binary files it
// touches only documents, archives and media: any other may be a database, which its
// server has open.
func (s Snapshot) Restore() bool {
	return s != nil && !slices.ContainsFunc(s, func(c content) bool { return !c.restore() })
}

func (saved content) restore() bool {
	c, now := saved.entries, entriesOf(saved.place)
	root, err := os.OpenRoot(saved.place.Dir)
	if err != nil {
		return false
	}
	defer root.Close()
	if now == nil {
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
