package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
)

func ofFaults(t *record.Target) []record.Action {
	return slices.Concat(ofRefusals(t), ofChecks(t, record.Must, breaksClients), ofUndeclared(t), ofLimits(t),
		ofChecks(t, record.Should, discouraged), ofSDK(t))
}

func ofRefusals(t *record.Target) []record.Action {
	if t.Refusals == nil || len(t.Refusals.Faults) == 0 {
		return nil
	}
	first := t.Refusals.Faults[0]
	message := "Mend what would be refused, since one such tool can fail every request: " + first.String() + "."
	if more := len(t.Refusals.Faults) - 1; more > 0 {
		message += " It has " + show.Plural(more, "more such fault") + "."
	}
	return []record.Action{{ID: "refused", Message: message, Command: t.Under("tokens --table refusals"), Priority: breaksRequests}}
}

func ofChecks(t *record.Target, level string, priority float64) []record.Action {
	failed := slices.DeleteFunc(slices.Clone(t.Checks), func(c record.Check) bool {
		return c.Outcome != record.Fail || c.Level != level || c.Allowed || c.CausedBy != ""
	})
	if len(failed) == 0 {
		return nil
	}
	message := fmt.Sprintf("Mend the check %s, a %s of the specification: %s. %s", failed[0].ID, level,
		strings.TrimSuffix(show.Clip(failed[0].Detail, 140), "."), failed[0].Fix)
	var others []string
	for _, c := range failed[1:] {
		others = append(others, c.ID)
	}
	if others != nil {
		message += " It also fails " + show.Clip(strings.Join(others, ", "), 100) + "."
	}
	return []record.Action{{ID: "failed-" + strings.ToLower(level), Message: message, Command: t.Under("check"), Priority: priority}}
}

// ofSDK explains the checks that fail the review although the author's code is not at fault. It comes after every other action.
func ofSDK(t *record.Target) []record.Action {
	var sdk string
	var ids []string
	for _, c := range t.Checks {
		if c.Blocking && c.CausedBy != "" {
			sdk, ids = c.CausedBy, append(ids, c.ID)
		}
	}
	if ids == nil {
		return nil
	}
	message := fmt.Sprintf("Try a newer version of the SDK: %s fails the check %s with any server. To accept that, add --allow %s.",
		sdk, strings.Join(ids, ", "), strings.Join(ids, ","))
	return []record.Action{{ID: "failed-by-sdk", Message: message, Command: t.Under("check"), Priority: worthSaying}}
}

func ofUndeclared(t *record.Target) []record.Action {
	f := t.Footprint
	if f == nil || len(f.Undeclared) == 0 {
		return nil
	}
	action := record.Action{ID: warning.Undeclared, Command: t.Under("footprint"), Priority: mayBreakLater}
	names, risk := f.Undeclared, "Today another dependency happens to bring that."
	if len(f.Lacking) > 0 {
		names, risk, action.Priority = f.Lacking, "A user's install will lack that.", breaksClients
	}
	action.Message = fmt.Sprintf("Add %s to its dependencies, since it loads that. %s", show.Clip(strings.Join(names, ", "), 100), risk)
	return []record.Action{action}
}

func ofLimits(t *record.Target) (actions []record.Action) {
	for _, w := range t.Warnings {
		if w.ID == warning.HostTimeout || w.ID == warning.HostToolCount {
			message := "Stay within the hosts' limits: " + w.Message + "."
			actions = append(actions, record.Action{ID: w.ID, Message: message, Command: t.Under("hosts"), Priority: passesALimit})
		}
	}
	return best(actions...)
}
