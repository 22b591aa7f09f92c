package python

import (
	"os"
	"path/filepath"
	"strings"
)

// InstallRecorder writes the recorder to dir, and returns the variables that make
// a process load it, on top of env.
func InstallRecorder(dir string, env []string) ([]string, error) {
	startup := filepath.Join(dir, "agentkit_host", "recorder", "startup")
	path := startup
	for _, entry := range env {
		if old, ok := strings.CutPrefix(entry, "PYTHONPATH="); ok {
			path = strings.TrimSuffix(startup+string(os.PathListSeparator)+old, string(os.PathListSeparator))
		}
	}
	return []string{"PYTHONPATH=" + path}, unpack(dir)
}
