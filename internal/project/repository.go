package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/project/config"
	"github.com/agentkit/agentkit/internal/project/scaffold"
	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
)

// repository returns the root of the checkout, or else the working directory.
func repository() string {
	wd, _ := os.Getwd()
	for dir := wd; ; dir = filepath.Dir(dir) {
		// A runner without git unpacks an archive instead.
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == os.Getenv("GITHUB_WORKSPACE") || dir == os.Getenv("CI_PROJECT_DIR") {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return wd
		}
	}
}

// inRepository spells the path of one of the checkout's own files from its root,
// and gives "" for any other.
func inRepository(root, path string) string {
	abs, _ := filepath.Abs(path)
	rel, err := filepath.Rel(root, abs)
	if rel = filepath.ToSlash(rel); err != nil || !filepath.IsLocal(rel) || !isFile(abs) || slices.ContainsFunc(strings.Split(rel, "/"), installed) {
		return ""
	}
	return rel
}

// throughLinks spells a path without its links where they stay in the checkout, since code
// scanning shows no result in a linked file.
func throughLinks(root, path string) string {
	realRoot, rootErr := filepath.EvalSymlinks(root)
	abs, _ := filepath.Abs(path)
	target, err := filepath.EvalSymlinks(abs)
	if rootErr != nil || err != nil {
		return inRepository(root, path)
	}
	return cmp.Or(inRepository(realRoot, target), inRepository(root, path))
}

func installed(folder string) bool { return folder != ".agentkit" && scaffold.NotOwnCode(folder) }

// locate points each finding at a line of the repository: where it happened, or
// else where its target or its rule is named.
func (p *Project) locate(r *report.Results) {
	root := repository()
	files := map[string]string{}
	for i := range r.Findings {
		f := &r.Findings[i]
		try := func(path string, line int) {
			if _, ok := files[path]; !ok {
				files[path] = throughLinks(root, path)
			}
			if f.File == "" && files[path] != "" {
				f.File, f.Line = files[path], max(line, 1)
			}
		}
		colon := strings.LastIndex(f.Location, ":")
		if line, err := strconv.Atoi(f.Location[colon+1:]); err == nil && colon > 0 {
			try(f.Location[:colon], line)
		}
		try(f.Location, 1)
		if f.Kind == report.KindGolden {
			rule := slices.IndexFunc(r.Rules, func(rule report.Rule) bool { return rule.Name == f.Rule })
			try(p.config.Path, p.config.Line(fmt.Sprintf("golden.rules[%d]", rule)))
		}
		try(f.Trace, 1)
		for _, t := range p.config.Targets {
			if t.Name != f.Target {
				continue
			}
			source, _ := config.SplitObject(t.Python + t.Node + t.OpenAPI)
			for _, word := range append([]string{source}, t.Command...) {
				if path := p.inProject(word); filepath.Ext(word) != "" {
					try(path, declaration(path, f.Tool))
				}
			}
		}
		try(p.config.Path, p.config.Line("targets."+f.Target))
	}
}

// declaration returns the first line of a source file that seems to define the tool, or 0.
func declaration(path, tool string) int {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4<<20 || tool == "" {
		return 0
	}
	data, _ := os.ReadFile(path)
	for _, form := range []string{"def %s(", "function %s(", `"%s"`, "'%s'", "const %s ", ": %s\n"} {
		if before, _, ok := strings.Cut(string(data), fmt.Sprintf(form, tool)); ok {
			return 1 + strings.Count(before, "\n")
		}
	}
	return 0
}

// portableLine is a replay command for the root of any checkout of this repository.
// failure is a token, or a committed file.
func (p *Project) portableLine(failure string) string {
	root := repository()
	wd, _ := os.Getwd()
	here, _ := filepath.Rel(root, wd)
	if !p.flags.given() && p.config.Path != "" {
		words := []string{"agentkit", "replay", cmp.Or(inRepository(root, failure), failure)}
		if path := cmp.Or(inRepository(root, p.config.Path), p.config.Path); path != "agentkit.yaml" {
			words = append(words, "-c", path)
		}
		return inert.Command(words...)
	}
	line := p.commandLine("replay", failure)
	if back, err := filepath.Rel(wd, root); err == nil && root != filepath.Dir(root) {
		line = strings.ReplaceAll(line, root+string(filepath.Separator), filepath.ToSlash(back)+"/")
	}
	if here != "." {
		line = inert.Command("cd", "./"+filepath.ToSlash(here)) + " && " + line
	}
	before, after, _ := strings.Cut(line, failure) // a token looks much like a credential
	return before + failure + p.secrets().String(after)
}
