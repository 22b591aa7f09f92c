package crash

import "testing"

func TestDeniedAccessIsTheSystemsAndNotTheTools(t *testing.T) {
	for text, want := range map[string]bool{
		"EACCES: permission denied, open '/home/u/.notes/db.json'":       true,
		"PermissionError: [Errno 13] Permission denied: '/srv/x'":        true,
		"open /srv/data.json: permission denied":                         true,
		"java.io.FileNotFoundException: /srv/x (Permission denied)":      true,
		"sqlite3.OperationalError: attempt to write a readonly database": true,
		"Permission denied: only an admin can refund":                    false,
		"Error: permission denied for table orders":                      false,
	} {
		if got := DeniedAccess("first line\n" + text); (got == text) != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
