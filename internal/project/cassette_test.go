package project

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFailureFileIsNoCassetteWhateverItsName(t *testing.T) {
	for text, want := range map[string]bool{
		`{"version":1,"check":"exit","calls":[{"tool":"refund"}]}`: false,
		`{"cassette":1,"requests":0}`:                              true,
		"":                                                         true,
	} {
		path := filepath.Join(t.TempDir(), "saved.jsonl")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if IsCassette(path) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
