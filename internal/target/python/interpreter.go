package python

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const chooseAnother = "name one with --interpreter (interpreter in the config)"

// interpreter returns the command that runs the project's Python.
func (t *Target) interpreter() ([]string, error) {
	if chosen := t.Spec.Command; len(chosen) > 0 {
		path := chosen[0]
		if filepath.Base(path) != path && !filepath.IsAbs(path) {
			path = filepath.Join(t.Home, path)
		}
		if found := inEnvironment(path); found != "" {
			path = found
		} else if _, err := exec.LookPath(path); err != nil {
			return nil, fmt.Errorf("the interpreter %s was not found; install it, or %s", chosen[0], chooseAnother)
		}
		return append([]string{path}, chosen[1:]...), nil
	}
	for _, dir := range t.environments() {
		if found := inEnvironment(dir); found != "" {
			return []string{found}, nil
		}
	}
	names := []string{"python3", "python"}
	if runtime.GOOS == "windows" { // there python3 is mostly a link to the Store
		names = []string{"py", "python", "python3"}
	}
	for _, name := range names {
		if found, err := exec.LookPath(name); err == nil {
			return []string{found}, nil
		}
	}
	return nil, errors.New("found no active environment, no .venv and no python3 on PATH; install Python 3.10 or later, or " + chooseAnother)
}

// environments lists the folders that may hold the project's environment, best first.
func (t *Target) environments() []string {
	dirs := []string{t.getenv("VIRTUAL_ENV")}
	// Conda activates its base in every shell, so that says nothing about the project.
	conda, base := t.getenv("CONDA_PREFIX"), t.getenv("CONDA_DEFAULT_ENV") == "base"
	if !base {
		dirs = append(dirs, conda)
	}
	starts := []string{t.Home}
	if filepath.IsAbs(t.Source) {
		starts = slices.Insert(starts, 0, filepath.Dir(t.Source))
	}
	for _, start := range starts {
		for _, dir := range upToRoot(start, t.Home) {
			dirs = append(dirs, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
		}
	}
	return append(dirs, conda)
}

// upToRoot lists start and the folders above it, up to the root of its repository.
// Outside of one it stops at home: what lies above may be anyone's.
func upToRoot(start, home string) []string {
	var dirs []string
	for dir := start; !slices.Contains(dirs, dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dirs
		}
	}
	return dirs[:max(slices.Index(dirs, home), 0)+1]
}

func inEnvironment(dir string) string {
	for _, name := range []string{"bin/python", "bin/python3", "Scripts/python.exe", "python.exe"} {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// getenv reads a variable as the host will see it.
func (t *Target) getenv(name string) string {
	for _, entry := range slices.Backward(t.Spec.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}
