package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
)

// skipped is the reason why a probe does not apply, or cannot tell.
type skipped string

func (s skipped) Error() string { return string(s) }

func isSkip(err error) bool {
	_, skip := errors.AsType[skipped](err)
	return skip
}

// advisory is a failure that breaks only a SHOULD, in a check that is otherwise a MUST.
type advisory struct{ error }

func (a advisory) Unwrap() error { return a.error }

// withFix is a failure that the check's usual fix would not mend.
type withFix struct {
	error
	fix string
}

// doubt turns a probe's outcome into a skip when its evidence speaks of something else than the rule.
func doubt(p probe, outcome error, evidence exchange) error {
	if evidence.Reply == nil || isSkip(outcome) {
		return outcome
	}
	switch {
	case evidence.Throttled():
		return skipped(fmt.Sprintf("the server answered HTTP %d, which says nothing of this rule", evidence.Status))
	case outcome == nil:
		return nil
	case evidence.fromGateway():
		return skipped(fmt.Sprintf("a gateway answered HTTP %d in the server's place", evidence.Status))
	case evidence.TurnedAway() && p.transport != protected:
		return skipped(fmt.Sprintf("the server answered HTTP %d; give a token that allows this request", evidence.Status))
	}
	return outcome
}

// Both run from the mildest to the worst.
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

// note merges one era's outcome into a check, which keeps the worst.
func (c *checker) note(p probe, era string, err error, evidence exchange) {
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
		now.Eras = kept.Eras // one map, whichever check is kept
	}
	now.Eras[era] = now.Outcome
	if kept == nil || isWorse(now, kept) {
		c.checks[p.id] = now
	}
}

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
		c.result.Warn(warning.StaleAllow, fmt.Sprintf("the allow-list holds %q, which did not fail; remove it", stale))
	}
	for _, step := range []string{"lists", "calls", "correct"} {
		c.seen.Works[step] = cmp.Or(c.seen.Works[step], record.Skip)
	}
	c.result.Behaviour = c.seen
}

// staleAllowances lists the checks that were allowed to fail, and did not.
func (c *checker) staleAllowances() (ids []string) {
	for _, id := range c.Allow {
		failed := c.checks[id] != nil && c.checks[id].Outcome == record.Fail
		if slices.Contains(IDs(), id) && c.wants(id) && !failed && c.lost == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *checker) whyNotRun(p probe) string {
	switch {
	case !c.hasTransport(p.transport):
		return "it is not for this transport"
	case c.lost != nil:
		return "the server had stopped answering"
	case len(c.spoken) == 0:
		return "the server needs a token"
	case c.askedEra() != "":
		return "only the " + c.askedEra() + " era was asked for"
	}
	return "the server does not speak the " + p.era + " era"
}
