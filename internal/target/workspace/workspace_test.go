//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func read(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

// machine makes a home folder with a project in a repository, and returns the project's workspace.
func machine(t *testing.T, s Settings) (w *Workspace, home string) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", home)
	t.Setenv("TMPDIR", t.TempDir())
	for _, name := range strings.Fields(".config/app/settings repo/lib.js repo/app/server.js repo/app/data/a.json repo/app/data/b.json repo/app/node_modules/x/index.js") {
		write(t, filepath.Join(home, name), name)
	}
	s.Folder = filepath.Join(home, "repo/app")
	w, err = New(s)
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w, home
}

func take(t *testing.T, w *Workspace) (c *Copy, folder string) {
	t.Helper()
	c, err := w.Take()
	must(t, err)
	return c, c.Rewrite(w.typed)
}

func TestACopyReadsLikeTheRealPlace(t *testing.T) {
	w, _ := machine(t, Settings{})
	_, folder := take(t, w)
	for path, want := range map[string]string{
		"data/a.json": "repo/app/data/a.json", "node_modules/x/index.js": "repo/app/node_modules/x/index.js",
		"../lib.js": "repo/lib.js", "../../.config/app/settings": ".config/app/settings",
	} {
		if got := read(folder + "/" + path); got != want {
			t.Errorf("%s holds %q", path, got)
		}
	}
}

func TestAReleasedCopyIsAsGoodAsNew(t *testing.T) {
	w, home := machine(t, Settings{})
	c, folder := take(t, w)
	write(t, folder+"/server.js", "changed")
	write(t, folder+"/new/file", "new")
	write(t, c.tmp()+"/left", "new")
	must(t, os.RemoveAll(folder+"/data"))
	must(t, os.Remove(folder+"/node_modules"))
	c.Release()

	_, again := take(t, w)
	if again != folder {
		t.Errorf("the copy was not used again")
	}
	for _, top := range []string{folder, home + "/repo/app"} {
		for path, want := range map[string]string{
			"server.js": "repo/app/server.js", "data/b.json": "repo/app/data/b.json", "new/file": "(missing)",
			"node_modules/x/index.js": "repo/app/node_modules/x/index.js",
		} {
			if got := read(top + "/" + path); got != want {
				t.Errorf("%s/%s holds %q", top, path, got)
			}
		}
	}
	if read(c.tmp()+"/left") != "(missing)" {
		t.Error("a temporary file is left")
	}
}

func TestPathsGoToTheCopyAndBack(t *testing.T) {
	w, home := machine(t, Settings{})
	c, folder := take(t, w)
	for text, changes := range map[string]bool{
		"@": true, "--db=@/data/a.json": true, "sqlite:///@/new.db": true, "@:@/data": true, `{"path": "@/x"}`: true,
		"@-other/x": false, "/mnt@": false, "@/node_modules/x": false,
	} {
		real := strings.ReplaceAll(text, "@", home+"/repo/app")
		want := real
		if changes {
			want = strings.ReplaceAll(text, "@", folder)
		}
		if got := c.Rewrite(real); got != want {
			t.Errorf("%s became %s", text, got)
		}
		if got := w.Real(want); got != real {
			t.Errorf("%s came back as %s", text, got)
		}
	}
}

func TestOnlyWhatTheTargetChangesIsWatched(t *testing.T) {
	w, _ := machine(t, Settings{})
	c, folder := take(t, w)
	write(t, folder+"/data/a.json", "changed")
	write(t, folder+"/__pycache__/x.pyc", "by-product")
	write(t, folder+"/../../.config/notes/1.md", "new")
	c.Learn()

	shown := func(places []Place) (names []string) {
		for _, p := range places {
			must(t, fs.WalkDir(os.DirFS(p.Dir), ".", func(name string, d fs.DirEntry, err error) error {
				hidden := name != "." && p.Hides(name, d)
				if hidden && d.IsDir() {
					return fs.SkipDir
				} else if !hidden && !d.IsDir() {
					names = append(names, p.Label+name)
				}
				return err
			}))
		}
		return names
	}
	if diff := cmp.Diff([]string{"./data/a.json", "./data/b.json", "~/.config/notes/1.md"}, shown(c.Places())); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"./data/a.json", "./data/b.json"}, shown(c.Originals())); diff != "" {
		t.Error(diff)
	}
}

func TestWhatIsTooLargeToCopyIsNamed(t *testing.T) {
	w, home := machine(t, Settings{})
	write(t, home+"/repo/app/huge.db", "")
	must(t, os.Truncate(home+"/repo/app/huge.db", maxBytes+1))
	_, folder := take(t, w)
	if _, err := os.Readlink(folder + "/huge.db"); err != nil {
		t.Error("it was copied")
	}
	if !strings.Contains(w.Advice(), "huge.db") || strings.Contains(w.Advice(), "server.js") {
		t.Error(w.Advice())
	}
}

func TestAResetIsSeenByTheNextCopy(t *testing.T) {
	w, home := machine(t, Settings{HasReset: true})
	c, folder := take(t, w)
	c.Release()
	write(t, home+"/repo/app/store.db", "seeded")
	take(t, w)
	if got := read(folder + "/store.db"); got != "seeded" {
		t.Errorf("the store holds %q", got)
	}
	if w.Blocks() {
		t.Error("writes to a store that may be anywhere are blocked")
	}
}
