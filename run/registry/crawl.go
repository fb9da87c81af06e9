package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// Official is the URL of the official registry's server list.
const Official = "https://registry.modelcontextprotocol.io/v0.1/servers"

const (
	maxTries     = 6
	maxWait      = 10 * time.Minute
	maxPages     = 100_000
	maxPageBytes = 64 << 20
)

// Crawl pages through a registry, one request at a time.
type Crawl struct {
	URL *url.URL
	// Pause is the delay between pages. It also sets the first retry delay if the registry sends no Retry-After header.
	Pause, Timeout time.Duration
	// Save, if set, receives each page as one line.
	Save     io.Writer
	Announce func(string)
}

// Run crawls the registry and returns the counts. If it stops early, the result is marked incomplete and includes the reason.
func (c Crawl) Run(ctx context.Context) *record.Registry {
	address := *c.URL
	if strings.Trim(address.Path, "/") == "" {
		address.Path = "/v0.1/servers"
	}
	t := newTally(address.String())
	followed := map[string]bool{}
	query := address.Query()
	query.Set("limit", "100")
	query.Set("version", "latest")
	for {
		address.RawQuery = query.Encode()
		page, err := c.fetch(ctx, address.String())
		var cursor string
		if err == nil {
			cursor, err = t.addPage(page)
		}
		if err != nil {
			return t.end(fmt.Errorf("page %d: %w", t.Pages+1, err))
		}
		if err := c.save(page); err != nil {
			return t.end(err)
		}
		if cursor == "" {
			return t.end(nil)
		}
		if followed[cursor] || t.Pages == maxPages {
			return t.end(errors.New("the registry's pagination does not end"))
		}
		followed[cursor] = true
		if t.Pages%25 == 0 {
			c.Announce(fmt.Sprintf("%d servers so far", t.Servers))
		}
		query.Set("cursor", cursor)
		_ = clock.Sleep(ctx, c.Pause) // if ctx is canceled, the next request fails
	}
}

func (c Crawl) save(page jsontext.Value) error {
	if c.Save == nil {
		return nil
	}
	if err := page.Compact(jsontree.Lenient...); err != nil {
		return nil // unreachable, because the page has already been parsed
	}
	_, err := c.Save.Write(append(page, '\n'))
	return err
}

// fetch downloads one page. It retries after a rate limit, a server error or a broken connection.
func (c Crawl) fetch(ctx context.Context, address string) (jsontext.Value, error) {
	var failure error
	advice := "; check --url and the network"
	try := func() (jsontext.Value, error) {
		page, status, wait, err := c.get(ctx, address)
		failure = err
		if err == nil {
			failure = fmt.Errorf("HTTP %d %s", status, http.StatusText(status))
		}
		switch {
		case err == nil && status == http.StatusOK:
			return page, nil
		case errors.As(err, new(*http.MaxBytesError)):
			failure = fmt.Errorf("the response is larger than %d MiB, which is too large for a registry page", maxPageBytes>>20)
			advice = "; check --url"
			return nil, backoff.Permanent(failure)
		case err == nil && status != http.StatusTooManyRequests && status < 500:
			return nil, backoff.Permanent(failure)
		case wait > maxWait:
			advice = fmt.Sprintf("; the registry asks to wait %v, so try again after that", wait.Round(time.Second))
			return nil, backoff.Permanent(failure)
		case wait > 0:
			return nil, &backoff.RetryAfterError{Duration: wait}
		}
		return nil, failure
	}
	announce := func(_ error, wait time.Duration) {
		c.Announce(fmt.Sprintf("%v; retrying in %v", failure, wait.Round(time.Millisecond)))
	}
	doubling := &backoff.ExponentialBackOff{InitialInterval: 2 * c.Pause, Multiplier: 2, MaxInterval: maxWait}
	page, err := backoff.Retry(ctx, try,
		backoff.WithBackOff(doubling), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0), backoff.WithNotify(announce))
	if err != nil {
		return nil, fmt.Errorf("%w%s", failure, advice)
	}
	return page, nil
}

func (c Crawl) get(ctx context.Context, address string) (page []byte, status int, retryAfter time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, 0, 0, err
	}
	request.Header = http.Header{"Accept": {"application/json"}, "User-Agent": {"mcpfine"}}
	response, err := (&http.Client{Timeout: c.Timeout}).Do(request)
	if err != nil {
		return nil, 0, 0, errors.Unwrap(err) // leave the URL out of the message
	}
	defer response.Body.Close()
	page, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxPageBytes))
	return page, response.StatusCode, wire.RetryAfter(response.Header), err
}
