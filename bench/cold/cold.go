package cold

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// A download can take longer than the default timeout.
const coldTimeout = 5 * time.Minute

// firstLaunch returns the command that downloads and starts the target, or nil if it has none.
func firstLaunch(target *launcher.Target) []string {
	argv := target.Argv
	if target.Install != nil {
		argv = target.Install.Cold
	}
	if target.URL != "" || target.Sandbox != nil || len(argv) == 0 || !launcher.Downloads(argv[0]) {
		return nil
	}
	return argv
}

type coldStart struct {
	*bench.Job
	argv          []string
	times         stat.Series
	round, failed int
}

func (c *coldStart) Sample(ctx context.Context, _ bool) {
	if err := c.sample(ctx); err != nil && ctx.Err() == nil {
		c.failed++
		c.Result.Warn(warning.ColdFailed, "a cold start failed and was left out of the timings (it needs network access): "+err.Error())
	}
	c.round++
}

func (c *coldStart) sample(ctx context.Context) error {
	cache, err := scratch.New("cold")
	if err != nil {
		return err
	}
	defer cache.Remove()
	era := wire.Legacy
	if c.Result.Protocol != nil {
		era = c.Result.Protocol.Era
	}
	s, err := connection.NewConnector(c.withCache(cache.Path())).Prepare(ctx, era)
	if err != nil {
		return err
	}
	listing, err := s.TimeToTools(ctx)
	if err != nil {
		return s.Fail(err)
	}
	s.Close()
	c.times.Set(c.round, stat.Milliseconds(listing.At().Sub(s.Started)))
	return nil
}

func (c *coldStart) withCache(cache string) *launcher.Target {
	target := *c.Target
	target.Argv = c.argv
	target.Client.Timeout = cmp.Or(target.Client.Timeout, coldTimeout)
	target.Env = append(slices.Clone(target.Env),
		"npm_config_cache="+filepath.Join(cache, "npm"),
		"NPM_CONFIG_CACHE="+filepath.Join(cache, "npm"),
		"UV_CACHE_DIR="+filepath.Join(cache, "uv"),
		"UV_TOOL_DIR="+filepath.Join(cache, "tools"),
		"NODE_EXTRA_CA_CERTS="+os.Getenv("NODE_EXTRA_CA_CERTS"))
	return &target
}

func (c *coldStart) Summarize() {
	c.Result.Cold = record.TimingOf(c.times)
	if c.Result.Cold != nil {
		c.Result.Cold.NoteFailures(c.failed)
	}
}
