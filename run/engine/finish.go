package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/disclosure"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/hosts"
)

// Finish completes the record and masks every secret in it. The verdict is added later, by the gate.
func (e *Engine) Finish(ctx context.Context) *record.Run {
	e.Record.Pair(e.plan.Reference)
	e.Record.Machine.CPU = processorName()
	e.Record.Interrupted = ctx.Err() != nil
	secrets := secret.InArgs(e.plan.Args)
	for _, job := range e.jobs {
		job.Release()
		disclosure.Assess(job.Result, job.Target.AllSecrets())
		warnOfSandbox(job)
		e.adviseOnFailure(job)
		hosts.Warn(job.Result, job.Target.Hosting)
		if job.Result.Tools != nil && job.Result.Refusals == nil { // check may already have done this for both protocol versions
			refusal.Note(job.Result, refusal.InToolList(job.Result))
		}
		secrets = append(secrets, job.Secrets()...)
		if e.Record.Interrupted && isUntouched(job.Result) {
			job.Result.Skipped = "the run was interrupted before it was measured"
		}
	}
	e.Record.Command = commandLine(e.plan.Args, secrets)
	for i, job := range e.jobs {
		job.Result.Arguments = maskedArguments(e.arguments[i], secrets)
	}
	masker := connection.NewMasker(secrets)
	for folder, name := range e.plan.Abbreviations {
		masker.Abbreviate(folder, name)
	}
	masker.Scrub(e.Record)
	return e.Record
}

// adviseOnFailure adds the next step for a server that may have failed because it is not built, or because it got placeholders.
func (e *Engine) adviseOnFailure(job *bench.Job) {
	switch failure := job.Result.Error; {
	case failure == nil:
	case connection.LacksCode(failure):
		if build := e.builds[job]; build != "" {
			failure.Message += "; to install and build it, run: " + build
		}
	case failure.Needs == nil && job.Result.HasWarning(warning.Placeholders):
		variables, _ := job.Target.Placeholders()
		failure.Message += "; it may need a real value for " + cmp.Or(strings.Join(variables, ", "), "its placeholder argument")
	}
}

func isUntouched(t *record.Target) bool {
	return t.Measurable() && t.Protocol == nil && t.Tools == nil && t.Footprint == nil && t.Checks == nil
}

// warnOfSandbox warns that a failed call may be the sandbox's fault, and not the server's.
func warnOfSandbox(job *bench.Job) {
	t := job.Result
	failedACall := func(c record.Check) bool { return c.Outcome == record.Fail && strings.HasPrefix(c.ID, "calls-") }
	hasFailed := t.FailedCall() != "" || len(t.WrongAnswers) > 0 || slices.ContainsFunc(t.Checks, failedACall)
	if hasFailed && job.Target.Sandbox.ProtectsFiles() && t.Replay == nil {
		t.Warn(warning.CallInSandbox, "a call failed in the sandbox, where "+job.Target.Sandbox.Limits()+
			". If you trust the server, try the call without --sandbox")
	}
}
