package behavior

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// listing is what a server reports about itself. info is its version and instructions, or "" if they differ between launches.
type listing struct {
	info  string
	tools []string
}

// answer is the result of one call. Its text is empty if the result differs between launches.
type answer struct {
	failed      bool
	text        string
	sentRequest bool
}

// observation is the behavior of one launch. It has fewer answers than calls if the server crashed or hung.
type observation struct {
	listing
	answers []answer
	// requests has the keys of the HTTP requests, by method and address. It is not divided by call, because a server may send a request
	// after it has replied.
	requests map[string]string
}

// observeAll runs each script in its own launch. The launches run in parallel if they cannot see each other's files.
func (b *Baseline) observeAll(ctx context.Context, server Server, scripts [][]script.Call) ([]observation, error) {
	var launches errgroup.Group
	launches.SetLimit(1)
	if server.Target.Sandbox.DiscardsWrites() {
		launches.SetLimit(runtime.NumCPU())
	}
	seen := make([]observation, len(scripts))
	for i, calls := range scripts {
		launches.Go(func() (err error) {
			seen[i], err = b.observe(ctx, server, calls, 0)
			return err
		})
	}
	return seen, launches.Wait()
}

// observe makes calls in a new launch, until one gets no response. patience, if set, is the time limit for each call.
func (b *Baseline) observe(ctx context.Context, server Server, calls []script.Call, patience time.Duration) (seen observation, err error) {
	normalize := server.Normalize
	if normalize == nil {
		normalize = strings.Clone
	}
	target := hook.With(server.Target, "PYTHONHASHSEED=0") // Otherwise a tool list built from a set would differ on every launch.
	target.Client.Era = b.era
	onListed, log := func() {}, new(backend.Log)
	if b.calls.Backend != nil {
		var standIn *backend.Backend
		standIn, onListed = b.calls.Backend()
		log = standIn.Watch()
		target.Sandbox, err = target.Sandbox.WithGateway(standIn)
	}
	if err != nil {
		return seen, err
	}
	err = hook.Listed(ctx, target, func(s *connection.Connection, list *wire.Listing) error {
		onListed()
		seen.info = normalize(s.Protocol().ServerVersion + "\n" + s.HandshakeResult.Get("instructions").Str())
		for _, tool := range list.Items {
			seen.tools = append(seen.tools, normalize(string(tool)))
		}
		slices.Sort(seen.tools)
		running, stop := context.WithCancel(ctx)
		defer stop()
		runner := script.On(running, s.Client)
		for _, call := range calls {
			before := len(backend.Requests(log.Exchanges()))
			exchanges, err := runWithin(runner, call, patience, stop)
			if err != nil {
				break
			}
			whole := answer{sentRequest: len(backend.Requests(log.Exchanges())) > before}
			for _, e := range exchanges {
				whole.failed = whole.failed || !e.Succeeded()
				whole.text += withoutCodePositions(normalize(string(e.Reply.Result) + string(e.Reply.Error)))
			}
			seen.answers = append(seen.answers, whole)
		}
		seen.requests = byAddress(backend.Requests(log.Exchanges()), normalize)
		return context.Cause(ctx)
	})
	return seen, err
}

func runWithin(runner *script.Runner, call script.Call, patience time.Duration, giveUp func()) ([]script.Exchange, error) {
	if patience > 0 {
		defer time.AfterFunc(patience, giveUp).Stop()
	}
	return runner.Run(call)
}

func byAddress(requests []backend.Exchange, normalize func(string) string) map[string]string {
	keys := map[string][]string{}
	for _, x := range requests {
		address := x.Method + " " + normalize(x.Address())
		keys[address] = append(keys[address], normalize(x.Key()))
	}
	joined := map[string]string{}
	for address, all := range keys {
		joined[address] = strings.Join(slices.Sorted(slices.Values(all)), "\n")
	}
	return joined
}

// codePosition matches the parts of an error message that any edit or rebuild changes: a JavaScript stack frame, a line number in a Python
// traceback, and a minified variable in a message such as "e.map is not a function". It applies to JSON text.
var codePosition = lazy.Regexp(`\\+n +at [^\\"]+|", line \d+|[ "(][\w$]{1,2}((?:\.[\w$]+)*(?: is not (?:a function|iterable)))`)

func withoutCodePositions(text string) string { return codePosition().ReplaceAllString(text, "$1") }
