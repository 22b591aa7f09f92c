package comment

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/agentkit/agentkit/internal/json/jsonval"
	"github.com/agentkit/agentkit/internal/text/lazy"
	"github.com/agentkit/agentkit/internal/text/textfile"
)

// An event is what started a workflow: a pull request's number, or else the branch
// (as owner:name) and the commit to find it by.
type event struct {
	number       int
	head, commit string
}

// A trigger is a workflow run, a check run or a check suite.
type trigger struct {
	PullRequests []struct {
		Number int
		Base   struct{ Repo struct{ URL string } }
	} `json:"pull_requests"`
	HeadBranch     string                                 `json:"head_branch"`
	HeadSHA        string                                 `json:"head_sha"`
	HeadRepository struct{ Owner struct{ Login string } } `json:"head_repository"`
}

var numberInRef = lazy.Regexp(`^refs/pull/(\d+)/|gh-readonly-queue/.*/pr-(\d+)-[0-9a-f]+$`)

func readEvent() (event, error) {
	var payload struct {
		PullRequest struct{ Number int } `json:"pull_request"`
		Issue       struct {
			Number      int
			PullRequest any `json:"pull_request"`
		}
		MergeGroup struct {
			HeadRef string `json:"head_ref"`
		} `json:"merge_group"`
		WorkflowRun trigger `json:"workflow_run"`
		CheckRun    trigger `json:"check_run"`
		CheckSuite  trigger `json:"check_suite"`
	}
	if path := os.Getenv("GITHUB_EVENT_PATH"); path != "" {
		data, err := textfile.Read(path, 32<<20)
		if err == nil {
			err = jsonval.Unmarshal(path, data, &payload)
		}
		if err != nil {
			return event{}, fmt.Errorf("GITHUB_EVENT_PATH: %w; name the pull request with --pr", err)
		}
	}
	e := event{number: payload.PullRequest.Number}
	if payload.Issue.PullRequest != nil {
		e.number = payload.Issue.Number
	}
	for _, t := range []trigger{payload.WorkflowRun, payload.CheckRun, payload.CheckSuite} {
		for _, pr := range t.PullRequests {
			// The list also has the pull requests that forks opened from this branch for themselves.
			if repo := strings.ToLower(pr.Base.Repo.URL); repo == "" || strings.HasSuffix(repo, "/"+strings.ToLower(os.Getenv("GITHUB_REPOSITORY"))) {
				e.number = cmp.Or(e.number, pr.Number)
			}
		}
	}
	if m := numberInRef().FindStringSubmatch(cmp.Or(payload.MergeGroup.HeadRef, os.Getenv("GITHUB_REF"))); m != nil && e.number == 0 {
		e.number, _ = strconv.Atoi(m[1] + m[2])
	}
	if run := payload.WorkflowRun; run.HeadRepository.Owner.Login != "" {
		e.head, e.commit = run.HeadRepository.Owner.Login+":"+run.HeadBranch, run.HeadSHA
	}
	if e.number == 0 && e.head == "" {
		return e, fmt.Errorf("the %s event has no pull request; name one with --pr", cmp.Or(os.Getenv("GITHUB_EVENT_NAME"), "job's"))
	}
	return e, nil
}
