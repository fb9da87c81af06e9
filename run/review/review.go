// Package review picks, from what has been measured of a server, the few things that are most worth doing.
package review

import (
	"cmp"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

const mostActions = 3

// A priority of 1 is what each of these is worth. A start and the tokens are paid again and again, and an install once.
const (
	startMS      = 1000
	passedOn     = 2500
	installBytes = 400e6
)

// What keeps a server from working comes before any cost, and what does no harm yet after any that matters.
const (
	breaksRequests = 1000
	breaksClients  = 500
	passesALimit   = 100
	mayBreakLater  = 0.045
	discouraged    = 0.02
	worthSaying    = 0.01
)

// Advise gives each target of a finished run its actions.
func Advise(run *record.Run) {
	for _, t := range run.Targets {
		if !t.Measurable() {
			continue
		}
		actions := slices.Concat(ofFaults(t), ofStartup(t), ofTokens(t), ofInstall(t))
		if offersNothing(t) { // advice about such a server's costs would mislead
			actions = []record.Action{{ID: record.ActionNoTools, Priority: breaksRequests, Message: "Does the server need configuration? " +
				"It lists no tools. Pass the settings that it needs with --env, or as arguments, and review it again."}}
		}
		actions = slices.DeleteFunc(actions, func(a record.Action) bool { return a.Priority < worthSaying })
		slices.SortStableFunc(actions, func(a, b record.Action) int { return cmp.Compare(b.Priority, a.Priority) })
		t.Actions = actions[:min(len(actions), mostActions)]
	}
}

func offersNothing(t *record.Target) bool {
	hasItems := func(l *record.Listing) bool { return l != nil && l.Count > 0 }
	return t.Tools != nil && t.Tools.Count+t.Tools.LeftOut == 0 &&
		!slices.ContainsFunc([]*record.Listing{t.Resources, t.ResourceTemplates, t.Prompts}, hasItems)
}

// best keeps one action of a kind, so that three are about three things.
func best(actions ...record.Action) []record.Action {
	if len(actions) == 0 {
		return nil
	}
	return []record.Action{slices.MaxFunc(actions, func(a, b record.Action) int { return cmp.Compare(a.Priority, b.Priority) })}
}
