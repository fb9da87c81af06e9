package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
)

// github is a client of GitHub's REST API.
type github struct {
	api, token string
	waits      backoff.BackOff
}

// temporary is an error that is worth retrying. wait is the delay that GitHub requested, if any.
type temporary struct {
	error
	wait time.Duration
}

// retry calls work until it succeeds, fails permanently, or runs out of tries or time.
func (g github) retry(ctx context.Context, work func() error) (err error) {
	const tries, longest = 6, 3 * time.Minute
	_, _ = backoff.Retry(ctx, func() (any, error) {
		err = work()
		switch failure, isTemporary := errors.AsType[temporary](err); {
		case !isTemporary:
			return nil, nil
		case failure.wait > 0:
			return nil, &backoff.RetryAfterError{Duration: failure.wait}
		}
		return nil, err
	}, backoff.WithBackOff(g.waits), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(longest))
	return err
}

// request sends an API request with body as JSON, and decodes the JSON response.
func (g github) request(ctx context.Context, method, path string, body, into any) error {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, g.api+path, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+g.token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Github-Api-Version", "2022-11-28")
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return temporary{error: err}
	}
	defer response.Body.Close()
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	isRateLimit := seconds > 0 || response.Header.Get("X-Ratelimit-Remaining") == "0" // GitHub also reports rate limits as 403
	switch status := response.StatusCode; {
	case status < http.StatusMultipleChoices:
		return json.UnmarshalRead(response.Body, into)
	case status == http.StatusTooManyRequests || status == http.StatusForbidden && isRateLimit:
		return temporary{fmt.Errorf("GitHub's rate limit was reached (%s); run the job again later", response.Status),
			time.Duration(seconds) * time.Second}
	case status >= http.StatusInternalServerError:
		return temporary{error: fmt.Errorf("GitHub is unavailable (%s); run the job again later", response.Status)}
	case status == http.StatusForbidden || status == http.StatusNotFound:
		return fmt.Errorf("GitHub returned %s; give the job the permission pull-requests: write", response.Status)
	}
	return fmt.Errorf("GitHub returned %s", response.Status)
}
