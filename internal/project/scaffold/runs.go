package scaffold

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/trace"
)

// These bound the search for recorded runs.
const (
	maxRunFiles = 2000
	maxRunBytes = 64 << 20
)

// readRuns looks for recorded runs in the project's JSON files, and for trials among them.
func (d *draft) readRuns() {
	var runs []*trace.Run
	recordings := map[string][]string{} // by the glob for their folder and extension
	mixed := map[string]bool{}          // the globs that match other files too
	files, unread := d.jsonFiles()
	for _, name := range files {
		pattern := path.Join(path.Dir(name), "*"+path.Ext(name))
		found := runsIn(filepath.Join(d.dir, name))
		if len(found) == 0 {
			mixed[pattern] = true
			continue
		}
		runs = append(runs, found...)
		recordings[pattern] = append(recordings[pattern], name)
	}
	for _, pattern := range jsonval.Keys(recordings) {
		folder := path.Dir(pattern)
		if mixed[pattern] || folder == "." || strings.ContainsAny(folder, `*?[{\`) {
			d.runFiles = append(d.runFiles, recordings[pattern]...)
		} else {
			d.runFiles = append(d.runFiles, pattern)
		}
	}
	if unread > 0 {
		d.notef("the JSON files are many or large, so %d of them were not searched for recorded runs; list any under traces.files", unread)
	}
	if len(runs) > 0 {
		d.proposeSnapshots(runs)
	}
}

// jsonFiles lists the files that may hold runs, and counts those past the bounds.
func (d *draft) jsonFiles() (names []string, unread int) {
	visited, room := 0, int64(maxRunBytes)
	_ = fs.WalkDir(os.DirFS(d.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		visited++
		switch {
		case visited > maxVisited:
			d.notef("the project is large, so only its first %d files were searched for recorded runs", maxVisited)
			return fs.SkipAll
		case err != nil || name == ".":
			return nil //nolint:nilerr // what cannot be read holds no runs to check
		case entry.IsDir() && d.skipsFolder(name):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !among(".json .jsonl .ndjson", strings.ToLower(path.Ext(name))):
			return nil
		}
		info, err := entry.Info()
		if err == nil && info.Size() <= room && len(names) < maxRunFiles {
			names = append(names, name)
			room -= info.Size()
		} else {
			unread++
		}
		return nil
	})
	return names, unread
}

// runsIn returns a file's runs, or none unless all of it reads and some run has a call.
func runsIn(file string) (runs []*trace.Run) {
	calls := 0
	for run, err := range trace.ReadFiles([]string{file}, trace.Options{Warn: func(string) {}}) {
		if err != nil {
			return nil
		}
		runs = append(runs, run)
		calls += len(run.Calls)
	}
	if calls == 0 {
		return nil
	}
	return runs
}

func (d *draft) renderRuns(out []byte) []byte {
	if len(d.runFiles) == 0 {
		return out
	}
	if len(d.servers) > 0 {
		out = append(out, '\n')
	}
	out = append(out, "traces:\n  files:\n"...)
	for _, pattern := range d.runFiles {
		out = fmt.Appendf(out, "    - %s\n", quote(pattern))
	}
	if len(d.snapshots) > 0 {
		out = fmt.Appendf(out, "\nsnapshots:\n  %s\n", strings.Join(d.snapshots, "\n  "))
	}
	return out
}
