package registry

import (
	"cmp"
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

// Official is the address of the official registry's list.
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
	// Pause is the rest between pages, and the first wait after a failure that names none.
	Pause, Timeout time.Duration
	// Save, if set, takes each page as one line.
	Save     io.Writer
	Announce func(string)
}

// Run returns the tally of what could be read, which says whether that is all.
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
			return t.end(errors.New("the pages do not end"))
		}
		followed[cursor] = true
		if t.Pages%25 == 0 {
			c.Announce(fmt.Sprintf("%d servers so far", t.Servers))
		}
		query.Set("cursor", cursor)
		_ = clock.Sleep(ctx, c.Pause) // the next request fails if the context has ended
	}
}

func (c Crawl) save(page jsontext.Value) error {
	if c.Save == nil {
		return nil
	}
	if err := page.Compact(jsontree.Lenient...); err != nil {
		return nil // not reached for a page that was tallied
	}
	_, err := c.Save.Write(append(page, '\n'))
	return err
}

// fetch tries again after a rate limit, a server fault or a broken connection.
func (c Crawl) fetch(ctx context.Context, address string) (jsontext.Value, error) {
	var failure error
	advice := "; check --url and the network"
	try := func() (jsontext.Value, error) {
		page, status, wait, err := c.get(ctx, address)
		failure = cmp.Or(err, fmt.Errorf("HTTP %d %s", status, http.StatusText(status)))
		switch {
		case err == nil && status == http.StatusOK:
			return page, nil
		case errors.As(err, new(*http.MaxBytesError)):
			failure, advice = fmt.Errorf("it is larger than %d MiB, which no page of a registry is", maxPageBytes>>20), "; check --url"
			return nil, backoff.Permanent(failure)
		case err == nil && status != http.StatusTooManyRequests && status < 500:
			return nil, backoff.Permanent(failure)
		case wait > maxWait:
			advice = fmt.Sprintf(", and the registry asks to wait %v; try again then", wait.Round(time.Second))
			return nil, backoff.Permanent(failure)
		case wait > 0:
			return nil, &backoff.RetryAfterError{Duration: wait}
		}
		return nil, failure
	}
	announce := func(_ error, wait time.Duration) {
		c.Announce(fmt.Sprintf("%v; waiting %v", failure, wait.Round(time.Millisecond)))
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
		return nil, 0, 0, errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	page, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxPageBytes))
	return page, response.StatusCode, wire.RetryAfter(response.Header), err
}
