package guard

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestEachPrimitiveLinksLittle(t *testing.T) {
	heavy := regexp.MustCompile(`agentkit/(?:fuzz|replay|report|golden|guard\n)|go-github|go-junit|cel-go`)
	for _, name := range []string{"vet", "cast", "fit", "scan", "budget", "egress", "stats"} {
		deps, err := exec.Command("go", "list", "-deps", "./"+name).Output()
		if err != nil || heavy.Match(deps) || strings.Contains(string(deps), "tiktoken") != (name == "fit") {
			t.Errorf("%s: %v\n%s", name, err, deps)
		}
	}
}
