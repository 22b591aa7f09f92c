//go:build unix

package tempdir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAFolderWithoutItsOwnerIsAbandoned(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var dirs [2]*Dir
	for i := range dirs {
		dir, err := New()
		if err != nil {
			t.Fatal(err)
		}
		dirs[i] = dir
		defer dir.Remove() //nolint:errcheck // the test's own folder goes too
	}
	if err := os.Mkdir(filepath.Join(os.TempDir(), Prefix+"of-the-user"), 0o700); err != nil {
		t.Fatal(err)
	}
	dirs[1].lock.Close() // as the end of its process would
	if got := Abandoned(); len(got) != 1 || got[0].Path != dirs[1].Path {
		t.Errorf("abandoned: %v, want only %s", got, dirs[1].Path)
	}
}
