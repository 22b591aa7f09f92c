package proc

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// NewScratch makes a folder that holds a copy of fixtures, if that is not "".
// It lies inside a private parent, so that a tool which writes beside it, or
// removes it, does no harm.
func NewScratch(fixtures string) (string, error) {
	tmp, err := filepath.EvalSymlinks(os.TempDir()) // servers compare real paths
	if err == nil {
		tmp, err = filepath.Abs(tmp)
	}
	if err == nil {
		tmp, err = os.MkdirTemp(tmp, "agentkit-")
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	scratch := filepath.Join(tmp, "scratch")
	if err = os.Mkdir(scratch, 0o700); err == nil && fixtures != "" {
		err = copyFixtures(scratch, fixtures)
	}
	if err != nil {
		_ = RemoveScratch(scratch)
		return "", fmt.Errorf("cannot fill the scratch folder: %w", err)
	}
	return scratch, nil
}

func copyFixtures(scratch, fixtures string) error {
	if err := os.CopyFS(scratch, os.DirFS(fixtures)); err != nil {
		return err
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink == 0 {
			return err
		}
		if _, err := root.Stat(name); err != nil {
			return fmt.Errorf("the link %s leads to nothing inside the fixtures, and a tool could write through it; put a copy of the file there",
				filepath.Join(fixtures, name))
		}
		return nil
	})
}

// RemoveScratch removes a folder made by [NewScratch].
func RemoveScratch(scratch string) error {
	parent := filepath.Dir(scratch)
	if os.RemoveAll(parent) == nil {
		return nil
	}
	// A tool may have taken the permissions off a folder.
	_ = filepath.WalkDir(parent, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(parent)
}
