package crash

import (
	"strings"

	"github.com/agentkit/agentkit/internal/text/lazy"
)

// deniedAccess matches how the runtimes and SQLite report that the system refused access to a
// file. A tool's own "Permission denied: you are no admin" has neither an error number nor a path.
var deniedAccess = lazy.Regexp(`\bEACCES\b|\[Errno 13\]|\(os error 13\)|/[^\s:]+'?(?:: | \()[Pp]ermission denied|` +
	`AccessDeniedException|UnauthorizedAccessException|write a readonly database|unable to open database file`)

// DeniedAccess returns the line of a text that says that the system refused access to a file, or "".
func DeniedAccess(text string) string {
	mayMatch := false
	for _, part := range []string{"ermission denied", "EACCES", "Access", " database"} {
		mayMatch = mayMatch || strings.Contains(text, part)
	}
	if !mayMatch {
		return ""
	}
	for line := range strings.Lines(text) {
		if deniedAccess().MatchString(line) {
			return line
		}
	}
	return ""
}
