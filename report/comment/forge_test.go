package comment

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

const token = "s3cr3t-t0ken-for-tests"

type note struct{ author, body string }

// A fakeForge answers as the REST APIs of GitHub (under /api/v3, as on Enterprise
// Server) and of GitLab (under /api/v4) are documented to, for request 7.
type fakeForge struct {
	url string
	// user owns the token. A name that ends in [bot] is an installation's, which may not ask who it is.
	user string
	// fault may answer in the API's place; do lets the request take effect unseen.
	fault func(w http.ResponseWriter, r *http.Request, do func()) bool

	mu       sync.Mutex
	notes    []note
	requests int
}

func newForge(t *testing.T, kind string) *fakeForge {
	f := &fakeForge{user: "github-actions[bot]"}
	mux := http.NewServeMux()
	reply := func(w http.ResponseWriter, status int, v any) {
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(v)
	}
	show := func(i int) any {
		n := f.notes[i]
		return map[string]any{"id": 1000 + i, "body": n.body, "user": map[string]any{"login": n.author}, "author": map[string]any{"id": len(n.author)}}
	}
	whoAmI := func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(f.user, "[bot]") {
			reply(w, http.StatusForbidden, map[string]any{"message": "Resource not accessible by integration"})
			return
		}
		reply(w, http.StatusOK, map[string]any{"login": f.user, "id": len(f.user)})
	}
	list := func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, page = min(max(size, 20), 100), max(page, 1)
		found := []any{}
		for i := (page - 1) * size; i < min(page*size, len(f.notes)); i++ {
			found = append(found, show(i))
		}
		if page*size < len(f.notes) && kind == "github" {
			w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, f.url, r.URL.Path, size, page+1))
		} else if page*size < len(f.notes) {
			w.Header().Set("X-Next-Page", strconv.Itoa(page+1))
		}
		reply(w, http.StatusOK, found)
	}
	write := func(w http.ResponseWriter, r *http.Request) {
		var sent struct{ Body string }
		if json.NewDecoder(r.Body).Decode(&sent) != nil || utf8.RuneCountInString(sent.Body) > 65536 {
			reply(w, http.StatusUnprocessableEntity, map[string]any{"message": "Validation Failed"})
		} else if id, _ := strconv.Atoi(r.PathValue("id")); id > 0 {
			f.notes[id-1000].body = sent.Body // write access lets a token edit anybody's
			reply(w, http.StatusOK, show(id-1000))
		} else {
			f.notes = append(f.notes, note{f.user, sent.Body})
			reply(w, http.StatusCreated, show(len(f.notes)-1))
		}
	}
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /api/v3/user": whoAmI, "GET /api/v4/user": whoAmI,
		"GET /api/v3/repos/acme/shop/issues/7/comments": list, "GET /api/v4/projects/42/merge_requests/7/notes": list,
		"POST /api/v3/repos/acme/shop/issues/7/comments": write, "POST /api/v4/projects/42/merge_requests/7/notes": write,
		"PATCH /api/v3/repos/acme/shop/issues/comments/{id}": write, "PUT /api/v4/projects/42/merge_requests/7/notes/{id}": write,
		"POST /api/graphql": func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"data": {"viewer": {"login": %q}}}`, f.user)
		},
		"GET /api/v3/repos/acme/shop/pulls": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, map[bool]string{false: `[]`, true: `[{"number": 7, "head": {"sha": "abc"}}]`}[r.FormValue("head") == "fork:fix"])
		},
	} {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := func(w http.ResponseWriter) {
			f.mu.Lock()
			defer f.mu.Unlock()
			mux.ServeHTTP(w, r)
		}
		f.mu.Lock()
		f.requests++
		f.mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+token && r.Header.Get("Private-Token") != token {
			reply(w, http.StatusUnauthorized, map[string]any{"message": "Bad credentials"})
		} else if f.fault == nil || !f.fault(w, r, func() { serve(httptest.NewRecorder()) }) {
			serve(w)
		}
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	env := map[string]string{
		"GITHUB_REPOSITORY": "acme/shop", "GITHUB_API_URL": f.url + "/api/v3", "GITHUB_GRAPHQL_URL": f.url + "/api/graphql",
		"GITHUB_TOKEN": token, "GITHUB_REF": "refs/pull/7/merge", "GITHUB_EVENT_PATH": "",
	}
	if kind == "gitlab" {
		f.user, env = "project_42_bot", map[string]string{
			"GITHUB_REPOSITORY": "", "CI_API_V4_URL": f.url + "/api/v4", "GITLAB_TOKEN": token,
			"CI_PROJECT_ID": "99", "CI_MERGE_REQUEST_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7",
		}
	}
	for name, value := range env {
		t.Setenv(name, value)
	}
	return f
}
