package hostrun

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/metric"
)

var metrics = []metric.Metric{{
	Name:        record.MetricHostTokens,
	Label:       "tokens in a host's first request",
	Measurement: bench.MeasureHosts,
	Value:       maxFirstTokens,
	Compared:    metric.Never,
	Budget:      "host_tokens",
	BudgetHelp:  "the tokens that a server adds to each host's first request",
	Over:        func(t *record.Target, limit float64) []string { return metric.NamesOver(firstTokens(t), limit) },
	Partial:     func(t *record.Target) bool { return len(firstTokens(t)) < len(t.Hosts) },
}}

func firstTokens(t *record.Target) map[string]int {
	byHost := map[string]int{}
	for _, run := range t.Hosts {
		if run.FirstTokens != nil {
			byHost[t.HostKey(run)] = *run.FirstTokens
		}
	}
	return byHost
}

func maxFirstTokens(t *record.Target) *float64 {
	counts := slices.Collect(maps.Values(firstTokens(t)))
	if len(counts) == 0 {
		return nil
	}
	return new(float64(slices.Max(counts)))
}

var families = []metric.Family{{Prefix: record.MetricHostFirst, Named: ofHost, In: measuredHosts}}

func measuredHosts(t *record.Target) []string { return slices.Sorted(maps.Keys(firstTokens(t))) }

func ofHost(key string) metric.Metric {
	runOf := func(t *record.Target) (run record.HostRun) {
		if i := slices.IndexFunc(t.Hosts, func(run record.HostRun) bool { return t.HostKey(run) == key }); i >= 0 {
			run = t.Hosts[i]
		}
		return run
	}
	return metric.Metric{
		Name:        record.MetricHostFirst + key,
		Label:       "tokens in " + key,
		Measurement: bench.MeasureHosts,
		Value: func(t *record.Target) *float64 {
			if runOf(t).FirstTokens == nil {
				return nil
			}
			return new(float64(*runOf(t).FirstTokens))
		},
		Limit:        metric.TokenGrowth,
		DefaultLimit: 5,
		WhyIncomparable: func(base, head *record.Target) string {
			before, now := runOf(base).Version, runOf(head).Version
			if before != now {
				return fmt.Sprintf("base was measured with host version %s and head with %s; use --host %s@%[1]s to match them",
					before, now, runOf(base).Host)
			}
			return toollist.WhyIncomparable(base, head)
		},
	}
}

func findings(t *record.Target) (found []finding.Finding) {
	for _, run := range t.Hosts {
		unmeasured := func(what, why string) {
			f := finding.About(t, run.Host, record.Unmeasured,
				fmt.Sprintf("%s%s %s was not measured: %s", what, run.Host, run.Version, why))
			f.OfOneFigure = true
			found = append(found, f)
		}
		if run.Error != "" {
			unmeasured("", run.Error)
		}
		if search := run.Search; search != nil && search.Error != "" && search.File != "" {
			unmeasured("the tool search of ", search.Error)
		}
		found = append(found, lostTools(t, run)...)
		for _, result := range run.Results {
			if result.Error != "" {
				unmeasured("the result of "+result.Tool+" in ", result.Error)
			}
		}
	}
	return found
}
