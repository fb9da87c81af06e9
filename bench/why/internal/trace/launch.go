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
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// The steps of loading a file, before it runs.
const (
	Finding   = "finding"
	Reading   = "reading"
	Compiling = "compiling"
)

// Use is what some of a start was spent on.
type Use struct {
	Part
	// File is the one being loaded, if any, and Step how far that had got. It is empty once the file runs.
	File, Step string
	// Calls are the functions that were running, one a line, from the outermost. Place is the author's line among them.
	Calls, Place string
	// Slowed is true of work that the profiler makes longer.
	Slowed bool
}

// Launch is one profiled start. Its uses sum to a little less than TotalMS, since the hook's own set-up is left out.
type Launch struct {
	TotalMS float64
	Uses    map[Use]float64
}

func (l *Launch) add(use Use, ms float64) {
	if ms > 0 {
		l.Uses[use] += ms
	}
}

// observed is what the client saw of a launch.
type observed struct {
	started, firstReply, listed time.Time
	server                      proc.Server
	stderr                      string
}

// Profile starts the server once, with its instruments. It is for work inside quiet.Alone.
func (s *Survey) Profile(ctx context.Context, connector *connection.Connector, era string) (*Launch, error) {
	in, err := newInstruments()
	if err != nil {
		return nil, err
	}
	defer in.Remove()
	seen, err := s.observe(ctx, connector, era, in)
	if err != nil {
		return nil, err
	}
	l := &Launch{TotalMS: stat.Milliseconds(seen.listed.Sub(seen.started)), Uses: map[Use]float64{}}
	if s.Runtime != Node && s.Runtime != Python {
		s.splitFromOutside(ctx, l, seen)
		return l, nil
	}
	r, err := in.serverReport(seen.listed)
	if err != nil || r == nil {
		return nil, cmp.Or(err, errors.New("the server wrote no profile"))
	}
	if err := s.splitBoot(ctx, l, r, r.Started-r.clockAt(seen.started)); err != nil {
		return nil, err
	}
	t := &timeline{Survey: s, launch: l, from: r.Ready, replied: r.clockAt(seen.firstReply), until: r.clockAt(seen.listed)}
	if s.Runtime == Node {
		t.readNode(r)
	} else {
		t.readPython(r)
	}
	return l, nil
}

func (s *Survey) observe(ctx context.Context, connector *connection.Connector, era string, in instruments) (seen observed, err error) {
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
	launch.Close() // which waits for the last of stderr; on a busy machine, a reply can overtake it
	seen.stderr = launch.Process.Stderr()
	return seen, nil
}

// splitBoot divides the time until the hook ran. What the runtime takes by itself is its own, and the rest the launcher's.
func (s *Survey) splitBoot(ctx context.Context, l *Launch, r *report, untilHook float64) error {
	boot := untilHook
	if s.IsLaunched() {
		alone, err := s.bootAlone(ctx, r.Argv[0])
		if err != nil {
			return err
		}
		boot = min(boot, alone)
	}
	l.add(Use{Part: s.launcher()}, untilHook-boot)
	l.add(Use{Part: s.runtimeItself()}, boot)
	return nil
}

func (s *Survey) bootAlone(ctx context.Context, program string) (float64, error) {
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
		return 0, cmp.Or(err, errors.New("the runtime wrote no profile"))
	}
	return r.Started - r.clockAt(outcome.Started), nil
}

func (s *Survey) launcher() Part {
	return Part{cmp.Or(s.target.Launcher, filepath.Base(s.target.Argv[0])), record.PartLauncher}
}

func (s *Survey) runtimeItself() Part {
	name := s.Runtime
	if name == "" {
		name, _, _ = strings.Cut(s.target.Install.Runtime, " ")
	}
	return Part{name + " itself", record.PartRuntime}
}
