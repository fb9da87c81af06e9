// Comment keeps one comment on a pull request up to date, for the GitHub Action. Its text comes on stdin.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/show"
)

func main() {
	text, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = fromEnvironment().keep(context.Background(), string(text))
	}
	if err != nil { // as for a fork, whose token cannot write. The gate's own verdict stands.
		fmt.Printf("::warning::The comment was not written: %s\n", show.SingleSpaced(show.Inert(err.Error())))
	}
}

// thread is the comments of one pull request.
type thread struct {
	api, repository, number, token string
	// key tells this comment from those of other jobs.
	key string
}

func fromEnvironment() thread {
	return thread{
		api: os.Getenv("GITHUB_API_URL"), repository: os.Getenv("GITHUB_REPOSITORY"), number: os.Getenv("MCPFINE_PULL_REQUEST"),
		token: os.Getenv("MCPFINE_GITHUB_TOKEN"), key: os.Getenv("MCPFINE_COMMENT_KEY"),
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

func (t thread) keep(ctx context.Context, text string) error {
	switch {
	case t.number == "":
		return errors.New("this run is not of a pull request")
	case text == "":
		return errors.New("the comparison gave no report")
	}
	marker := fmt.Sprintf("<!-- mcpfine %.8x -->\n", sha256.Sum256([]byte(t.key)))
	comments := "/repos/" + t.repository + "/issues/" + t.number + "/comments"
	body := map[string]string{"body": marker + text}
	// Someone may have pasted the marker, so only the token's own comment is edited. An app's token has no user, and writes as a bot.
	var self struct {
		Login string `json:"login"`
	}
	_ = t.ask(ctx, http.MethodGet, "/user", nil, &self)
	isOurs := func(c comment) bool {
		return strings.HasPrefix(c.Body, marker) && (self.Login == "" && c.User.Type == "Bot" || c.User.Login == self.Login)
	}
	const perPage = 100
	for page := 1; ; page++ {
		var found []comment
		if err := t.ask(ctx, http.MethodGet, fmt.Sprintf("%s?per_page=%d&page=%d", comments, perPage, page), nil, &found); err != nil {
			return err
		}
		if i := slices.IndexFunc(found, isOurs); i >= 0 {
			return t.ask(ctx, http.MethodPatch, fmt.Sprintf("/repos/%s/issues/comments/%d", t.repository, found[i].ID), body, new(comment))
		}
		if len(found) < perPage {
			return t.ask(ctx, http.MethodPost, comments, body, new(comment))
		}
	}
}

func (t thread) ask(ctx context.Context, method, path string, body, into any) error {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, t.api+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Github-Api-Version", "2022-11-28")
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("GitHub answered %s; the job needs the permission pull-requests: write", response.Status)
	}
	return json.UnmarshalRead(response.Body, into)
}
