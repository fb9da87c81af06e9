package trace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// The steps of loading a file before it runs.
const (
	Finding   = "finding"
	Reading   = "reading"
	Compiling = "compiling"
)

// Bucket identifies what a slice of startup time was spent on.
type Bucket struct {
	Part
	// File is the file being loaded, if any. Step is the loading step, and is empty once the file is running.
	File, Step string
	// Calls lists the running functions, one per line, outermost first. Place is the innermost location in the server's own code.
	Calls, Place string
	// Slowed is true for work that takes longer under the profiler.
	Slowed bool
}

// Launch is one profiled launch. Its buckets sum to slightly less than TotalMS, because the hook's own setup is excluded.
type Launch struct {
	TotalMS float64
	Buckets map[Bucket]float64
}

func (l *Launch) add(bucket Bucket, ms float64) {
	if ms > 0 {
		l.Buckets[bucket] += ms
	}
}

// observed is what the client can see of a launch from outside the server.
type observed struct {
	started, firstReply, listed time.Time
	server                      proc.Server
	stderr                      string
}

// Profile launches the server once with a profiler attached. Call it inside quiet.Exclusive.
func (s *Server) Profile(ctx context.Context, connector *connection.Connector, era string) (*Launch, error) {
	in, err := newInstruments()
	if err != nil {
		return nil, err
	}
	defer in.Remove()
	seen, err := s.observe(ctx, connector, era, in)
	if err != nil {
		return nil, err
	}
	l := &Launch{TotalMS: stat.Milliseconds(seen.listed.Sub(seen.started)), Buckets: map[Bucket]float64{}}
	if s.Runtime != Node && s.Runtime != Python {
		s.splitFromOutside(ctx, l, seen)
		return l, nil
	}
	r, err := in.serverReport(seen.listed)
	if err != nil || r == nil {
		return nil, cmp.Or(err, errors.New("the server process did not write a profile"))
	}
	if err := s.splitBoot(ctx, l, r, r.Started-r.clockAt(seen.started)); err != nil {
		return nil, err
	}
	t := &timeline{Server: s, launch: l, from: r.Ready, replied: r.clockAt(seen.firstReply), until: r.clockAt(seen.listed)}
	if s.Runtime == Node {
		t.readNode(r)
	} else {
		t.readPython(r)
	}
	return l, nil
}

func (s *Server) observe(ctx context.Context, connector *connection.Connector, era string, in instruments) (seen observed, err error) {
	switch s.Runtime {
	case Node, Python:
		connector.Target = in.attachedTo(s.target)
	case Go:
		connector.Target = hook.With(s.target, "GODEBUG="+strings.TrimPrefix(hook.Variable(s.target, "GODEBUG")+",inittrace=1", ","))
	}
	launch, err := connector.Prepare(ctx, era)
	if err != nil {
		return seen, err
	}
	listing, err := launch.TimeToTools(ctx)
	if err != nil {
		return seen, launch.Fail(err)
	}
	seen = observed{started: launch.Started, firstReply: launch.FirstReply, listed: listing.At(), server: launch.Process.Server()}
	in.askForReports(ctx)
	launch.Close() // Close waits for the end of stderr. On a busy machine, the reply can arrive before the stderr output.
	seen.stderr = launch.Process.Stderr()
	return seen, nil
}

// splitBoot divides the time before the hook ran. The runtime gets the time that it needs to boot, and the launcher gets the rest.
func (s *Server) splitBoot(ctx context.Context, l *Launch, r *report, untilHook float64) error {
	boot := untilHook
	if s.IsLaunched() {
		alone, err := s.bootTime(ctx, r.Argv[0])
		if err != nil {
			return err
		}
		boot = min(boot, alone)
	}
	l.add(Bucket{Part: s.launcher()}, untilHook-boot)
	l.add(Bucket{Part: s.runtimePart()}, boot)
	return nil
}

// bootTime measures how long the runtime takes to reach the hook when it runs an empty program without a launcher.
func (s *Server) bootTime(ctx context.Context, program string) (float64, error) {
	in, err := newInstruments()
	if err != nil {
		return 0, err
	}
	defer in.Remove()
	if err := in.Write("empty", ""); err != nil {
		return 0, err
	}
	command := connection.CommandOf(in.attachedTo(s.target))
	command.Argv = []string{program, in.Path("empty")}
	outcome, err := proc.Run(ctx, command)
	if err != nil {
		return 0, err
	}
	r, err := in.serverReport(outcome.Started)
	if err != nil || r == nil {
		return 0, cmp.Or(err, errors.New("the runtime did not write a profile for an empty program"))
	}
	return r.Started - r.clockAt(outcome.Started), nil
}

func (s *Server) launcher() Part {
	return Part{cmp.Or(s.target.Launcher, s.Shim, filepath.Base(s.target.Argv[0])), record.PartLauncher}
}

func (s *Server) runtimePart() Part {
	name := s.Runtime
	if name == "" {
		name, _, _ = strings.Cut(s.target.Install.Runtime, " ")
	}
	return Part{label.Runtime(name), record.PartRuntime}
}
