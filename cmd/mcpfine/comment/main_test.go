package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// pullRequest mocks the documented routes of issue comments, with pagination, for an app's token. The first requests get the
// statuses in failures. It returns a job that measures the latest commit.
func pullRequest(t *testing.T, comments *[]comment, failures ...int) thread {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /repos/o/r/pulls/7", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w,
			`{"head": {"sha": "latest"}}`)
	})
	routes.HandleFunc("GET /repos/o/r/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		page, _ := strconv.Atoi(r.FormValue("page"))
		_ = json.MarshalWrite(w, (*comments)[min((page-1)*size, len(*comments)):min(page*size, len(*comments))])
	})
	routes.HandleFunc("POST /repos/o/r/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		c := comment{ID: int64(len(*comments))}
		c.User.Login, c.User.Type = "github-actions[bot]", "Bot"
		_ = json.UnmarshalRead(r.Body, &c)
		*comments = append(*comments, c)
		w.WriteHeader(http.StatusCreated)
		_ = json.MarshalWrite(w, c)
	})
	routes.HandleFunc("PATCH /repos/o/r/issues/comments/{id}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.UnmarshalRead(r.Body, &(*comments)[id])
		_ = json.MarshalWrite(w, (*comments)[id])
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(failures) > 0 {
			w.WriteHeader(failures[0])
			failures = failures[1:]
			return
		}
		if r.Header.Get("Authorization") != "Bearer writes" || r.URL.Path == "/user" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return thread{
		github: github{api: server.URL, token: "writes", waits: &backoff.ZeroBackOff{}}, repository: "o/r", number: "7", commit: "latest",
	}
}

// headlines returns the first line of each marked comment.
func headlines(comments []comment) (lines []string) {
	for _, c := range comments {
		if _, text, isMarked := strings.Cut(c.Body, "-->\n"); isMarked {
			lines = append(lines, strings.SplitN(text, "\n", 2)[0])
		}
	}
	return lines
}

func TestOnlyTheJobsOwnCommentIsUpdated(t *testing.T) {
	comments := make([]comment, 150)
	for i := range comments {
		comments[i].User.Login, comments[i].User.Type = "reviewer", "User"
	}
	job := pullRequest(t, &comments)
	testenv.Check(t, job.publish(t.Context(), "first\n"))
	comments[3].Body = comments[150].Body // pasted by a person
	testenv.Check(t, job.publish(t.Context(), "second\n"))
	testenv.Equal(t, headlines(comments), []string{"first", "second"})

	job.token = "reads"
	if err := job.publish(t.Context(), "third\n"); err == nil || !strings.Contains(err.Error(), "pull-requests: write") {
		t.Error(err)
	}
}

func TestEachLegOfAMatrixHasItsOwnComment(t *testing.T) {
	var comments []comment
	job := pullRequest(t, &comments)
	for i, verdict := range []string{"Fail\n", "Pass\n"} {
		t.Setenv("MCPFINE_MATRIX", `{"node": `+strconv.Itoa(22+i)+`}`)
		job.job = fromEnvironment().job
		testenv.Check(t, job.publish(t.Context(), verdict))
	}
	testenv.Equal(t, headlines(comments), []string{"Fail", "Pass"})
}

func TestAnOldPassDoesNotOutliveTheNextRun(t *testing.T) {
	var comments []comment
	job := pullRequest(t, &comments)
	testenv.Check(t, job.withdraw(t.Context()))
	testenv.Equal(t, len(comments), 0)
	testenv.Check(t, job.publish(t.Context(), "Pass\n"))
	testenv.Check(t, job.withdraw(t.Context()))
	testenv.Equal(t, headlines(comments), []string{"## No verdict yet"})
	testenv.Check(t, job.publish(t.Context(), ""))
	testenv.Equal(t, headlines(comments), []string{"## Not measured: the comparison produced no report"})
}

func TestARunOfAnOlderCommitLeavesTheCommentAlone(t *testing.T) {
	var comments []comment
	job := pullRequest(t, &comments)
	testenv.Check(t, job.publish(t.Context(), "Fail\n"))
	job.commit = "older"
	if job.publish(t.Context(), "Pass\n") == nil {
		t.Error("there is no warning")
	}
	testenv.Equal(t, headlines(comments), []string{"Fail"})
}

func TestAnOutageIsRetriedAndNotBlamedOnPermissions(t *testing.T) {
	var comments []comment
	testenv.Check(t, pullRequest(t, &comments, 502, 429).publish(t.Context(), "Fail\n"))
	testenv.Equal(t, headlines(comments), []string{"Fail"})
	for status, want := range map[int]string{429: "rate limit", 502: "unavailable"} {
		err := pullRequest(t, &comments, slices.Repeat([]int{status}, 100)...).publish(t.Context(), "Pass\n")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "permission") {
			t.Error(status, err)
		}
	}
}
