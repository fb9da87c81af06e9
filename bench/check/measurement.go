package check

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Measurement runs the protocol checks.
var Measurement = bench.Measurement{
	Name:         bench.MeasureCheck,
	Title:        "Checks",
	Tasks:        []bench.Task{{Stage: bench.Use, Doing: "checking", Run: runChecks}},
	Settings:     settings,
	Allows:       IDs(),
	CheckOptions: checkOptions,
	CheckRequest: func(r *bench.Request) error {
		return input.OneOf("a check", IDs(), r.Checks...)
	},
	Against:  markOld,
	Findings: findings,
}

func settings(o *bench.Options) []bench.Setting {
	checksRun := bench.Measuring("no checks are run", bench.MeasureCheck)
	return append([]bench.Setting{
		{
			Flag: "strict", Into: &o.Strict, Unused: checksRun,
			Usage: "also fail on a failed SHOULD check and, with compare --fail-on-breaking, on a possibly breaking change",
		},
		{Flag: "allow", Into: bench.List{Into: &o.Allow}, Unused: checksRun, Usage: "allow these checks to fail"},
		{Flag: "checks", Into: bench.List{Into: &o.Checks}, Unused: checksRun, Usage: "run only these checks"},
		{
			Flag: "token", Into: tokenPairs(&o.Tokens), Unused: bench.AllOf(checksRun, bench.AURL),
			Usage: "bearer token for the authorization checks, as `KIND=TOKEN`; KIND is one of " + strings.Join(TokenKinds(), ", "),
		},
	}, bench.ListingSettings(o)...)
}

// tokenPairs parses --token values. Its error does not quote the value, because a value without a kind is a bare token.
func tokenPairs(into *map[string]string) bench.Later {
	return func(pairs []string) error {
		*into = map[string]string{}
		for _, pair := range pairs {
			kind, token, _ := strings.Cut(pair, "=")
			if token == "" || !slices.Contains(TokenKinds(), kind) {
				return fmt.Errorf("--token must be KIND=TOKEN, where KIND is one of %s", strings.Join(TokenKinds(), ", "))
			}
			(*into)[kind] = token
		}
		return nil
	}
}

func checkOptions(o bench.Options) error {
	return errors.Join(
		input.OneOf("--checks", IDs(), o.Checks...),
		input.OneOf("the kind of a --token", TokenKinds(), slices.Sorted(maps.Keys(o.Tokens))...))
}

func runChecks(ctx context.Context, s *bench.Step) {
	s.Run.Encoding = s.Counter.Encoding()
	s.EachStatelessTogether(ctx, func(job *bench.Job) {
		settle := bench.SettleForVerdict
		if job.Target.Install != nil && job.Target.Install.Stateless {
			settle = bench.DefaultSettle
		}
		if s.Settle != nil {
			settle = *s.Settle
		}
		counter, _ := s.NewCounter() // each goroutine needs its own counter; the step has already loaded this encoding
		options := Options{
			Counter: counter, Strict: s.Strict, Settle: settle, WaitsInFull: s.Settle != nil,
			Only: job.Checks, Allow: job.Allow, Calls: job.Calls, Tokens: job.Tokens,
		}
		if job.KeyVariable != "" {
			options.SigningKey = rand.Text() + rand.Text()
			job.Target.AddEnv(job.KeyVariable + "=" + options.SigningKey)
		}
		quiet.Shared(ctx, func() { Run(ctx, job, options) })
	})
}

// findings returns a finding for each check. A non-blocking failure, such as a SHOULD, becomes a skip: it is shown but fails nothing.
func findings(target *record.Target) (found []finding.Finding) {
	var blocking []string
	for _, c := range target.Checks {
		f := finding.Finding{Subject: target.Name, TargetID: target.ID, Name: c.ID, Outcome: c.Outcome, Detail: c.Detail}
		if c.Outcome == record.Fail {
			level := c.Level
			if c.Allowed {
				level += ", allowed"
			}
			if c.Old {
				level += ", also fails in base"
			}
			f.Outcome = record.Skip
			f.Detail = fmt.Sprintf("%s: %s Failed: %s. %s Request: %s Reply: %s", level, c.Rule, c.Detail, c.Fix, c.Request, c.Reply)
		}
		if c.Blocking && target.Side != record.Base { // in a comparison, only head's failures count, since head may be the fix
			f.Outcome = record.Fail
			blocking = append(blocking, c.ID)
		}
		found = append(found, f)
	}
	if first := slices.IndexFunc(found, func(f finding.Finding) bool { return f.Outcome == record.Fail }); first >= 0 {
		count, ids := show.Plural(len(blocking), "check"), strings.Join(blocking, ", ")
		found[first].Headline = fmt.Sprintf("%s (%s)", count, show.Clip(ids, 80))
		found[first].Reason = fmt.Sprintf("%s failed %s: %s.", target.Name, count, ids)
	}
	return found
}

// markOld marks head's failures that base also has, so that they do not block. More stray lines on stdout count as a new failure.
func markOld(base, head *record.Target) {
	for i, c := range head.Checks {
		failed := func(before record.Check) bool { return before.ID == c.ID && before.Outcome == record.Fail }
		if c.Outcome == record.Fail && slices.ContainsFunc(base.Checks, failed) &&
			(c.ID != "stdout-clean" || strayLines(head) <= strayLines(base)) {
			head.Checks[i].Old, head.Checks[i].Blocking = true, false
		}
	}
}

func strayLines(t *record.Target) (lines int) {
	if t.Behaviour == nil || t.Behaviour.Stdout == nil {
		return 0
	}
	for _, stray := range t.Behaviour.Stdout.Stray {
		lines += stray.Lines
	}
	return lines
}
