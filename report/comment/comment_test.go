package comment

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentkit/agentkit/report"
)

func onBoth(t *testing.T, test func(*testing.T, *fakeForge)) {
	for _, kind := range []string{"github", "gitlab"} {
		t.Run(kind, func(t *testing.T) { test(t, newForge(t, kind)) })
	}
}

func post(t *testing.T, score int, id string) {
	t.Helper()
	if _, err := Post(t.Context(), &report.Results{Score: score}, Options{ID: id}); err != nil {
		t.Fatal(err)
	}
}

func TestOneCommentForEachID(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fakeForge) {
		post(t, 10, "api")
		post(t, 20, "api-2 -->")
		post(t, 30, "api")
		if len(f.notes) != 2 || !strings.Contains(f.notes[0].body, "30/100") || !strings.Contains(f.notes[1].body, "20/100") {
			t.Errorf("got %q", f.notes)
		}
	})
}

func TestOnlyItsOwnCommentIsEdited(t *testing.T) {
	test := func(t *testing.T, f *fakeForge) {
		post(t, 10, "")
		own := f.notes[0]
		others := append(slices.Repeat([]note{{"ann", "nice"}}, 230),
			note{"ann", own.body}, note{"dependabot[bot]", own.body}, note{f.user, "> " + own.body})
		f.notes = append(slices.Clone(others), own) // on the third page
		post(t, 20, "")
		if last := len(others); len(f.notes) != last+1 || !slices.Equal(f.notes[:last], others) || !strings.Contains(f.notes[last].body, "20/100") {
			t.Errorf("as %s: got %.80q", f.user, f.notes[230:])
		}
	}
	onBoth(t, test)
	for _, user := range []string{"release-manager", "our-app[bot]"} {
		f := newForge(t, "github")
		f.user = user
		test(t, f)
	}
}

func TestAHugeReportFits(t *testing.T) {
	f, r := newForge(t, "github"), &report.Results{}
	for i := range 3000 {
		r.Findings = append(r.Findings, report.Finding{ID: fmt.Sprint(i), Tool: "t", Severity: report.Error, Message: strings.Repeat("😀`", 300)})
	}
	r.Findings = append(r.Findings, report.Finding{Kind: report.KindGolden, Rule: "the last rule", Severity: report.Error})
	if _, err := Post(t.Context(), r, Options{}); err != nil {
		t.Fatal(err)
	}
	if body := f.notes[0].body; !strings.Contains(body, "more findings left out") || !strings.Contains(body, "the last rule") {
		t.Errorf("the comment ends:\n%s", body[len(body)-600:])
	}
}

func TestAFailingAPI(t *testing.T) {
	refuse := func(status int, headers ...string) func(http.ResponseWriter, *http.Request, func()) {
		return func(w http.ResponseWriter, _ *http.Request, _ func()) {
			for pair := range slices.Chunk(headers, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"message": "no, %s"}`, token)
		}
	}
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another host was followed") }))
	defer elsewhere.Close()
	for name, c := range map[string]struct {
		fault func(http.ResponseWriter, *http.Request, func())
		times int32 // that a write meets it
		notes int
		err   string
	}{
		"a fork's token":       {refuse(403), 99, 0, "403"},
		"429, once":            {refuse(429, "Retry-After", "0"), 1, 1, ""},
		"a secondary limit":    {refuse(403, "Retry-After", "0"), 2, 1, ""},
		"429 for ever":         {refuse(429, "Retry-After", "0"), 99, 0, "rate-limited"},
		"an hour's wait":       {refuse(403, "X-Ratelimit-Remaining", "0", "X-Ratelimit-Reset", fmt.Sprint(time.Now().Unix()+3600)), 99, 0, "rate-limited"},
		"a redirect elsewhere": {refuse(307, "Location", elsewhere.URL, "Retry-After", "0"), 99, 0, "not sent on"},
		"502 after the write": {func(w http.ResponseWriter, r *http.Request, do func()) {
			do()
			refuse(502, "Retry-After", "0")(w, r, do)
		}, 1, 1, ""},
		"a write that hangs": {func(_ http.ResponseWriter, r *http.Request, _ func()) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}, 1, 0, "could make two"},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, f *fakeForge) {
				var writes atomic.Int32
				f.fault = func(w http.ResponseWriter, r *http.Request, do func()) bool {
					meets := r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "graphql") && writes.Add(1) <= c.times
					if meets {
						c.fault(w, r, do)
					}
					return meets
				}
				_, err := Post(t.Context(), &report.Results{}, Options{Timeout: 2 * time.Second})
				if text := fmt.Sprint(err); (err == nil) != (c.err == "") || !strings.Contains(text, c.err) || strings.Contains(text, token) {
					t.Errorf("got the error %v, want %q", err, c.err)
				}
				if len(f.notes) != c.notes || f.requests > 2+2*maxTries {
					t.Errorf("%d comments after %d requests, want %d", len(f.notes), f.requests, c.notes)
				}
			})
		})
	}
}

func TestEachEventNamesItsPullRequest(t *testing.T) {
	const own, forks = `{"number": 7, "base": {"repo": {"url": "https://api.example/repos/acme/shop"}}}`, `{"number": 1, "base": {"repo": {"url": "https://api.example/repos/fork/shop"}}}`
	const fromFork = `{"workflow_run": {"pull_requests": [], "head_branch": "fix", "head_sha": "%s", "head_repository": {"owner": {"login": "fork"}}}}`
	for payload, posts := range map[string]bool{
		`{"number": 7, "pull_request": {"number": 7}}`:                                     true,
		`{"review": {}, "pull_request": {"number": 7}}`:                                    true,
		`{"issue": {"number": 7, "pull_request": {"url": ""}}}`:                            true,
		`{"issue": {"number": 7}}`:                                                         false,
		`{"merge_group": {"head_ref": "refs/heads/gh-readonly-queue/v1/x/pr-7-f00dfeed"}}`: true,
		`{"workflow_run": {"pull_requests": [` + forks + `,` + own + `]}}`:                 true,
		`{"check_run": {"pull_requests": [` + own + `]}}`:                                  true,
		`{"check_suite": {"pull_requests": [` + own + `]}}`:                                true,
		fmt.Sprintf(fromFork, "abc"):                                                       true,
		fmt.Sprintf(fromFork, "outdated"):                                                  false,
		`{"ref": "refs/heads/main", "commits": []}`:                                        false,
	} {
		f, path := newForge(t, "github"), filepath.Join(t.TempDir(), "event.json")
		if err := os.WriteFile(path, []byte(payload), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("GITHUB_EVENT_PATH", path)
		t.Setenv("GITHUB_REF", "refs/heads/main")
		_, err := Post(t.Context(), &report.Results{}, Options{})
		if posts != (len(f.notes) == 1) || !posts && !strings.Contains(fmt.Sprint(err), "--pr") {
			t.Errorf("%s: %d comments, error %v", payload, len(f.notes), err)
		}
	}
}
