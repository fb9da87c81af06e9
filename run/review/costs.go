package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/results/survey"
)

// ofStartup gives the time of a part, and never a saving, which only why can prove.
func ofStartup(t *record.Target) []record.Action {
	if t.Why == nil || t.Startup == nil || t.IsConnection() {
		return nil
	}
	// For the order alone: a launcher or a wait can go altogether, and loading mostly shrinks by about a third.
	const ofLoading = 0.35
	var actions []record.Action
	sums, total := t.Why.ByKind(), t.Startup.MedianMS
	add := func(id string, ms, removable float64, advice, command string) {
		if ms >= total/5 {
			message := fmt.Sprintf(advice, fmt.Sprintf("%s of the start's %s", show.MS(ms), show.MS(total)))
			actions = append(actions,
				record.Action{ID: id, Message: message, Command: t.Under(command), Priority: ms * removable / startMS})
		}
	}
	add("direct", sums[record.PartLauncher], 1, "Start it without its launcher, which takes %s. This proves the saving:", "why")
	add("waiting", sums[record.PartWaiting], 1, "List the tools before waiting for anything, which takes %s. This shows where:", "why")
	const patch = "why --patch sooner.diff"
	loading := sums[record.PartPackage] + sums[record.PartOwn]
	switch {
	case t.HasWarning(warning.NoBytecode):
		add("bytecode", loading, 2*ofLoading, "Let Python keep its bytecode: loading takes %s. This proves the saving:", "why")
	case t.Why.Runtime == "node":
		advice := "Ship a bundle with a compile cache: loading takes %s. This proves the saving, and writes the edit:"
		if sums[record.PartOwn] > sums[record.PartPackage] {
			advice = "Turn on Node's compile cache: loading takes %s. This proves the saving, and writes the edit:"
		}
		add("loading", loading, ofLoading, advice, patch)
	case t.Why.Runtime == "python":
		add("loading", loading, ofLoading, "Make the imports cheaper: they take %s. This proves the saving, and writes the edit:", patch)
	}
	return best(actions...)
}

func ofTokens(t *record.Target) []record.Action {
	tools := t.Tools
	if tools == nil || tools.ModelTokens == 0 {
		return nil
	}
	var actions []record.Action
	counted := func(id, advice string, saves int, command string) {
		message := fmt.Sprintf("%s That saves %s of the %s passed on (%s).", advice, show.Count(saves),
			show.Plural(tools.ModelTokens, "token"), show.Percent(float64(saves)/float64(tools.ModelTokens)))
		actions = append(actions,
			record.Action{ID: id, Message: message, Command: t.Under(command), SavesTokens: saves, Priority: float64(saves) / passedOn})
	}
	var safe []string
	for _, saving := range tools.Savings {
		switch {
		case saving.ModelTokens == nil || *saving.ModelTokens <= 0:
		case saving.Safe:
			safe = append(safe, saving.Cause)
		default:
			counted("token-choice", "Look at its "+saving.Cause+". "+saving.Advice, *saving.ModelTokens, "tokens --table choices")
			actions[len(actions)-1].Priority /= 2 // the author may have a reason
		}
	}
	if safe != nil {
		counted("safe-tokens", "Remove what changes no meaning: "+strings.Join(safe, ", ")+".", *tools.RemovableModelTokens,
			towardsSafeSavings(t))
	}
	return best(append(actions, ofAHeavyCatalogue(t)...)...)
}

// towardsSafeSavings offers a patch only where one has a place: in Node or Python code that is not bundled with its SDK.
func towardsSafeSavings(t *record.Target) (command string) {
	isScript := t.Why != nil && (t.Why.Runtime == "node" || t.Why.Runtime == "python")
	if isScript && t.Why.ByKind()[record.PartPackage] > 0 {
		return "tokens --patch lean.diff"
	}
	return "tokens --table places"
}

// ofAHeavyCatalogue is for one that is heavy for what it says, and not for waste that can be counted.
func ofAHeavyCatalogue(t *record.Target) []record.Action {
	const named, likelyToGo = 3, 0.15
	if 3*survey.Tokens.Lighter(float64(t.Tools.ModelTokens)) < 2*survey.Servers() {
		return nil
	}
	items := slices.SortedStableFunc(slices.Values(t.Tools.Items), func(a, b record.Item) int { return b.ModelTokens - a.ModelTokens })
	var heaviest []string
	for _, item := range items[:min(named, len(items))] {
		heaviest = append(heaviest, fmt.Sprintf("%s (%s)", show.Clip(item.Name, 40), show.Count(item.ModelTokens)))
	}
	message := fmt.Sprintf("List fewer or shorter tools: its %s pass on %s, led by %s. This shows where they go:",
		show.Plural(t.Tools.Count, "tool"), show.Plural(t.Tools.ModelTokens, "token"), strings.Join(heaviest, ", "))
	priority := likelyToGo * float64(t.Tools.ModelTokens) / passedOn
	return []record.Action{{ID: "heavy-catalogue", Message: message, Command: t.Under("tokens"), Priority: priority}}
}

func ofInstall(t *record.Target) []record.Action {
	f := t.Footprint
	if f == nil {
		return nil
	}
	var unused []string
	var bytes int64
	for _, p := range f.Installed {
		if slices.Contains(f.Unused, p.Name) {
			unused, bytes = append(unused, p.Name), bytes+p.Bytes
		}
	}
	actions := []record.Action{{
		ID: warning.UnusedDependency, Command: t.Under("footprint"), SavesBytes: bytes, Priority: float64(bytes) / installBytes,
		Message: fmt.Sprintf("Drop the dependencies that its code never imports, unless another needs them: %s. They take %s of %s.",
			show.Clip(strings.Join(unused, ", "), 100), show.Bytes(bytes), show.Bytes(f.Bytes)),
	}}
	const likelyToGo = 0.5
	idle := slices.DeleteFunc(slices.Clone(f.Installed), f.Loads)
	if f.LoadedPackages != nil && len(idle) > 0 && 3*survey.Install.Lighter(float64(f.Bytes)) >= 2*survey.Servers() {
		idleBytes := f.Bytes - f.LoadedBytes()
		actions = append(actions, record.Action{
			ID: "not-loaded", Command: t.Under("footprint"), Priority: likelyToGo * float64(idleBytes) / installBytes,
			Message: fmt.Sprintf("Make optional what few users need: %s of its %s are not loaded at start, led by %s (%s).",
				show.Bytes(idleBytes), show.Bytes(f.Bytes), idle[0].Name, show.Bytes(idle[0].Bytes)),
		})
	}
	return best(actions...)
}
