package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentkit/agentkit/internal/target/tempdir"
	"github.com/agentkit/agentkit/internal/target/workspace"
)

const scratchName = "scratch"

// A Scratch is a scratch folder. It lies inside a private parent, so that a tool which
// writes beside it, or removes it, does no harm.
type Scratch struct {
	Path string
	// Remove removes the folder and its parent.
	Remove func() error

	copy *workspace.Copy // nil without a workspace
}

// NewScratch makes a folder that holds a copy of fixtures, if that is not "".
func NewScratch(fixtures string) (*Scratch, error) {
	parent, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	s := &Scratch{Remove: parent.Remove}
	return s, s.fill(parent.Path, fixtures)
}

// newScratchIn is NewScratch beside a copy of the workspace's folder, if there is a workspace.
func newScratchIn(w *workspace.Workspace, fixtures string) (*Scratch, error) {
	if w == nil {
		return NewScratch(fixtures)
	}
	c, err := w.Take()
	if err != nil {
		return nil, err
	}
	parent, err := c.Private()
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	s := &Scratch{copy: c}
	s.Remove = func() error {
		defer c.Release()
		return tempdir.RemoveAll(parent)
	}
	return s, s.fill(parent, fixtures)
}

func (s *Scratch) fill(parent, fixtures string) error {
	s.Path = filepath.Join(parent, scratchName)
	err := os.Mkdir(s.Path, 0o700)
	if err == nil && fixtures != "" {
		err = copyFixtures(s.Path, fixtures)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot fill the scratch folder: %w", err), s.Remove())
	}
	return nil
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

// Sweep ends the processes and removes the folders that killed runs have left.
func Sweep() {
	for _, dir := range tempdir.Abandoned() {
		killMarked(scratchVar + "=" + dir.Path + "/")
		_ = dir.Remove() // the next run tries again
	}
}
