package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/mattn/go-shellwords"

	"github.com/agentkit/agentkit/golden"
	"github.com/agentkit/agentkit/guard"
	"github.com/agentkit/agentkit/internal/project/config"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	commandLine = regexp.MustCompile("(?m)(?:^|^ +- |`)agentkit ([a-z][^`#>\n]*)")
	link        = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
)

func TestTheManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			data, err := os.ReadFile(page)
			must(t, err)
			for _, block := range codeBlock.FindAllStringSubmatch(string(data), -1) {
				switch language, text := block[1], block[2]; {
				case language == "console":
					runTranscript(t, text)
				case language == "yaml" && !strings.Contains(text, "steps:") && !strings.Contains(text, "script:"):
					loadConfig(t, text)
				case language == "sh" || language == "yaml":
					parseCommands(t, text)
				}
			}
			prose := codeBlock.ReplaceAllString(string(data), "")
			parseCommands(t, strings.Join(regexp.MustCompile("`agentkit [^`]+`").FindAllString(prose, -1), "\n"))
			for _, m := range link.FindAllStringSubmatch(prose, -1) {
				target, err := data, error(nil)
				if m[1] != "" {
					target, err = os.ReadFile(filepath.Join(filepath.Dir(page), m[1]))
				}
				if err != nil || m[2] != "" && !strings.Contains(strings.ToLower(string(target)), "# "+strings.ReplaceAll(m[2], "-", " ")+"\n") {
					t.Errorf("the link %s leads nowhere", m[0])
				}
			}
		})
	}
}

func runTranscript(t *testing.T, text string) {
	for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
		line, want, _ := strings.Cut(step, "\n")
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = t.TempDir()
		got, _ := cmd.CombinedOutput()
		if diff := cmp.Diff(strings.TrimRight(want, "\n"), strings.TrimRight(string(got), "\n")); diff != "" {
			t.Errorf("%s (-docs +got):\n%s", line, diff)
		}
	}
}

func loadConfig(t *testing.T, text string) {
	w := newWorkspace(t)
	w.write("agentkit.yaml", text)
	c, err := config.Load(w.path("agentkit.yaml"))
	must(t, err)
	rules, err := golden.Compile(c.Golden)
	must(t, err)
	_, err = guard.New(c.Guard, rules, w.dir)
	must(t, err)
}

func parseCommands(t *testing.T, text string) {
	for _, m := range commandLine.FindAllStringSubmatch(text, -1) {
		args, err := shellwords.Parse(regexp.MustCompile(`"\$\(\(.*?\)\)`).ReplaceAllString(m[1], `"1`))
		must(t, err)
		cmd, rest, err := rootCommand().Find(args)
		if args[0] == "completion" { // cobra adds it as it runs
			continue
		}
		// Prose may name a flag without its value.
		if cmd.InitDefaultHelpFlag(); err == nil {
			err = cmd.ParseFlags(append(rest, "1"))
		}
		if err != nil {
			t.Errorf("agentkit %s: %v", m[1], err)
		}
	}
}
