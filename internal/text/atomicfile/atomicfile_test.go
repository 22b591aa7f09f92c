package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func writeAndRead(t *testing.T, to, from, data, want string) {
	t.Helper()
	if err := Write(to, []byte(data)); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(from); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", from, got, err, want)
	}
}

func TestCreatesAndReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "out.json")
	for _, data := range []string{"the first", "second", ""} {
		writeAndRead(t, path, path, data, data)
	}
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode() != 0o644 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestKeepsLink(t *testing.T) {
	file, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
	writeAndRead(t, file, file, "old", "old")
	if err := os.Symlink(file, link); err != nil {
		t.Skip(err)
	}
	writeAndRead(t, link, file, "new", "new")
}

func TestAppendsToRedirectedStdout(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	stdout := os.Stdout
	os.Stdout = log
	defer func() { os.Stdout = stdout; _ = log.Close() }()
	writeAndRead(t, log.Name(), log.Name(), "one ", "one ")
	writeAndRead(t, log.Name(), log.Name(), "two", "one two")
}

func TestErrorNamesThePath(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir, nil); err == nil || !strings.HasPrefix(err.Error(), "cannot write "+dir+": ") {
		t.Errorf("got %v", err)
	}
}
