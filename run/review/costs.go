package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/results/survey"
	"github.com/mcpfine/mcpfine/tokens/advice"
)

// ofStartup suggests a fix for the largest part of startup. It quotes the part's time and never a saving, which only why can measure.
func ofStartup(t *record.Target) []record.Action {
	if t.Why == nil || t.Startup == nil || t.IsConnection() {
		return nil
	}
	// These shares are only used for ranking. A launcher or a wait can be removed entirely, and loading usually shrinks by a third.
	const ofLoading = 0.35
	var actions []record.Action
	sums, total := t.Why.ByKind(), t.Startup.MedianMS
	add := func(id string, ms, removable float64, fix, cause, command string) {
		if ms < total/5 {
			return
		}
		purpose := "To measure the saving:"
		switch {
		case id == "waiting":
			purpose = "To see where it waits:"
		case strings.Contains(command, "--patch"):
			purpose = "To measure the saving and get a patch:"
		}
		message := fmt.Sprintf("%s. %s takes %s of the %s startup time. %s", fix, cause, show.MS(ms), show.MS(total), purpose)
		actions = append(actions, record.Action{ID: id, Message: message, Command: t.Under(command), Priority: ms * removable / startupMS})
	}
	if i := slices.IndexFunc(t.Why.Parts, func(p record.StartPart) bool { return p.Kind == record.PartLauncher }); i >= 0 {
		add("direct", sums[record.PartLauncher], 1, "Start the server directly, without "+t.Why.Parts[i].Name, "That launcher", "why")
	}
	add("waiting", sums[record.PartWaiting], 1, "Answer tools/list before connecting to anything else", "Waiting", "why")
	const patch, loadingCode = "why --patch startup.diff", "Loading the server's own code and its dependencies"
	loading, mostlyOwnCode := sums[record.PartPackage]+sums[record.PartOwn], sums[record.PartOwn] > sums[record.PartPackage]
	switch {
	case t.HasWarning(warning.NoBytecode):
		add("bytecode", loading, 2*ofLoading, "Let Python cache its bytecode (.pyc files)", loadingCode, "why")
	case t.Why.Runtime == "node" && !mostlyOwnCode:
		add("loading", loading, ofLoading, "Load fewer files at startup, by importing subpaths, importing lazily or bundling",
			loadingCode, patch)
	case t.Why.Runtime == "node" && t.Why.CanEnableCompileCache:
		add("loading", loading, ofLoading, "Turn on Node's compile cache", loadingCode, patch)
	case t.Why.Runtime == "python":
		add("loading", loading, ofLoading, "Disable GC during imports, and import packages only when a tool needs them",
			loadingCode, patch)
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
		message := fmt.Sprintf("%s This saves %s of the %s sent to the model (%s).", advice, show.Count(saves),
			show.Plural(tools.ModelTokens, "token"), show.Percent(float64(saves)/float64(tools.ModelTokens)))
		actions = append(actions,
			record.Action{ID: id, Message: message, Command: t.Under(command), SavesTokens: saves, Priority: float64(saves) / modelTokens})
	}
	var safe []string
	for _, saving := range tools.Savings {
		switch {
		case saving.ModelTokens == nil || *saving.ModelTokens <= 0:
		case saving.Safe:
			safe = append(safe, saving.Cause)
		default:
			counted("token-choice", saving.Advice, *saving.ModelTokens, "tokens --table choices")
			actions[len(actions)-1].Priority /= 2 // the author may have a reason to keep it
		}
	}
	if safe != nil {
		counted("safe-tokens", "Remove these from the tool definitions, which does not change their meaning: "+
			strings.Join(safe, ", ")+".", *tools.RemovableModelTokens, safeSavingsCommand(t))
	}
	return best(append(actions, ofALargeToolList(t)...)...)
}

// safeSavingsCommand only offers a patch where tokens --patch can write one: in Node or Python code that is not bundled with its SDK.
func safeSavingsCommand(t *record.Target) string {
	isScript := t.Why != nil && (t.Why.Runtime == "node" || t.Why.Runtime == "python")
	isWorthIt := advice.IsWorthAPatch(*t.Tools.RemovableModelTokens, t.Tools.ModelTokens)
	if isScript && isWorthIt && t.Why.ByKind()[record.PartPackage] > 0 {
		return "tokens --patch tokens.diff"
	}
	return "tokens --table places"
}

// ofALargeToolList suggests a cut if the tool list is larger than those of two thirds of the popular servers.
func ofALargeToolList(t *record.Target) []record.Action {
	const named, likelyToGo = 3, 0.15
	if 3*survey.Tokens.CountBelow(float64(t.Tools.ModelTokens)) < 2*survey.Servers() {
		return nil
	}
	items := slices.SortedStableFunc(slices.Values(t.Tools.Items), func(a, b record.Item) int { return b.ModelTokens - a.ModelTokens })
	var largest []string
	for _, item := range items[:min(named, len(items))] {
		largest = append(largest, fmt.Sprintf("%s (%s)", show.Clip(item.Name, 40), show.Count(item.ModelTokens)))
	}
	message := fmt.Sprintf("List fewer tools, or shorten the largest: %s. The server sends %s to the model for %s. To plan a cut:",
		strings.Join(largest, ", "), show.Plural(t.Tools.ModelTokens, "token"), show.Plural(t.Tools.Count, "tool"))
	priority := likelyToGo * float64(t.Tools.ModelTokens) / modelTokens
	return []record.Action{{ID: "heavy-catalogue", Message: message, Command: t.Under("tokens --goal 50%"), Priority: priority}}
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
		Message: fmt.Sprintf("Remove these dependencies, unless another package needs them: %s. The server's code never imports them, "+
			"and they take %s of the %s install.",
			show.Clip(strings.Join(unused, ", "), 100), show.Bytes(bytes), show.Bytes(f.Bytes)),
	}}
	const likelyToGo = 0.5
	idle := slices.DeleteFunc(slices.Clone(f.Installed), f.Loads)
	if f.LoadedPackages != nil && len(idle) > 0 && 3*survey.Install.CountBelow(float64(f.Bytes)) >= 2*survey.Servers() {
		idleBytes := f.Bytes - f.LoadedBytes()
		actions = append(actions, record.Action{
			ID: "not-loaded", Command: t.Under("footprint"), Priority: likelyToGo * float64(idleBytes) / installBytes,
			Message: fmt.Sprintf("Make %s (%s) an optional dependency, or uninstall it if no tool needs it. "+
				"It is the largest of the packages that are not loaded at startup, which take %s of the %s install.",
				idle[0].Name, show.Bytes(idle[0].Bytes), show.Bytes(idleBytes), show.Bytes(f.Bytes)),
		})
	}
	return best(actions...)
}
