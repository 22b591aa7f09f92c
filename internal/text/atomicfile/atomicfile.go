// Package atomicfile writes files so that a reader, or a run that is
// interrupted, never leaves or sees half of one.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Write replaces the file at path with data, with mode 0644, and makes its
// parent folders. A symbolic link is followed and kept. What cannot be
// replaced, such as /dev/stdout or a named pipe, is written to directly.
func Write(path string, data []byte) error {
	return Stream(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Stream is [Write] for what fill writes, which need not be in memory all at once.
func Stream(path string, fill func(io.Writer) error) error {
	return explain(path, write(path, fill))
}

// Check returns the error that [Write] would, as far as that can be told with nothing changed.
func Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder", path)
	case err == nil && (standardStream(info) != nil || !info.Mode().IsRegular()):
		return nil
	}
	folder := filepath.Dir(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		folder = filepath.Dir(target)
	}
	for isMissing(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	temp, err := os.CreateTemp(folder, tempName)
	if err != nil {
		return explain(path, err)
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

const tempName = ".agentkit-*.tmp"

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	// The temporary file's name would only puzzle the reader.
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func write(path string, fill func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil {
		if stream := standardStream(info); stream != nil {
			return fill(stream)
		}
		if !info.Mode().IsRegular() {
			device, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
			if err != nil {
				return err
			}
			return fillAndClose(device, fill)
		}
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), tempName)
	if err != nil {
		return err
	}
	err = fillAndClose(temp, fill)
	if err == nil {
		// Some mounts have no modes, and the file is still worth having there.
		_ = os.Chmod(temp.Name(), 0o644)
		err = rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

func fillAndClose(file *os.File, fill func(io.Writer) error) error {
	err := fill(file)
	return cmp.Or(err, file.Close())
}

// standardStream returns our stdout or stderr if info describes it. Under
// `>> log`, /dev/stdout is a regular file, and replacing it would lose the log.
func standardStream(info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

// rename retries on Windows, where a virus scanner or an editor that has the
// file open makes it fail for a moment.
func rename(from, to string) error {
	for wait := time.Millisecond; ; wait *= 2 {
		err := os.Rename(from, to)
		if err == nil || runtime.GOOS != "windows" || wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// IgnoreInGit makes a folder that git leaves alone.
func IgnoreInGit(dir string) error { return Write(filepath.Join(dir, ".gitignore"), []byte("*\n")) }
