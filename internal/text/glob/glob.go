// Package glob matches the names of tools, models and hosts against patterns.
package glob

import (
	"path"
	"slices"
	"strings"
)

// Match reports whether name fits a pattern in the syntax of [path.Match]. A name
// is no path, so * crosses a slash.
func Match(pattern, name string) bool {
	if !strings.ContainsAny(pattern, `*?[\`) {
		return pattern == name
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return ok || pattern == name
}

// Any reports whether name fits any of the patterns.
func Any(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// Wild reports whether a pattern can match more than one name.
func Wild(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// Quote returns the pattern that matches name alone.
func Quote(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, ",", "?").Replace(name)
}

// Served takes off the mcp__server__ that clients put before a tool's name.
func Served(tool string) string {
	if rest, ok := strings.CutPrefix(tool, "mcp__"); ok {
		if _, name, ok := strings.Cut(rest, "__"); ok {
			return name
		}
	}
	return tool
}
