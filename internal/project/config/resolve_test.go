package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func lookup(name string) (string, bool) {
	value, ok := map[string]string{"SHOP_TOKEN": "t0ken-value", "USER_ID": "u-17", "PIN": "12345678", "EMPTY": ""}[name]
	return value, ok
}

func TestSplitCommand(t *testing.T) {
	for line, want := range map[string][]string{
		`node  "a b" 'c "d"' e\ f ""`:      {"node", "a b", `c "d"`, "e f", ""},
		`x ${A:-a b}/c "${scratch}" $HOME`: {"x", "${A:-a b}/c", "${scratch}", "$HOME"},
		`C:\tools\new.exe .\a.js a\\b`:     {`C:\tools\new.exe`, `.\a.js`, `a\b`},
		"a \\\n  b\nc\n":                   {"a", "b", "c"},
		`sh -c "a | b"`:                    {"sh", "-c", "a | b"},
		`a "b`:                             nil,
		"cd x && a":                        nil,
		"a 2> log":                         nil,
		"a\u00a0b":                         nil,
		"A=1 a":                            nil,
		" ":                                nil,
	} {
		if got, err := SplitCommand(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("SplitCommand(%q) = %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	t.Setenv("OUTER_SECRET", "from-the-process")
	config := must(load(t, `
targets:
  shop:
    command: [node, server.js, seeded.json, "${scratch}", --api-key, k3y-value, "$${HOME}"]
    env: {B: "${EMPTY:-${scratch}/db}", A: "${SHOP_TOKEN}", C: "${EMPTY}"}
    fixtures: seed
    dir: ${scratch}
    examples:
      login:
        - {user: "${USER_ID}", password: hunter22, note: "${ABSENT:-none} ${a + b} $${c}"}
        - {password: other, token: "Bearer ${PIN}", to: ["db://${USER_ID}:pw@db.invalid"]}
`))
	for _, file := range []string{"node", "server.js", "seeded.json", "seed/seeded.json"} {
		write(t, file, "")
	}
	got := must(config.Targets[0].Resolve(config.Dir, lookup))
	for name, want := range map[string]string{
		"OUTER_SECRET": "from-the-process", "SHOP_TOKEN": "t0ken-value", "command.api-key": "k3y-value",
		"example.login.password": "hunter22", "PIN": "12345678", "USER_ID": "",
	} {
		if got.Secrets[name] != want {
			t.Errorf("secret %s is not %q", name, want)
		}
	}
	got.Secrets = nil
	want := &Resolved{
		Command: []string{"node", filepath.Join(config.Dir, "server.js"), "seeded.json", "${scratch}", "--api-key", "k3y-value", "${HOME}"},
		Env:     []string{"A=t0ken-value", "B=${scratch}/db", "C="},
		Dir:     "${scratch}", Fixtures: filepath.Join(config.Dir, "seed"), Base: config.Dir,
		Examples: map[string][]object{"login": {
			{"user": "${USER_ID}", "password": "${example.login.password}", "note": "none ${a + b} ${c}"},
			{"password": "${example.login.2.password}", "token": "Bearer ${PIN}", "to": []any{"${example.login.2.to}"}},
		}},
		Vars: map[string]string{
			"USER_ID": "u-17", "PIN": "12345678", "example.login.password": "hunter22",
			"example.login.2.password": "other", "example.login.2.to": "db://u-17:pw@db.invalid",
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if config.Targets[0].Examples["login"][0]["password"] != "hunter22" {
		t.Error("Resolve changed the target")
	}
}

func TestResolveErrors(t *testing.T) {
	for text, want := range map[string]string{
		shop("env:", "  A: b", "  T: ${NOPE}"):    "agentkit.yaml:6: targets.shop.env.T needs ${NOPE}, which is not set; set NOPE",
		"targets:\n  a:\n    command: x ${NOPE}":  "agentkit.yaml:3: targets.a.command needs ${NOPE}",
		shop("examples:", "  a: {b: '${NOPE}'}"):  "agentkit.yaml:5: targets.shop.examples.a[0].b needs ${NOPE}",
		shop("dir: ${SCRATCH}"):                   "did you mean ${scratch}?",
		shop("dir: ${env:A}"):                     "malformed ${...}",
		shop("dir: ${A"):                          "malformed ${...}",
		shop("dir: absent"):                       "which does not exist",
		shop("dir: ${scratch}/.."):                "agentkit.yaml:4: targets.shop.dir is not inside ${scratch}",
		shop("fixtures: agentkit.yaml"):           "which is a file",
		shop("fixtures: ${scratch}"):              "cannot be in ${scratch}",
		"targets:\n  a:\n    command: '${EMPTY}'": "names no program",
	} {
		config := must(load(t, text))
		if _, err := config.Targets[0].Resolve(config.Dir, lookup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestResolveWithoutFile(t *testing.T) {
	target := &Target{Name: "shop", Command: []string{"./shop", "${USER_ID}"}}
	if got := must(target.Resolve(".", lookup)); got.Dir != must(os.Getwd()) || !slices.Equal(got.Command, []string{"./shop", "u-17"}) {
		t.Errorf("got %q in %s", got.Command, got.Dir)
	}
	target.Command[1] = "${NOPE}"
	if _, err := target.Resolve(".", lookup); err == nil || !strings.HasPrefix(err.Error(), "command[1] needs ${NOPE}") {
		t.Errorf("got %v", err)
	}
}
