// Package comment keeps one comment with the results on a GitHub pull request or a
// GitLab merge request.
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
	"time"

	"github.com/agentkit/agentkit/internal/text/inert"
	"github.com/agentkit/agentkit/report"
	"github.com/agentkit/agentkit/report/markdown"
)

// Options say where the comment goes, beyond what the CI job's environment does.
type Options struct {
	ID     string // tells apart the comments of several projects on one pull request
	Number int    // of the pull request, if the environment does not have it
	Token  string // in place of GITHUB_TOKEN or GITLAB_TOKEN
	// Timeout limits one request; the default is 10 seconds.
	Timeout time.Duration
}

// A forge holds the comments of one pull request.
type forge interface {
	// find returns the id of this token's own comment that opens with marker, or 0.
	find(ctx context.Context, marker string) (int64, error)
	create(ctx context.Context, body string) error
	edit(ctx context.Context, id int64, body string) error
	// describe names the pull request, and links to the job.
	describe() (name, job string)
}

const (
	maxTries = 4
	maxPages = 100
	maxTime  = 90 * time.Second
)

// Post writes or rewrites the comment, and says what it did.
func Post(ctx context.Context, r *report.Results, opts Options) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	open, wire := openGitHub, &wire{timeout: cmp.Or(opts.Timeout, 10*time.Second)}
	if os.Getenv("GITHUB_REPOSITORY") == "" {
		if open = openGitLab; os.Getenv("CI_API_V4_URL")+os.Getenv("GITLAB_CI") == "" {
			return "", errors.New("this is neither GitHub Actions (GITHUB_REPOSITORY) nor GitLab CI (CI_API_V4_URL); --markdown writes the same text to a file")
		}
	}
	f, err := open(opts, wire)
	if err != nil {
		return "", err
	}
	marker := "<!-- agentkit:" + url.QueryEscape(cmp.Or(opts.ID, "default")) + " -->"
	body := marker + "\n" + markdown.Fit(r, markdown.CommentLimit-len(marker))
	if _, job := f.describe(); job != "" && len(job) < 500 && !strings.ContainsAny(job, "<>() \n") {
		body += "\n[The job and its artifacts](" + job + ")\n"
	}
	did, err := keep(ctx, f, wire, marker, body)
	if err != nil {
		return "", explain(inert.Cut(strings.ReplaceAll(err.Error(), wire.token, "[redacted]"), 400), wire)
	}
	name, _ := f.describe()
	return did + " the comment on " + name, nil
}

// keep looks for the comment before every try, since a request that failed may
// still have made it.
func keep(ctx context.Context, f forge, wire *wire, marker, body string) (did string, err error) {
	underWay := false // a request to create it was never answered, so it may yet take effect
	for try := 1; ; try++ {
		var id int64
		switch id, err = f.find(ctx, marker); {
		case err != nil:
		case id != 0:
			did, err = "Updated", f.edit(ctx, id, body)
		case underWay:
			return "", errors.New("the request to create it got no answer in time; it is not sent again, as that could make two")
		default:
			did, err = "Posted", f.create(ctx, body)
			underWay = wire.timedOut || wire.status == http.StatusGatewayTimeout
		}
		if err == nil {
			return did, nil
		}
		wait, passing := wire.backOff(try)
		deleted := id != 0 && wire.status == http.StatusNotFound
		if deadline, _ := ctx.Deadline(); !passing && !deleted || try == maxTries || wire.timeouts > 1 || wait >= time.Until(deadline) {
			return "", err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func explain(failure string, wire *wire) error {
	switch wait, _ := wire.backOff(0); {
	case wire.limited():
		return fmt.Errorf("the API is rate-limited (%d) and asks to wait %s; run `agentkit report --comment` later", wire.status, wait.Round(time.Second))
	case wire.timedOut:
		return fmt.Errorf("%s did not answer within %s", wire.host, wire.timeout)
	case wire.status == http.StatusUnauthorized, wire.status == http.StatusForbidden, wire.status == http.StatusNotFound:
		return fmt.Errorf("%s; %s", failure, wire.advice)
	}
	return errors.New(failure)
}
