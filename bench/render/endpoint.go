package render

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher/install"
)

// endpoint is one model at a provider, with the user's key.
type endpoint struct {
	*provider
	model, key string
	address    *url.URL
}

func (p *provider) counter(model string) (counter, error) {
	e := endpoint{provider: p, model: model, key: strings.TrimSpace(os.Getenv(p.keyVariable))}
	if e.key == "" {
		return nil, fmt.Errorf("%s:%s needs an API key; set %s (the tool definitions will be sent to that provider)",
			p.name, model, p.keyVariable)
	}
	var err error
	e.address, err = url.Parse(strings.TrimRight(cmp.Or(os.Getenv(p.baseVariable), p.base), "/") + p.path(model))
	if err != nil || e.address.Host == "" {
		return nil, fmt.Errorf("%s is not a valid URL; use a URL such as %s", p.baseVariable, p.base)
	}
	return e.count, nil
}

func (e endpoint) count(ctx context.Context, lists []ToolList, options Options) (renderings []record.Rendering, _ error) {
	for _, c := range lists {
		rendering := record.Rendering{SentTo: e.address.Host}
		announce := sync.OnceFunc(func() { options.Announce("sending the tool definitions of " + c.Name + " to " + e.address.Host) })
		if count, err := e.countOne(ctx, c, announce); err != nil {
			rendering.Error = secret.NewMasker(e.key).Head(err.Error(), 500)
		} else {
			rendering.Tokens = &count
		}
		renderings = append(renderings, rendering)
	}
	return renderings, nil
}

// countOne requests a count with the tools and one without, and returns the difference, which excludes the fixed cost of a request.
func (e endpoint) countOne(ctx context.Context, c ToolList, announce func()) (int, error) {
	definitions := c.Tools.Definitions()
	secret.Only(c.Secrets).Scrub(&definitions)
	var tools []*jsontree.Node
	for _, definition := range definitions {
		tool, err := jsontree.Parse(definition)
		if err != nil {
			return 0, err
		}
		tools = append(tools, tool)
	}
	with, err := e.cached(ctx, tools, announce)
	if err != nil {
		return 0, err
	}
	without, err := e.cached(ctx, nil, announce)
	if err == nil && with <= without {
		err = errors.New("the provider does not count tools: its count did not increase when the tools were added")
	}
	return with - without, err
}

// cached returns the count for a request, using a file cache. Each file is named by a hash of the request, without the API key.
func (e endpoint) cached(ctx context.Context, tools []*jsontree.Node, announce func()) (int, error) {
	body, err := encode(e.body(e.model, tools))
	cache, cacheErr := install.CacheDir()
	if err := errors.Join(err, cacheErr); err != nil {
		return 0, err
	}
	path := filepath.Join(cache, "counts", fmt.Sprintf("%x", sha256.Sum256(append([]byte(e.address.Redacted()), body...))))
	saved, _ := os.ReadFile(path)
	if count, err := strconv.Atoi(string(saved)); err == nil {
		return count, nil
	}
	announce()
	count, err := e.send(ctx, body)
	if err == nil && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		_ = textfile.Write(path, []byte(strconv.Itoa(count))) // if this fails, the next run repeats the request
	}
	return count, err
}

// send posts a count request and retries after temporary failures.
func (e endpoint) send(ctx context.Context, body []byte) (int, error) {
	const mostTries, longestWait = 6, time.Minute
	try := func() (int, error) {
		reply, err := e.post(ctx, body)
		if err != nil {
			return 0, backoff.Permanent(err)
		}
		count, err := e.read(reply)
		switch wait := wire.RetryAfter(reply.Header); {
		case !isTemporary(reply):
			return count, backoff.Permanent(err)
		case wait > longestWait:
			return 0, backoff.Permanent(fmt.Errorf("%w; the provider asks you to wait %v, so try later", err, wait.Round(time.Second)))
		case wait > 0:
			return 0, fmt.Errorf("%w; %w", err, &backoff.RetryAfterError{Duration: wait})
		}
		return 0, fmt.Errorf("%w; try again later", err)
	}
	return backoff.Retry(ctx, try, backoff.WithMaxTries(mostTries))
}

// isTemporary reports whether a reply is a rate limit or an outage. An account without credit also gets 429, but waiting does not help.
func isTemporary(reply *wire.Reply) bool {
	const overloaded = 529 // Anthropic's
	temporary := []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
		overloaded}
	if reply.Status == http.StatusTooManyRequests {
		return !bytes.Contains(reply.Raw, []byte(`"insufficient_quota"`))
	}
	return slices.Contains(temporary, reply.Status)
}

// client does not follow redirects, because they would forward the API key.
var client = &http.Client{Timeout: 2 * time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (e endpoint) post(ctx context.Context, body []byte) (*wire.Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = e.header(e.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	return &wire.Reply{Status: response.StatusCode, Header: response.Header, Raw: raw}, err
}

func (e endpoint) read(reply *wire.Reply) (int, error) {
	answer, _ := jsontree.Parse(reply.Raw)
	message := cmp.Or(answer.Get("error", "message").Str(), strings.TrimSpace(string(reply.Raw)))
	switch count := answer.Get(e.countKey); {
	case reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden:
		return 0, fmt.Errorf("%s returned HTTP %d; check %s: %s", e.address.Host, reply.Status, e.keyVariable, message)
	case reply.Status != http.StatusOK:
		return 0, fmt.Errorf("%s returned HTTP %d: %s", e.address.Host, reply.Status, message)
	case count.Is('0'):
		return strconv.Atoi(count.Text)
	}
	return 0, fmt.Errorf("the response from %s has no %s field: %s", e.address.Host, e.countKey, message)
}
