// Comment keeps one comment on a pull request up to date, for the GitHub Action. With the argument "start", it replaces an
// earlier verdict with a placeholder. Otherwise it posts the report that it reads from stdin.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/format"
)

func main() {
	var err error
	t := fromEnvironment()
	if slices.Contains(os.Args[1:], "start") {
		err = t.withdraw(context.Background())
	} else {
		report, _ := io.ReadAll(os.Stdin) // publish handles an empty report
		err = t.publish(context.Background(), string(report))
	}
	if err != nil { // for example in a fork, whose token is read-only. This does not change the gate's verdict.
		fmt.Printf("::warning::Could not post the pull request comment: %s\n", show.SingleSpaced(show.Inert(err.Error())))
	}
}

// thread is the comment thread of one pull request.
type thread struct {
	github
	repository, number string
	// commit is the head of the pull request that this run measures.
	commit string
	// job names the workflow's job and its matrix values. Together, job and step identify this comment.
	job, step string
}

func fromEnvironment() thread {
	matrix := show.SingleSpaced(os.Getenv("MCPFINE_MATRIX"))
	if matrix == "null" {
		matrix = ""
	}
	return thread{
		github: github{api: os.Getenv("GITHUB_API_URL"), token: os.Getenv("MCPFINE_GITHUB_TOKEN"),
			waits: backoff.NewExponentialBackOff()},
		repository: os.Getenv("GITHUB_REPOSITORY"), number: os.Getenv("MCPFINE_PULL_REQUEST"), commit: os.Getenv("MCPFINE_EVENT_HEAD"),
		job:  strings.TrimSpace(os.Getenv("GITHUB_WORKFLOW") + " / " + os.Getenv("GITHUB_JOB") + " " + matrix),
		step: os.Getenv("GITHUB_ACTION") + " " + os.Getenv("MCPFINE_COMMENT_KEY"),
	}
}

type comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	} `json:"user"`
}

// withdraw removes the previous verdict. It runs before the comparison, so no stale verdict remains if the job is canceled or times out.
func (t thread) withdraw(ctx context.Context) error {
	const text = "## No verdict yet\n\nThe comparison is running. If this comment is not updated, the job was canceled or timed out.\n"
	return t.write(ctx, text, false)
}

func (t thread) publish(ctx context.Context, report string) error {
	if strings.TrimSpace(report) == "" {
		report = "## Not measured: the comparison produced no report\n\nSee the job's log for the cause.\n"
	}
	return t.write(ctx, report, true)
}

// write creates or updates the comment. After a temporary failure it starts again from the search, so a comment that was created
// despite an error is not duplicated.
func (t thread) write(ctx context.Context, text string, mayCreate bool) error {
	if t.number == "" {
		return errors.New("this workflow run is not for a pull request")
	}
	marker := fmt.Sprintf("<!-- mcpfine %.8x -->\n", sha256.Sum256([]byte(t.job+"\n"+t.step)))
	footer := fmt.Sprintf("<sub>For commit %.12s, from %s.</sub>\n", t.commit, format.MarkdownText(show.Clip(t.job, 200)))
	body := map[string]string{"body": marker + text + footer}
	return t.retry(ctx, func() error {
		own, err := t.find(ctx, marker)
		if err != nil || own == nil && !mayCreate {
			return err
		}
		if err := t.checkCommitIsLatest(ctx); err != nil {
			return err
		}
		if own != nil {
			return t.request(ctx, http.MethodPatch, fmt.Sprintf("/repos/%s/issues/comments/%d", t.repository, own.ID), body, new(comment))
		}
		return t.request(ctx, http.MethodPost, t.comments(), body, new(comment))
	})
}

func (t thread) comments() string {
	return "/repos/" + t.repository + "/issues/" + t.number + "/comments"
}

// checkCommitIsLatest keeps a slow or repeated run of an old commit from overwriting the verdict on a newer one.
func (t thread) checkCommitIsLatest(ctx context.Context) error {
	var pull struct {
		Head struct {
			SHA string `json:"sha"`
		} `json:"head"`
	}
	err := t.request(ctx, http.MethodGet, "/repos/"+t.repository+"/pulls/"+t.number, nil, &pull)
	if err == nil && t.commit != "" && pull.Head.SHA != t.commit {
		return errors.New("the pull request has a newer commit than the one that this run measured")
	}
	if _, isTemporary := errors.AsType[temporary](err); isTemporary {
		return err
	}
	return nil // a token that can comment may not have permission to read the pull request
}

// find returns the comment with the marker, or nil. It accepts only the token's own comment, because anyone can paste the marker.
// An app's token has no user, and writes as a bot.
func (t thread) find(ctx context.Context, marker string) (*comment, error) {
	var self struct {
		Login string `json:"login"`
	}
	if err, isTemporary := errors.AsType[temporary](t.request(ctx, http.MethodGet, "/user", nil, &self)); isTemporary {
		return nil, err
	}
	isOurs := func(c comment) bool {
		return strings.HasPrefix(c.Body, marker) && (self.Login == "" && c.User.Type == "Bot" || c.User.Login == self.Login)
	}
	const perPage = 100
	for page := 1; ; page++ {
		var found []comment
		path := fmt.Sprintf("%s?per_page=%d&page=%d", t.comments(), perPage, page)
		if err := t.request(ctx, http.MethodGet, path, nil, &found); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(found, isOurs); i >= 0 {
			return &found[i], nil
		}
		if len(found) < perPage {
			return nil, nil
		}
	}
}
