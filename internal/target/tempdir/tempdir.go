// Package tempdir makes temporary folders that do not outlive their use: the folder of a
// run that was killed is removed by the next run.
package tempdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Prefix starts the name of every folder.
const Prefix = "agentkit-"

// lockName is the file that a folder's owner keeps locked for as long as it lives.
const lockName = "in-use"

// A Dir is a private temporary folder.
type Dir struct {
	// Path is absolute and has no links in it, since servers compare real paths.
	Path string
	lock *os.File
}

// New makes a folder.
func New() (*Dir, error) {
	path, err := create()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to a folder that can be written", err)
	}
	// The lock gets its name only once it is held, or a sweep could take the folder for abandoned.
	file, err := os.Create(filepath.Join(path, "new"))
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	if tryLock(file) {
		err = os.Rename(file.Name(), filepath.Join(path, lockName))
	}
	return &Dir{Path: path, lock: file}, err
}

func create() (string, error) {
	parent, err := location()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, Prefix)
}

func location() (string, error) {
	path, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Remove removes the folder.
func (d *Dir) Remove() error {
	_ = d.lock.Close() // nothing was written to it
	return RemoveAll(d.Path)
}

// RemoveAll is [os.RemoveAll], also where a tool has taken the permissions off a folder.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// Abandoned lists the folders whose owner has ended without removing them.
func Abandoned() (paths []string) {
	parent, err := location()
	if err != nil {
		return nil
	}
	locks, _ := fs.Glob(os.DirFS(parent), Prefix+"*/"+lockName) // the pattern is valid
	for _, name := range locks {
		path := filepath.Join(parent, filepath.Dir(name))
		if isOurs(path) && isUnlocked(filepath.Join(path, lockName)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func isUnlocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return tryLock(file)
}
