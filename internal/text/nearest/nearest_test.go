package nearest

import "testing"

func TestName(t *testing.T) {
	known := []string{"allow_writes", "read_only", "env", "dir", "timeout", "start_timeout", "tools"}
	for word, want := range map[string]string{
		"alow_writes": "allow_writes", "allowWrites": "allow_writes", "READ-ONLY": "read_only",
		"evn": "env", "tool": "tools", "timout": "timeout", "startup_timeout": "start_timeout",
		"url": "", "args": "", "": "", "python": "",
	} {
		if got := Name(word, known); got != want {
			t.Errorf("Name(%q) = %q, want %q", word, got, want)
		}
	}
}
