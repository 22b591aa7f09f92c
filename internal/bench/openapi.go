package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentkit/agentkit/report"
)

const (
	openAPISeconds = "60"
	openAPIRuns    = 3
)

// A tally is what one contender did over all its runs.
type tally struct {
	failing       map[string]int // by operation: the runs in which it had a server error
	seconds       []string
	flaky, intact int
}

func (t *tally) add(seconds float64, failing map[string]bool, intact bool) {
	t.seconds = append(t.seconds, fmt.Sprintf("%.0f", seconds))
	for operation := range failing {
		t.failing[operation]++
	}
	if intact {
		t.intact++
	}
}

// serverErrors runs agentkit and Schemathesis on a FastAPI application with a database, for the same time each.
func serverErrors(b *bench) {
	source := os.Getenv("AGENTKIT_FASTAPI_TEMPLATE")
	if source == "" {
		fmt.Println("Left out: set AGENTKIT_FASTAPI_TEMPLATE to a checkout of fastapi/full-stack-fastapi-template with its .venv.")
		return
	}
	peer := filepath.Join(b.install("internal/bench/testdata/schemathesis"), "schemathesis")
	db := startPostgres()
	defer db.stop()
	app := newTemplate(must(filepath.Abs(source)), must(os.MkdirTemp(b.dir, "app")), db)
	ours, theirs := &tally{failing: map[string]int{}}, &tally{failing: map[string]int{}}
	for run := range openAPIRuns {
		seed := fmt.Sprint(run + 1)
		header, routes := runSchemathesis(peer, app, seed, theirs)
		b.runAgentkit(app, seed, header, routes, ours)
	}

	fmt.Printf("| Runs with a server error, of %d | agentkit | Schemathesis |\n| --- | --- | --- |\n", openAPIRuns)
	all := maps.Clone(ours.failing)
	maps.Copy(all, theirs.failing)
	for _, operation := range slices.Sorted(maps.Keys(all)) {
		fmt.Printf("| `%s` | %d | %d |\n", operation, ours.failing[operation], theirs.failing[operation])
	}
	fmt.Printf("| **Operations** | %d | %d |\n", len(ours.failing), len(theirs.failing))
	fmt.Printf("| Seconds, of %s allowed | %s | %s |\n", openAPISeconds, strings.Join(ours.seconds, ", "), strings.Join(theirs.seconds, ", "))
	fmt.Printf("| Runs that left the caller's login, password and rights alone | %d | %d |\n", ours.intact, theirs.intact)
	fmt.Printf("| Findings called flaky | %d | |\n", ours.flaky)
}

// runSchemathesis counts every 5xx that it was answered, whether it reports that or not.
func runSchemathesis(program string, app *template, seed string, into *tally) (header string, routes []route) {
	app.freshDatabase()
	origin, header, stop := app.serve()
	defer stop()
	routes = fetchRoutes(origin + documentPath)
	dir := must(os.MkdirTemp(app.workDir, "schemathesis"))
	peer := &bench{dir: dir}
	m := peer.measure(program, "run", origin+documentPath, "--header", header, "--checks", "not_a_server_error",
		"--max-time", openAPISeconds, "--seed", seed, "--report", "har", "--report-har-path", "calls.har")
	var har struct {
		Log struct {
			Entries []struct {
				Request  struct{ Method, URL string }
				Response struct{ Status int }
			}
		}
	}
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "calls.har"))), &har))
	failing := map[string]bool{}
	for _, e := range har.Log.Entries {
		called := e.Request.Method + " " + must(url.Parse(e.Request.URL)).EscapedPath()
		i := slices.IndexFunc(routes, func(r route) bool { return r.pattern.MatchString(called) })
		if e.Response.Status >= 500 && i >= 0 {
			failing[routes[i].name] = true
		}
	}
	check(os.RemoveAll(dir))
	into.add(m.seconds, failing, app.account("app") == app.account("seed"))
	return header, routes
}

// runAgentkit counts only the exceptions that it reports as errors.
func (b *bench) runAgentkit(app *template, seed, header string, routes []route, into *tally) {
	app.freshDatabase()
	cmd := exec.Command(b.agentkit, "fuzz", "--allow-writes", "--json", "-", "--max-time", openAPISeconds+"s", "--seed", seed, "--header", header,
		"http://127.0.0.1:${port}"+documentPath, "--", app.program("uvicorn"), "app.main:app", "--port", "${port}")
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = app.workDir, app.env("app"), &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != 1 { // the application has faults
		log.Panicf("agentkit: %v\n%s", err, &stderr)
	}
	var results report.Results
	check(json.Unmarshal(out, &results))
	failing := map[string]bool{}
	for _, f := range results.Findings {
		if f.Flaky {
			into.flaky++
		}
		if f.Check != report.Exception || f.Severity != report.Error {
			continue
		}
		for _, r := range routes {
			isAffected := func(other report.Affected) bool { return other.Tool == r.id }
			if f.Tool == r.id || slices.ContainsFunc(f.Also, isAffected) {
				failing[r.name] = true
			}
		}
	}
	into.add(results.Seconds, failing, app.account("app") == app.account("seed"))
}

// A route is one operation of the application.
type route struct {
	id, name string
	pattern  *regexp.Regexp // of the method and the path
}

var quotedPlaceholder = regexp.MustCompile(`\\\{\w+\\\}`)

// fetchRoutes lists the operations, those with a fixed path first.
func fetchRoutes(document string) (routes []route) {
	resp, err := http.Get(document)
	check(err)
	defer resp.Body.Close()
	var doc struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	check(json.NewDecoder(resp.Body).Decode(&doc))
	for path, item := range doc.Paths {
		for method, op := range item {
			name := strings.ToUpper(method) + " " + path
			pattern := quotedPlaceholder.ReplaceAllString(regexp.QuoteMeta(name), "[^/]+")
			routes = append(routes, route{op.OperationID, name, regexp.MustCompile("^" + pattern + "$")})
		}
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(strings.Count(a.name, "{"), strings.Count(b.name, "{")) })
	return routes
}
