package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
)

// sections make the tables, in the order shown. One that has nothing to show returns nil or no rows.
var sections = []struct {
	id string
	// needs lists the measurements or commands of which a run needs one to have the table. Any run may have one that lists none.
	needs string
	make  func(*Report) *table
}{
	{"changes", "compare", (*Report).changes},
	{"causes", "compare", (*Report).causes},
	{"newly-refused", "compare", (*Report).newlyRefused},
	{"tool-changes", "compare", (*Report).toolChanges},
	{"steps", "history", (*Report).steps},
	{"history", "history", (*Report).history},
	{"history-tokens", "history", trendOf(record.MetricTokens)},
	{"history-memory", "history", trendOf(record.MetricMemory)},
	{"history-size", "history", trendOf(record.MetricInstallSize)},
	{"history-session", "history", trendOf(record.MetricSessionTokens)},
	{"registry-servers", "registry", serversByInstall},
	{"registry-packages", "registry", packagesByRegistry},
	{"registry-transports", "registry", packagesByTransport},
	{"registry-remotes", "registry", remotesByTransport},
	{"clients", "tap", (*Report).clients},
	{"received", "tap", (*Report).received},
	{"tool-use", "tap", (*Report).toolUse},
	{"session", "session", (*Report).session},
	{"session-cost", "session", (*Report).sessionCost},
	{"setup", "tools", (*Report).setup},
	{"collisions", "tools", (*Report).collisions},
	{"overview", "startup", (*Report).overview},
	{"costs", "startup", (*Report).costs},
	{"startup", "startup", (*Report).startup},
	{"connections", "startup", (*Report).connections},
	{"versus", "startup", (*Report).versus},
	{"versus-cost", "startup", (*Report).versusCost},
	{"sweep", "startup", (*Report).sweep},
	{"launchers", "startup", (*Report).launchers},
	{"runtimes", "startup", (*Report).runtimes},
	{"split", "startup", (*Report).split},
	{"why", "profile", (*Report).startParts},
	{"why-kinds", "profile", (*Report).startKinds},
	{"best-remedies", "why", (*Report).bestRemedies},
	{"remedies", "why", (*Report).remedies},
	{"phases", "startup", (*Report).phases},
	{"memory", "startup", (*Report).memory},
	{"cold", "cold", (*Report).cold},
	{"footprint", "footprint", (*Report).footprint},
	{"requirements", "footprint", (*Report).requirements},
	{"packages", "footprint", (*Report).heaviestPackages},
	{"imports", "footprint", (*Report).imports},
	{"tokens", "tools", (*Report).tokenTotals},
	{"rendered", "tools", (*Report).rendered},
	{"ranking", "tools", (*Report).ranking},
	{"providers", "tools check", (*Report).providers},
	{"refusals", "tools check", (*Report).refusals},
	{"tokens-by-key", "tools", (*Report).tokensByKey},
	{"tools", "tools", (*Report).tokensByTool},
	{"treemap", "tools", (*Report).treemap},
	{"descriptions", "tokens", (*Report).descriptions},
	{"unseen", "tools", (*Report).unseen},
	{"paths", "tools", (*Report).paths},
	{"savings", "tools", (*Report).safeSavings},
	{"choices", "tools", (*Report).choices},
	{"places", "tools", (*Report).places},
	{"context", "tools", (*Report).contextCost},
	{"listings", "tools", (*Report).otherListings},
	{"resources", "tokens", (*Report).resourceBodies},
	{"calls", "calls check session", (*Report).callResults},
	{"result-savings", "calls check session", (*Report).resultSavings},
	{"load", "load", (*Report).latency},
	{"load-cost", "load", (*Report).loadCost},
	{"checks", "check", (*Report).checkSummary},
	{"checks-compared", "check", (*Report).checksCompared},
	{"failures", "check", (*Report).checkFailures},
	{"eras-stdio", "check", (*Report).erasOverStdio},
	{"eras-http", "check", (*Report).erasOverHTTP},
	{"stdout", "check", (*Report).stdout},
	{"ladder", "check", (*Report).ladder},
	{"sequences", "check", (*Report).sequences},
	{"disclosure", "calls check", (*Report).disclosure},
	{"failed-calls", "calls", (*Report).failedCalls},
	{"errors", "calls check", (*Report).errorPayloads},
	{"errors-by-key", "calls check", (*Report).errorsByKey},
	{"all-checks", "check", (*Report).allChecks},
	{"evidence", "check", (*Report).evidence},
	{"budgets", "", (*Report).budgets},
	{"not-measured", "", (*Report).unmeasured},
	{"warnings", "", (*Report).warnings},
	{"labels", "", (*Report).names},
	{"versions", "", (*Report).versions},
	{"commands", "", (*Report).launches},
	{"samples", "", (*Report).samples},
}

func tableIDs() (ids []string) {
	for _, section := range sections {
		ids = append(ids, section.id)
	}
	return ids
}

func possibleTables(measures func(names ...string) bool) (ids []string) {
	for _, section := range sections {
		if section.needs == "" || measures(strings.Fields(section.needs)...) {
			ids = append(ids, section.id)
		}
	}
	return ids
}

// Foresee refuses a selection or a table that a run will not have, before it is measured. The targets need only their names.
func (o Options) Foresee(targets []*record.Target, measures func(names ...string) bool, compares bool) error {
	if _, err := selected(targets, o.Select); err != nil {
		return err
	}
	if compares { // a saved side may bring any table
		return nil
	}
	possible := possibleTables(measures)
	for _, id := range append([]string{o.Chart}, o.Tables...) {
		if id != "" && !slices.Contains(possible, id) {
			return fmt.Errorf("this run will have no table %q; it can have %s", id, strings.Join(possible, ", "))
		}
	}
	return nil
}
