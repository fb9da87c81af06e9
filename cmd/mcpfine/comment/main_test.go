package main

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// github stands in for the documented routes of issue comments, with their pages, for an app's token.
func github(t *testing.T, comments *[]comment) string {
	routes := http.NewServeMux()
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
		if r.Header.Get("Authorization") != "Bearer writes" || r.URL.Path == "/user" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestOneCommentIsKeptUpToDateAndNobodyElsesIsTouched(t *testing.T) {
	comments := make([]comment, 150)
	for i := range comments {
		comments[i].User.Login, comments[i].User.Type = "reviewer", "User"
	}
	job := thread{api: github(t, &comments), repository: "o/r", number: "7", token: "writes", key: "one"}
	testenv.Check(t, job.keep(t.Context(), "first"))
	comments[3].Body = comments[150].Body // pasted by a person
	testenv.Check(t, job.keep(t.Context(), "second"))
	job.key = "another job"
	testenv.Check(t, job.keep(t.Context(), "third"))

	var texts []string
	for _, c := range comments {
		if _, text, isMarked := strings.Cut(c.Body, "-->\n"); isMarked {
			texts = append(texts, text)
		}
	}
	testenv.Equal(t, texts, []string{"first", "second", "third"})

	job.token = "reads"
	if err := job.keep(t.Context(), "fourth"); err == nil || !strings.Contains(err.Error(), "pull-requests: write") {
		t.Error(err)
	}
}
