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
		return nil, fmt.Errorf("%s:%s needs your key in %s, and sends the catalogue to that provider", p.name, model, p.keyVariable)
	}
	var err error
	e.address, err = url.Parse(strings.TrimRight(cmp.Or(os.Getenv(p.baseVariable), p.base), "/") + p.path(model))
	if err != nil || e.address.Host == "" {
		return nil, fmt.Errorf("%s is no URL; write it as %s", p.baseVariable, p.base)
	}
	return e.count, nil
}

func (e endpoint) count(ctx context.Context, catalogues []Catalogue, options Options) (renderings []record.Rendering, _ error) {
	for _, c := range catalogues {
		rendering := record.Rendering{SentTo: e.address.Host}
		announce := sync.OnceFunc(func() { options.Announce("sending the catalogue of " + c.Name + " to " + e.address.Host) })
		if count, err := e.countOne(ctx, c, announce); err != nil {
			rendering.Error = secret.NewMasker(e.key).Head(err.Error(), 500)
		} else {
			rendering.Tokens = &count
		}
		renderings = append(renderings, rendering)
	}
	return renderings, nil
}

// countOne asks with the tools and without, so that what every request holds is left out.
func (e endpoint) countOne(ctx context.Context, c Catalogue, announce func()) (int, error) {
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
		err = errors.New("it counts no more with the tools than without, so it does not count them")
	}
	return with - without, err
}

// cached keeps each count in a file that is named by a hash of the request, which holds no key.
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
	count, err := e.ask(ctx, body)
	if err == nil && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		_ = textfile.Write(path, []byte(strconv.Itoa(count))) // without a cache, it is asked again next time
	}
	return count, err
}

func (e endpoint) ask(ctx context.Context, body []byte) (int, error) {
	const mostTries, longestWait = 6, time.Minute
	try := func() (int, error) {
		reply, err := e.post(ctx, body)
		if err != nil {
			return 0, backoff.Permanent(err)
		}
		count, err := e.read(reply)
		switch wait := wire.RetryAfter(reply.Header); {
		case !willPass(reply):
			return count, backoff.Permanent(err)
		case wait > longestWait:
			return 0, backoff.Permanent(fmt.Errorf("%w; it asks for a wait of %v, so try again later", err, wait.Round(time.Second)))
		case wait > 0:
			return 0, fmt.Errorf("%w; %w", err, &backoff.RetryAfterError{Duration: wait})
		}
		return 0, fmt.Errorf("%w; try again later", err)
	}
	return backoff.Retry(ctx, try, backoff.WithMaxTries(mostTries))
}

// willPass is true of a rate limit or an outage. An account without credit gets 429 too, and no wait mends that.
func willPass(reply *wire.Reply) bool {
	const overloaded = 529 // Anthropic's
	passing := []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
		overloaded}
	if reply.Status == http.StatusTooManyRequests {
		return !bytes.Contains(reply.Raw, []byte(`"insufficient_quota"`))
	}
	return slices.Contains(passing, reply.Status)
}

// A redirect is not followed, since the key would go with it.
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
	said := cmp.Or(answer.Get("error", "message").Str(), strings.TrimSpace(string(reply.Raw)))
	switch count := answer.Get(e.countKey); {
	case reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden:
		return 0, fmt.Errorf("%s answered HTTP %d; check %s: %s", e.address.Host, reply.Status, e.keyVariable, said)
	case reply.Status != http.StatusOK:
		return 0, fmt.Errorf("%s answered HTTP %d: %s", e.address.Host, reply.Status, said)
	case count.Is('0'):
		return strconv.Atoi(count.Text)
	}
	return 0, fmt.Errorf("the reply of %s has no %s: %s", e.address.Host, e.countKey, said)
}
