// Package replay records a server's traffic with its backend, and answers from such a recording during the other measurements.
package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Measurement is implied by --record and --replay. Its first task runs before anything starts the server.
var Measurement = bench.Measurement{
	Name:    bench.MeasureReplay,
	Implied: true,
	Tasks: []bench.Task{
		{Stage: bench.Install, Doing: "preparing the backend", Run: prepare},
		{Stage: bench.Conclude, Run: conclude},
	},
	CheckOptions: checkOptions,
	CheckEarly:   checkEarly,
	Against:      markNew,
	Findings:     findings,
}

func checkOptions(o bench.Options) error {
	switch {
	case o.Record != "" && o.Replay != "":
		return errors.New("--record and --replay cannot be used together")
	case o.Record != "" && (o.NoNetwork || o.Sandbox):
		return errors.New("--record needs the real backend, so it cannot be used with --no-network or --sandbox")
	case o.Record != "":
		return checkDestination(o.Record)
	}
	return nil
}

func checkEarly(o bench.Options, target *launcher.Target) error {
	if target.URL != "" && target.Argv == nil || target.StartsContainer() {
		return errOutOfReach
	}
	if o.Replay == "" {
		return nil
	}
	_, err := backend.ReadRecording(o.Replay)
	return err
}

var errOutOfReach = errors.New("mcpfine can only record or replay the backend of a server that it starts itself, outside a container; " +
	"give the server's command")

func prepare(ctx context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if !job.Result.Measurable() {
			continue
		}
		step, err := "record", error(nil)
		if s.Record != "" {
			err = recordCalls(ctx, job, s)
		}
		// A profile of the calls is meant to show the real backend. Everything else would send it far too many requests.
		if err == nil && job.Replay != "" && (s.Record == "" || !job.Wants(bench.MeasureProfile)) {
			step, err = "replay", startReplaying(ctx, job)
		}
		connection.NewConnector(job.Target).Record(ctx, job.Result, step, err)
	}
}

// startReplaying makes every later launch of the job's server run in the sandbox, with the recording as its backend.
func startReplaying(ctx context.Context, job *bench.Job) error {
	if len(job.Target.Argv) == 0 || job.Target.StartsContainer() {
		return errOutOfReach
	}
	recording, err := recordingFor(job)
	if err != nil {
		return err
	}
	box, err := sandbox.New(ctx)
	if err != nil {
		return err
	}
	authority, err := job.Authority()
	if err != nil {
		return err
	}
	replayer := backend.NewReplayer(authority, recording, append(job.Target.AllSecrets(), launcher.Placeholder), argumentsOf(job))
	box, err = box.WithGateway(replayer)
	if err != nil {
		return err
	}
	job.Target.Sandbox, job.Replayer = box, replayer
	job.Result.Labels[record.LabelSandbox] = box.Method()
	job.Result.Replay = &record.Replay{File: filepath.ToSlash(job.Replay)}
	return nil
}

// recordingFor reads the job's recording. If a change has replaced the recording, its base also gets the answers in the old one.
func recordingFor(job *bench.Job) (*backend.Recording, error) {
	recording, err := backend.ReadRecording(job.Replay)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; create it with --record", job.Replay)
	}
	if err != nil || job.Tree == nil {
		return recording, err
	}
	absolute, _ := filepath.Abs(job.Replay)
	if name, isInCheckout := paths.Relative(job.Tree.Checkout, absolute); isInCheckout && job.Side != record.Head {
		if old, err := backend.ReadRecording(filepath.Join(job.Tree.Root, name)); err == nil {
			recording.AddMissing(old)
		}
	}
	return recording, nil
}

// argumentsOf returns the arguments of all the job's calls as one text.
func argumentsOf(job *bench.Job) string {
	var all []string
	for _, call := range slices.Concat(job.Calls, job.Load.Calls) {
		all = append(all, string(call.Arguments))
	}
	return strings.Join(all, "\n")
}

func conclude(_ context.Context, s *bench.Step) {
	for _, job := range s.Jobs {
		if job.Replayer == nil {
			continue
		}
		replay := job.Result.Replay
		hosts, others := job.Replayer.Hosts()
		replay.Hosts, replay.Unanswered = hosts, job.Replayer.Unanswered()
		for _, host := range others {
			replay.Unanswered = append(replay.Unanswered, record.Request{Method: "a connection to", URL: host})
		}
	}
}
