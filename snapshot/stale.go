package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentkit/agentkit/internal/text/textfile"
)

// sweep lists the snapshots that no run used, or with Prune removes them.
func (c *Checker) sweep() (notes []string, err error) {
	entries, err := os.ReadDir(c.opts.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	used := map[string]bool{}
	for _, s := range c.scenarios {
		used[filepath.Base(s.path)] = true
	}
	var stale []string
	for _, entry := range entries {
		// Where case is ignored, a file in capitals can be one that was just read.
		if used[strings.ToLower(entry.Name())] || !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != extension {
			continue
		}
		// Other tools use the extension too.
		path := filepath.Join(c.opts.Dir, entry.Name())
		if text, err := textfile.Read(path, maxFileSize); err == nil && strings.HasPrefix(string(text), magic) {
			stale = append(stale, path)
		}
	}
	if len(stale) == 0 {
		return nil, nil
	}
	if !c.opts.Prune {
		return []string{"no run matches " + listed("stale snapshot", stale) + "; remove with `agentkit snapshot --prune`"}, nil
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	return []string{"pruned " + listed("stale snapshot", stale)}, nil
}

// listed counts files and names the first few.
func listed(noun string, paths []string) string {
	const most = 10
	if len(paths) > 1 {
		noun += "s"
	}
	text := fmt.Sprintf("%d %s: %s", len(paths), noun, filepath.ToSlash(strings.Join(paths[:min(len(paths), most)], ", ")))
	if len(paths) > most {
		text += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return text
}
