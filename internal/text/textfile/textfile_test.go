package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, test := range []struct{ name, stored, want, problem string }{
		{name: "empty"},
		{name: "plain", stored: "é\r\n", want: "é\r\n"},
		{name: "BOM", stored: "\xef\xbb\xbfé", want: "é"},
		{name: "UTF-16LE", stored: "\xff\xfe\xe9\x00a\x00", want: "éa"},
		{name: "UTF-16BE", stored: "\xfe\xff\x00\xe9\x00a", want: "éa"},
		{name: "invalid bytes are left to the parser", stored: "caf\xe9", want: "caf\xe9"},
		{name: "at the limit", stored: "12345678", want: "12345678"},
		{name: "over the limit", stored: "123456789", problem: "larger than the limit of 8 bytes"},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(test.stored), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Read(path, 8)
		if string(got) != test.want || (err == nil) != (test.problem == "") || err != nil && !strings.Contains(err.Error(), test.problem) {
			t.Errorf("%s: got %q, %v", test.name, got, err)
		}
	}
}

func TestReadWithoutFile(t *testing.T) {
	dir := t.TempDir()
	if _, err := Read(filepath.Join(dir, "absent"), 8); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("absent: %v", err)
	}
	if _, err := Read(dir, 8); err == nil || !strings.Contains(err.Error(), "is a folder") {
		t.Errorf("folder: %v", err)
	}
}
