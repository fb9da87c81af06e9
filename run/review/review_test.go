package review

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/warning"
)

func TestWhatBreaksComesFirstAndThenTheLargestCost(t *testing.T) {
	starting := func(kind string, ms float64) func(*record.Target) {
		return func(t *record.Target) {
			t.Startup.MedianMS += ms
			t.Why.Parts = append(t.Why.Parts, record.StartPart{Kind: kind, MS: ms})
		}
	}
	wasting := func(tokens int) func(*record.Target) {
		return func(t *record.Target) {
			t.Tools.ModelTokens += tokens
			t.Tools.RemovableModelTokens, t.Tools.Savings = &tokens,
				[]record.Saving{{Cause: "unused $defs", Safe: true, ModelTokens: &tokens}}
		}
	}
	failing := func(level string) func(*record.Target) {
		return func(t *record.Target) { t.Checks = append(t.Checks, record.Check{Outcome: record.Fail, Level: level}) }
	}
	loading := func(lacking ...string) func(*record.Target) {
		return func(t *record.Target) { t.Footprint = &record.Footprint{Undeclared: []string{"zod"}, Lacking: lacking} }
	}
	warned := func(id string) func(*record.Target) {
		return func(t *record.Target) { t.Warn(id, "details") }
	}
	type faults = []func(*record.Target)
	for name, c := range map[string]struct {
		faults faults
		want   []string
	}{
		"nothing to do": {faults{starting(record.PartPackage, 10), wasting(5)}, nil},
		"waste over startup": {
			faults{starting(record.PartPackage, 250), wasting(14_000)}, []string{"safe-tokens", "loading"},
		},
		"startup over waste":                {faults{starting(record.PartPackage, 1200), wasting(100)}, []string{"loading", "safe-tokens"}},
		"own code, without a compile cache": {faults{starting(record.PartOwn, 1200)}, nil},
		"own code, with a compile cache": {
			faults{starting(record.PartOwn, 1200), func(t *record.Target) { t.Why.CanEnableCompileCache = true }}, []string{"loading"},
		},
		"truncation and orphans over costs": {
			faults{starting(record.PartPackage, 5000), warned(warning.IgnoresEOF), warned(warning.HostDescriptionLength)},
			[]string{warning.HostDescriptionLength, warning.IgnoresEOF, "loading"},
		},
		"harm is not cut at three": {
			faults{failing(record.Must), loading("zod"), warned(warning.HostToolCount), warned(warning.LeavesChildren), wasting(900)},
			[]string{"failed-must", "undeclared-package", warning.HostToolCount, warning.LeavesChildren},
		},
		"a launcher over all":       {faults{starting(record.PartPackage, 400), starting(record.PartLauncher, 350)}, []string{"direct"}},
		"a package that is missing": {faults{starting(record.PartPackage, 250), loading("zod")}, []string{"undeclared-package", "loading"}},
		"a transitive dependency":   {faults{starting(record.PartPackage, 250), loading()}, []string{"loading", "undeclared-package"}},
		"no more than three": {
			faults{failing(record.Should), failing(record.Must), starting(record.PartWaiting, 9000), wasting(900)},
			[]string{"failed-must", "waiting", "safe-tokens"},
		},
	} {
		target := &record.Target{
			Startup: &record.Timing{MedianMS: 30}, Why: &record.Why{Runtime: "node"},
			Tools:    &record.Tools{Listing: record.Listing{Count: 1}},
			Protocol: &record.Protocol{Transport: "stdio"},
		}
		for _, fault := range c.faults {
			fault(target)
		}
		Advise(&record.Run{Targets: []*record.Target{target}})
		var got []string
		for _, action := range target.Actions {
			got = append(got, action.ID)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAPatchIsOnlyOfferedForUnbundledNodeOrPythonCode(t *testing.T) {
	started := func(runtime, kind string) *record.Why {
		return &record.Why{Runtime: runtime, Parts: []record.StartPart{{Kind: kind, MS: 100}}}
	}
	for why, isOffered := range map[*record.Why]bool{
		started("node", record.PartPackage): true, started("python", record.PartPackage): true,
		started("node", record.PartOwn): false, started("go", record.PartPackage): false, nil: false,
	} {
		tools := &record.Tools{ModelTokens: 100, RemovableModelTokens: new(10)}
		if command := safeSavingsCommand(&record.Target{Why: why, Tools: tools}); strings.Contains(command, "--patch") != isOffered {
			t.Errorf("%+v: %s", why, command)
		}
	}
}
