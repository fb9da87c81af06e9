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
	return slices.Concat(ofRefusals(t), ofChecks(t, record.Must, breaksClients), ofUndeclared(t), ofHostLimits(t), ofOrphans(t),
		ofChecks(t, record.Should, discouraged), ofSDK(t))
}

func ofRefusals(t *record.Target) []record.Action {
	if t.Refusals == nil || len(t.Refusals.Faults) == 0 {
		return nil
	}
	first := t.Refusals.Faults[0]
	message := "Fix a tool definition that would be rejected, because one such tool can make every request fail: " + first.String() + "."
	if more := len(t.Refusals.Faults) - 1; more > 0 {
		message += " The command below lists " + show.Plural(more, "more problem") + "."
	}
	return []record.Action{{ID: "refused", Message: message, Command: t.Under("tokens --table refusals"), Priority: breaksRequests}}
}

func ofChecks(t *record.Target, level string, priority float64) []record.Action {
	var failed []record.Check
	for _, c := range t.Checks {
		isReportedAsOrphan := c.ID == "exits-on-eof" && t.HasWarning(warning.IgnoresEOF)
		if c.Outcome == record.Fail && c.Level == level && !c.Allowed && c.CausedBy == "" && !isReportedAsOrphan {
			failed = append(failed, c)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	kind := "recommended"
	if level == record.Must {
		kind = "required"
	}
	message := strings.TrimSpace(fmt.Sprintf("%s The server fails the %s check %s: %s.", failed[0].Fix, kind, failed[0].ID,
		strings.TrimSuffix(show.Clip(failed[0].Detail, 140), ".")))
	var others []string
	for _, c := range failed[1:] {
		others = append(others, c.ID)
	}
	if others != nil {
		message += " It also fails " + show.Clip(strings.Join(others, ", "), 100) + "."
	}
	return []record.Action{{ID: "failed-" + strings.ToLower(level), Message: message, Command: t.Under("check"), Priority: priority}}
}

// ofSDK explains the checks that fail because of the SDK, and not the author's code. It ranks below every other action.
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
	message := fmt.Sprintf("Try a newer version of the SDK: every server built on %s fails the check %s. To ignore this, add --allow %s.",
		sdk, strings.Join(ids, ", "), strings.Join(ids, ","))
	return []record.Action{{ID: "failed-by-sdk", Message: message, Command: t.Under("check"), Priority: worthSaying}}
}

func ofUndeclared(t *record.Target) []record.Action {
	f := t.Footprint
	if f == nil || len(f.Undeclared) == 0 {
		return nil
	}
	action := record.Action{ID: warning.Undeclared, Command: t.Under("footprint"), Priority: mayBreakLater}
	names, risk := f.Undeclared, "The server imports %[1]s, but %[2]s only installed because another package needs %[1]s."
	if len(f.Lacking) > 0 {
		names, risk, action.Priority = f.Lacking, "The server imports %[1]s, but %[2]s not installed for your users.", breaksClients
	}
	object, subject := "it", "it is"
	if len(names) > 1 {
		object, subject = "them", "they are"
	}
	action.Message = fmt.Sprintf("Add %s to the project's dependencies. ", show.Clip(strings.Join(names, ", "), 100)) +
		fmt.Sprintf(risk, object, subject)
	return []record.Action{action}
}

// hostLimitFixes has the fix for each warning about a host's limit, and the command that shows the details, if there is one.
var hostLimitFixes = map[string]struct{ fix, command string }{
	warning.HostTimeout:           {"Make the server start faster", "why"},
	warning.HostToolCount:         {"List fewer tools by default", "tokens"},
	warning.HostNameLength:        {"Shorten the tool's name", ""},
	warning.HostDescriptionLength: {"Shorten the text that hosts truncate", ""},
	warning.HostSchemaSize:        {"Make the input schema smaller", "tokens --depth 3"},
}

func ofHostLimits(t *record.Target) (actions []record.Action) {
	for _, w := range t.Warnings {
		limit, isALimit := hostLimitFixes[w.ID]
		if !isALimit {
			continue
		}
		action := record.Action{ID: w.ID, Message: limit.fix + ", because " + sentenceEnd(w.Message), Priority: exceedsHostLimit}
		if limit.command != "" {
			action.Command = t.Under(limit.command)
		}
		actions = append(actions, action)
	}
	return actions
}

// ofOrphans reports a server whose processes keep running after the host has gone.
func ofOrphans(t *record.Target) (actions []record.Action) {
	for _, w := range t.Warnings {
		switch w.ID {
		case warning.IgnoresEOF:
			actions = append(actions, record.Action{ID: w.ID, Priority: leavesProcesses, Message: "Exit when stdin closes. The server " +
				"kept running until mcpfine sent it a signal, so it will be left behind as an orphan whenever a host quits or crashes."})
		case warning.LeavesChildren:
			actions = append(actions, record.Action{ID: w.ID, Priority: leavesProcesses,
				Message: "Stop the server's child processes before it exits: " + sentenceEnd(w.Message)})
		}
	}
	return actions
}

func sentenceEnd(text string) string { return strings.TrimSuffix(text, ".") + "." }
