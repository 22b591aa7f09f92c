package comment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/google/go-github/v62/github"
)

type gitHub struct {
	wire        *wire
	base        *url.URL
	owner, repo string
	event       event
	login       string // of the token
}

func openGitHub(opts Options, w *wire) (_ forge, err error) {
	g := &gitHub{wire: w, event: event{number: opts.Number}}
	if g.owner, g.repo, _ = strings.Cut(os.Getenv("GITHUB_REPOSITORY"), "/"); g.repo == "" {
		return nil, errors.New("GITHUB_REPOSITORY must be owner/name")
	}
	if g.base, err = w.aim("GITHUB_API_URL", cmp.Or(os.Getenv("GITHUB_API_URL"), "https://api.github.com")); err != nil {
		return nil, err
	}
	if opts.Number == 0 {
		if g.event, err = readEvent(); err != nil {
			return nil, err
		}
	}
	w.header, w.token = "Authorization", strings.TrimSpace(cmp.Or(opts.Token, os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
	w.advice = "the token needs `permissions: pull-requests: write`, which a pull request from a fork does not get"
	if w.token == "" {
		return nil, errors.New("there is no token; give the step `env: GITHUB_TOKEN: ${{ github.token }}`")
	}
	return g, nil
}

// api returns a new client, since one that has met a rate limit refuses by itself.
func (g *gitHub) api() *github.Client {
	client := github.NewClient(&http.Client{Transport: g.wire})
	client.BaseURL, client.UserAgent = g.base, "agentkit"
	return client
}

func (g *gitHub) describe() (name, job string) {
	if server, run := os.Getenv("GITHUB_SERVER_URL"), os.Getenv("GITHUB_RUN_ID"); server != "" && run != "" {
		job = fmt.Sprintf("%s/%s/%s/actions/runs/%s", server, g.owner, g.repo, run)
	}
	return fmt.Sprintf("%s/%s#%d", g.owner, g.repo, g.event.number), job
}

// identify finds out whose token this is. That of a workflow or an app may not
// ask the REST API.
func (g *gitHub) identify(ctx context.Context) (string, error) {
	user, _, err := g.api().Users.Get(ctx, "")
	if _, passing := g.wire.backOff(0); err == nil || passing {
		return user.GetLogin(), err
	}
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	if address := os.Getenv("GITHUB_GRAPHQL_URL"); strings.HasPrefix(address, g.wire.scheme+"://"+g.wire.host+"/") {
		req, err := g.api().NewRequest(http.MethodPost, address, map[string]string{"query": "{viewer{login}}"})
		if err == nil {
			_, err = g.api().Do(ctx, req, &answer)
		}
		if _, passing := g.wire.backOff(0); err != nil && passing {
			return "", err
		}
	}
	return strings.TrimSuffix(cmp.Or(answer.Data.Viewer.Login, "github-actions"), "[bot]") + "[bot]", nil
}

// lookUp finds the pull request of a fork's branch, which the event does not name.
func (g *gitHub) lookUp(ctx context.Context) (int, error) {
	open, _, err := g.api().PullRequests.List(ctx, g.owner, g.repo, &github.PullRequestListOptions{State: "open", Head: g.event.head})
	for _, pr := range open {
		if pr.GetHead().GetSHA() == g.event.commit {
			return pr.GetNumber(), nil
		}
	}
	return 0, cmp.Or(err, fmt.Errorf("no open pull request has the commit %.12s at its head; name one with --pr", g.event.commit))
}

func (g *gitHub) find(ctx context.Context, marker string) (_ int64, err error) {
	if g.event.number == 0 {
		if g.event.number, err = g.lookUp(ctx); err != nil {
			return 0, err
		}
	}
	if g.login == "" {
		if g.login, err = g.identify(ctx); err != nil {
			return 0, err
		}
	}
	page := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: 100}}
	for range maxPages {
		comments, resp, err := g.api().Issues.ListComments(ctx, g.owner, g.repo, g.event.number, page)
		if err != nil {
			return 0, err
		}
		for _, c := range comments {
			if strings.HasPrefix(c.GetBody(), marker) && strings.EqualFold(c.GetUser().GetLogin(), g.login) {
				return c.GetID(), nil
			}
		}
		if page.Page = resp.NextPage; page.Page == 0 {
			return 0, nil
		}
	}
	return 0, errTooMany
}

var errTooMany = fmt.Errorf("there are more than %d pages of comments to look through", maxPages)

func (g *gitHub) create(ctx context.Context, body string) error {
	_, _, err := g.api().Issues.CreateComment(ctx, g.owner, g.repo, g.event.number, &github.IssueComment{Body: &body})
	return err
}

func (g *gitHub) edit(ctx context.Context, id int64, body string) error {
	_, _, err := g.api().Issues.EditComment(ctx, g.owner, g.repo, id, &github.IssueComment{Body: &body})
	return err
}
