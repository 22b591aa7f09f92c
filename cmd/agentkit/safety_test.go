package main

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"
)

func TestPathsStayInScratch(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"in the project": "", "in scratch": "--dir ${scratch}"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			args := append(words(flags+" --allow-writes --cases 500 --writable . -- fake -scratch ${scratch} -journal"), w.path("journal"), "delete_file", "delete_files")
			w.results(passes, "fuzz", args...)
			if outside := w.noted("outside "); len(outside) > 0 {
				t.Errorf("%d calls reach outside the scratch folder:\n%s", len(outside), strings.Join(outside[:min(len(outside), 10)], "\n"))
			}
			for _, key := range words("path paths") {
				if len(w.noted("inside "+key+"\n")) == 0 {
					t.Errorf("%s was never given a path", key)
				}
			}
		})
	}
}

func TestGeneratedHostsAreInvalid(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.results(passes, "fuzz", words("--cases 500 --writable . -- fake -journal journal fetch_page")...)
	hosts := map[string]map[string]bool{"url": {}, "link": {}, "host": {}, "email": {}}
	for _, line := range w.noted("call fetch_page ") {
		var args map[string]any
		_ = json.Unmarshal([]byte(line), &args) // some calls have no object
		for key, seen := range hosts {
			text, _ := args[key].(string)
			if key == "host" || key == "email" {
				text = "//" + text
			}
			// A word without a dot is odd text, not a name on the internet.
			if u, err := url.Parse(text); err == nil && (strings.ContainsAny(u.Hostname(), ".:") || u.Hostname() == "localhost") {
				seen[u.Hostname()] = true
			}
		}
	}
	for key, seen := range hosts {
		if len(seen) == 0 {
			t.Errorf("%s was never given a host", key)
		}
		for host := range seen {
			// Neither name will ever be given out. Email validators refuse the first.
			if tld := path.Ext(strings.ToLower(host)); tld != ".invalid" && tld != ".example" {
				t.Errorf("%s was given the host %.100q", key, host)
			}
		}
	}
}

func TestCapsHoldAsTheServerCounts(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, setting, counted string
		limit                  int
	}{
		{"target", "max_calls: 40", "call ", 40},
		{"tool", "tools: {get_time: {max_calls: 7}}", "call get_time ", 7},
		{"faulty tool", "tools: {get_price: {max_calls: 7}}", "call get_price ", 7},
		{"tool that others need", "tools: {create_ticket: {max_calls: 3}}", "call create_ticket ", 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			w.write("agentkit.yaml", `targets:
  fake:
    command: fake -journal journal get_time get_price create_ticket get_ticket
    writable: [.]
    allow_writes: true
    `+tc.setting)
			r := w.results([]int{0, exitGate}, "test")
			if n := len(w.noted(tc.counted)); n == 0 || n > tc.limit {
				t.Errorf("the server got %d calls, want 1 to %d", n, tc.limit)
			}
			if n := len(w.noted("call ")); r.Calls != n {
				t.Errorf("the results count %d calls, the server %d", r.Calls, n)
			}
		})
	}
}

func TestSecretsAreInNoOutput(t *testing.T) {
	t.Parallel()
	const token, password = "zq81-made-up-token-77x", "made-up-horse-battery"
	w := newWorkspace(t)
	w.env = append(w.env, "SHOP_TOKEN="+token, "FAKE_PASSWORD="+password)
	w.write("agentkit.yaml", `targets:
  fake:
    command: fake get_account
    env: {FAKE_TOKEN: "${SHOP_TOKEN}"}
    examples:
      get_account: {mode: plain, password: `+password+`}
`)
	check := func(where, text string) {
		for _, secret := range []string{token, password} {
			if strings.Contains(text, secret) {
				t.Errorf("%s holds %s:\n%.2000s", where, secret, text)
			}
		}
	}
	run := func(code int, line string) {
		stdout, stderr := w.run([]int{code}, words(line)...)
		check("the output of "+line, stdout+stderr)
	}
	r := w.results(fails, "test")
	run(0, "test --dry-run")
	run(1, "test --json test.json --junit test.xml")
	run(1, "replay --keep --json replay.json --junit replay.xml "+r.Findings[0].Failure)
	run(2, "fuzz --json start.json --junit start.xml --env FAKE_TOKEN="+token+" -- fake -start exit")
	run(1, "fuzz --json flag.json --env FAKE_TOKEN="+token+" -- fake get_price")
	must(t, fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "agentkit.yaml" {
			check(name, w.read(name))
		}
		return err
	}))
}
