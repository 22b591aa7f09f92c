package node

import (
	"os"
	"path/filepath"
	"strings"
)

// InstallRecorder writes the recorder to dir, and returns the variables that make
// a process load it, on top of env.
func InstallRecorder(dir string, env []string) ([]string, error) {
	if err := os.CopyFS(dir, Scripts); err != nil {
		return nil, err
	}
	options := ""
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "NODE_OPTIONS="); ok {
			options = value
		}
	}
	main := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, "js", "recorder", "main.cjs"))
	return []string{strings.TrimSpace(`NODE_OPTIONS=--require "` + main + `" ` + options)}, nil
}
