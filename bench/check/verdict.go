package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/validate"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// skipped is the reason why a check was not tested: it does not apply, or its result is inconclusive.
type skipped string

func (s skipped) Error() string { return string(s) }

const stoppedResponding = "the server stopped responding before this check ran"

func isSkip(err error) bool {
	_, skip := errors.AsType[skipped](err)
	return skip
}

// advisory is a failure that only violates a SHOULD, in a check that is otherwise a MUST.
type advisory struct{ error }

func (a advisory) Unwrap() error { return a.error }

// withFix is a failure that needs different advice than the check's usual fix.
type withFix struct {
	error
	fix string
}

// asOutcome turns a schema that could not be evaluated into a skip, and a schema that is only discouraged into an advisory.
func asOutcome(err error) error {
	if validate.IsInconclusive(err) {
		return skipped(err.Error())
	}
	if _, isDiscouraged := errors.AsType[validate.Discouraged](err); isDiscouraged {
		return advisory{err}
	}
	return err
}

// skipIfInconclusive turns a probe's outcome into a skip if the reply was caused by rate limiting, a gateway or missing authorization.
func skipIfInconclusive(p probe, outcome error, evidence exchange) error {
	if evidence.Reply == nil || isSkip(outcome) {
		return outcome
	}
	switch {
	case evidence.Throttled():
		return skipped(fmt.Sprintf("the server returned HTTP %d, so the result is inconclusive", evidence.Status))
	case outcome == nil:
		return nil
	case evidence.fromGateway():
		return skipped(fmt.Sprintf("a gateway returned HTTP %d, so the request may not have reached the server", evidence.Status))
	case evidence.IsRejected() && p.transport != protected:
		return skipped(fmt.Sprintf("the server returned HTTP %d; pass a token that allows this request", evidence.Status))
	}
	return outcome
}

// outcomes and levels are ordered from least to most severe.
var (
	outcomes = []string{record.Skip, record.Pass, record.Fail}
	levels   = []string{record.Info, record.Should, record.Must}
)

func isWorse(a, b *record.Check) bool {
	if a.Outcome != b.Outcome {
		return slices.Index(outcomes, a.Outcome) > slices.Index(outcomes, b.Outcome)
	}
	return slices.Index(levels, a.Level) > slices.Index(levels, b.Level)
}

// recordOutcome merges one era's outcome into a check. The check keeps the details of its worst outcome.
func (c *checker) recordOutcome(p probe, era string, err error, evidence exchange) {
	now := &record.Check{ID: p.id, Rule: p.rule, Level: p.levelIn(era), Outcome: record.Pass, Eras: map[string]string{}}
	if _, mild := errors.AsType[advisory](err); mild && now.Level == must {
		now.Level = should
	}
	if isSkip(err) {
		now.Outcome = record.Skip
		now.Detail = err.Error()
	} else {
		now.Request, now.Reply = evidence.describe(c.connector.Masker)
		if err != nil {
			now.Outcome = record.Fail
			now.Detail = c.connector.Masker.Head(err.Error(), 300)
			own, _ := errors.AsType[withFix](err)
			now.Fix = cmp.Or(own.fix, p.fix)
		}
	}
	kept := c.checks[p.id]
	if kept != nil {
		now.Eras = kept.Eras // share the map, so that it is complete whichever result is kept
	}
	now.Eras[era] = now.Outcome
	if kept == nil || isWorse(now, kept) {
		c.checks[p.id] = now
	}
}

// conclude adds every selected check to the record, including the checks that did not run.
func (c *checker) conclude() {
	for _, p := range probes {
		if !c.wants(p.id) {
			continue
		}
		check := c.checks[p.id]
		if check == nil {
			check = &record.Check{ID: p.id, Rule: p.rule, Level: p.level, Outcome: record.Skip, Detail: c.whyNotRun(p)}
		}
		allowed := slices.Contains(c.Allow, p.id)
		failed := check.Outcome == record.Fail
		check.Allowed = allowed && failed
		check.Blocking = failed && !allowed && (check.Level == record.Must || c.Strict && check.Level == record.Should)
		c.result.Checks = append(c.result.Checks, *check)
	}
	if stale := c.staleAllowances(); len(stale) > 0 {
		c.result.Warn(warning.StaleAllow, "remove "+strings.Join(stale, ", ")+" from the allow list, because there was no failure to allow")
	}
	for _, step := range []string{"lists", "calls", "correct"} {
		c.seen.Works[step] = cmp.Or(c.seen.Works[step], record.Skip)
	}
	c.result.Behaviour = c.seen
}

// staleAllowances returns the checks that were allowed to fail but did not.
func (c *checker) staleAllowances() (ids []string) {
	for _, id := range c.Allow {
		failed := c.checks[id] != nil && c.checks[id].Outcome == record.Fail
		if slices.Contains(IDs(), id) && c.wants(id) && !failed && c.fatalErr == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *checker) whyNotRun(p probe) string {
	switch {
	case !c.hasTransport(p.transport):
		return "this check does not apply to the server's transport"
	case c.fatalErr != nil:
		return stoppedResponding
	case len(c.supportedEras) == 0:
		return "the server needs a token"
	case c.askedEra() != "":
		return "only the " + c.askedEra() + " protocol was selected"
	}
	return "the server does not support the " + p.era + " protocol"
}
