// Package review chooses the most useful fixes for a server from what has been measured.
package review

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// A review lists usualActions fixes, and up to mostActions if more than that harm users.
const usualActions, mostActions = 3, 6

// These savings each have a priority of 1. Users pay for startup time and tokens in every session, but for an install only once.
const (
	startupMS    = 1000
	modelTokens  = 2500
	installBytes = 400e6
)

// Problems that harm users rank above any cost. Problems that do no harm yet rank below any significant cost.
const (
	breaksRequests   = 1000
	breaksClients    = 500
	exceedsHostLimit = 100
	leavesProcesses  = 50
	mayBreakLater    = 0.045
	discouraged      = 0.02
	worthSaying      = 0.01
)

// Advise sets the actions of each target in a finished run.
func Advise(run *record.Run) {
	for _, t := range run.Targets {
		if !t.Measurable() {
			continue
		}
		actions := slices.Concat(ofFaults(t), ofStartup(t), ofTokens(t), ofInstall(t))
		if offersNothing(t) { // advice about the costs of such a server would be misleading
			actions = []record.Action{{ID: record.ActionNoTools, Priority: breaksRequests, Message: "The server lists no tools, " +
				"so it probably needs configuration. Pass its settings with --env or as arguments, and review it again."}}
		}
		slices.SortStableFunc(actions, func(a, b record.Action) int { return cmp.Compare(b.Priority, a.Priority) })
		t.Actions = nil
		for i, action := range actions {
			harmsUsers := action.Priority >= leavesProcesses
			if action.Priority >= worthSaying && (i < usualActions || harmsUsers && i < mostActions) {
				t.Actions = append(t.Actions, action)
			}
		}
	}
}

func offersNothing(t *record.Target) bool {
	hasItems := func(l *record.Listing) bool { return l != nil && l.Count > 0 }
	return t.Tools != nil && t.Tools.Count+t.Tools.LeftOut == 0 &&
		!slices.ContainsFunc([]*record.Listing{t.Resources, t.ResourceTemplates, t.Prompts}, hasItems)
}

// best keeps the action with the highest priority, so that a review does not list several fixes for the same cost.
func best(actions ...record.Action) []record.Action {
	if len(actions) == 0 {
		return nil
	}
	return []record.Action{slices.MaxFunc(actions, func(a, b record.Action) int { return cmp.Compare(a.Priority, b.Priority) })}
}
