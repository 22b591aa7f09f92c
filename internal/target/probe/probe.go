// Package probe makes a Python or Node server tell what it throws. Many SDKs send
// a bug and a deliberate error in the same form; the probe tells them apart, and
// gives the file and line. It only watches, and writes to stderr.
package probe

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Prefix starts each line that a probe writes. A JSON object follows it.
const Prefix = "agentkit-probe "

//go:embed sitecustomize.py probe.cjs
var files embed.FS

// Install writes the probes to dir, and returns the variables that make each
// runtime load its own. Any other runtime ignores them.
func Install(dir string, env []string) ([]string, error) {
	if err := os.CopyFS(dir, fs.FS(files)); err != nil {
		return nil, err
	}
	prepend := func(name, value, separator string) string {
		for i := len(env) - 1; i >= 0; i-- {
			if old, ok := strings.CutPrefix(env[i], name+"="); ok && old != "" {
				return name + "=" + value + separator + old
			}
		}
		return name + "=" + value
	}
	return []string{
		prepend("PYTHONPATH", dir, string(os.PathListSeparator)),
		prepend("NODE_OPTIONS", "--require "+strconv.Quote(filepath.ToSlash(filepath.Join(dir, "probe.cjs"))), " "),
	}, nil
}

// Strip removes the probe's lines from a log.
func Strip(log string) string {
	var b strings.Builder
	for line := range strings.Lines(log) {
		own, _, _ := strings.Cut(line, Prefix)
		b.WriteString(own)
	}
	return b.String()
}
