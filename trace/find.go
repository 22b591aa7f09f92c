package trace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var extensions = []string{".json", ".jsonl", ".ndjson"}

// Find returns the files that the patterns name, each once, and sorted within a
// pattern. A pattern is a file, a folder to search, a glob that may hold **, or
// "-". One that matches nothing is an error.
func Find(patterns []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		found, err := match(pattern)
		if err != nil {
			return nil, err
		}
		slices.Sort(found)
		for _, file := range found {
			if absolute, _ := filepath.Abs(file); !seen[absolute] {
				seen[absolute], files = true, append(files, file)
			}
		}
	}
	return files, nil
}

func match(pattern string) ([]string, error) {
	if pattern == "-" {
		return []string{pattern}, nil
	}
	// A name that exists is meant as it stands, even with brackets in it.
	paths := []string{pattern}
	if _, err := os.Stat(pattern); err != nil {
		if paths, err = doublestar.FilepathGlob(pattern); err != nil {
			return nil, fmt.Errorf("%s is not a valid glob; check its brackets and braces", pattern)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s; check the path, or record some runs first", pattern)
	}
	var files []string
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		// The separator makes the walk follow a folder that is itself a link.
		root := path + string(filepath.Separator)
		err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || file == root:
				return err
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return fs.SkipDir
			case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(file))):
				files = append(files, file)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no %s file; name the files, or record some runs first", pattern, strings.Join(extensions, " or "))
	}
	return files, nil
}
