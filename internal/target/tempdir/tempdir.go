// Package tempdir makes temporary folders that do not outlive their use: the folder of a
// run that was killed is removed by the next run.
package tempdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// Prefix starts the name of every folder.
const Prefix = "agentkit-"

// lockName is the file that a folder's owner keeps locked for as long as it lives.
const lockName = "in-use"

// A Dir is a private temporary folder.
type Dir struct {
	// Path is absolute and has no links in it, since servers compare real paths.
	Path string
	lock *os.File // nil where files cannot be locked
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
	if !tryLock(file) {
		return &Dir{Path: path}, file.Close()
	}
	return &Dir{Path: path, lock: file}, os.Rename(file.Name(), filepath.Join(path, lockName))
}

// create takes the first name that is free. So one run after another has the same paths,
// and a compiler finds its cached work.
func create() (string, error) {
	parent, err := location()
	if err != nil {
		return "", err
	}
	for number := 0; ; number++ {
		path := filepath.Join(parent, Prefix+strconv.Itoa(number))
		err := os.Mkdir(path, 0o700)
		if !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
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
	defer d.lock.Close() // last, so that no sweep works on a name that a new run has taken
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

// Abandoned takes over the folders whose owner has ended without removing them.
func Abandoned() (dirs []*Dir) {
	parent, err := location()
	if err != nil {
		return nil
	}
	locks, _ := fs.Glob(os.DirFS(parent), Prefix+"*/"+lockName) // the pattern is valid
	for _, name := range locks {
		path := filepath.Join(parent, filepath.Dir(name))
		if !isOurs(path) {
			continue
		}
		if lock := takeLock(filepath.Join(path, lockName)); lock != nil {
			dirs = append(dirs, &Dir{Path: path, lock: lock})
		}
	}
	return dirs
}

// takeLock returns nil if another process has the lock, or has just removed it.
func takeLock(path string) *os.File {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	locked := tryLock(file)
	opened, _ := file.Stat()
	present, _ := os.Stat(path)
	if locked && os.SameFile(opened, present) {
		return file
	}
	_ = file.Close() // it was only read
	return nil
}
