// Comment keeps one comment on a pull request up to date, for the GitHub Action. With the argument "start" it withdraws an
// earlier verdict. Otherwise it posts the report that comes on stdin.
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
		report, _ := io.ReadAll(os.Stdin) // without a report, the comment says so
		err = t.publish(context.Background(), string(report))
	}
	if err != nil { // as for a fork, whose token cannot write. The gate's own verdict stands.
		fmt.Printf("::warning::The comment was not written: %s\n", show.SingleSpaced(show.Inert(err.Error())))
	}
}

// thread is the comments of one pull request.
type thread struct {
	github
	repository, number string
	// commit is the head of the pull request that this run measures.
	commit string
	// job names the workflow's job and its matrix values. With step, it tells this comment from all others.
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

// withdraw runs before the comparison, so that no old verdict remains if the job is cancelled or times out.
func (t thread) withdraw(ctx context.Context) error {
	return t.write(ctx, "## No verdict yet\n\nThe comparison has started. If this stays here, the job was cancelled or timed out.\n", false)
}

func (t thread) publish(ctx context.Context, report string) error {
	if strings.TrimSpace(report) == "" {
		report = "## Not measured: the comparison gave no report\n\nThe job's log says why.\n"
	}
	return t.write(ctx, report, true)
}

// write starts again after a temporary failure. A comment that was created despite an error is then found, and not doubled.
func (t thread) write(ctx context.Context, text string, mayCreate bool) error {
	if t.number == "" {
		return errors.New("this run is not of a pull request")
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
			return t.ask(ctx, http.MethodPatch, fmt.Sprintf("/repos/%s/issues/comments/%d", t.repository, own.ID), body, new(comment))
		}
		return t.ask(ctx, http.MethodPost, t.comments(), body, new(comment))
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
	err := t.ask(ctx, http.MethodGet, "/repos/"+t.repository+"/pulls/"+t.number, nil, &pull)
	if err == nil && t.commit != "" && pull.Head.SHA != t.commit {
		return errors.New("the pull request has a newer commit than the one that this run measures")
	}
	if _, mayPass := errors.AsType[temporary](err); mayPass {
		return err
	}
	return nil // a token that may comment need not be allowed to read this
}

// find returns only the token's own comment, because anyone can paste the marker. An app's token has no user, and writes as a bot.
func (t thread) find(ctx context.Context, marker string) (*comment, error) {
	var self struct {
		Login string `json:"login"`
	}
	if err, mayPass := errors.AsType[temporary](t.ask(ctx, http.MethodGet, "/user", nil, &self)); mayPass {
		return nil, err
	}
	isOurs := func(c comment) bool {
		return strings.HasPrefix(c.Body, marker) && (self.Login == "" && c.User.Type == "Bot" || c.User.Login == self.Login)
	}
	const perPage = 100
	for page := 1; ; page++ {
		var found []comment
		if err := t.ask(ctx, http.MethodGet, fmt.Sprintf("%s?per_page=%d&page=%d", t.comments(), perPage, page), nil, &found); err != nil {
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
