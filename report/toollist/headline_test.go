package toollist

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func server(name string, count, tokens, modelTokens int) *record.Target {
	tools := &record.Tools{Listing: record.Listing{Count: count, Tokens: tokens}, ModelTokens: modelTokens}
	return &record.Target{Name: name, Tools: tools}
}

func runOf(targets ...*record.Target) *section.Run {
	run := &record.Run{View: record.ViewSetup, Targets: targets}
	return &section.Run{Top: 5, Given: run, Whole: run, Shown: run, Shorten: strings.Clone}
}

func TestHeadlineOfOneServer(t *testing.T) {
	const usual = "a sends 1,664 tokens to the model for its 14 tools: 0.8% of a 200,000-token context window."
	for name, c := range map[string]struct {
		change func(*section.Run, *record.Target)
		want   string
	}{
		"nothing to remove": {func(_ *section.Run, s *record.Target) { s.Tools.RemovableModelTokens = new(0) }, usual},
		"something to remove": {
			func(_ *section.Run, s *record.Target) { s.Tools.RemovableModelTokens = new(416) },
			usual + " You can safely remove 416 of those tokens (25%).",
		},
		"--context": {
			func(r *section.Run, _ *record.Target) { r.Shown.Context = 32_000 },
			"a sends 1,664 tokens to the model for its 14 tools: 5.2% of a 32,000-token context window.",
		},
		"filtered": {
			func(_ *section.Run, s *record.Target) { s.Tools.LeftOut = 6 }, strings.Replace(usual, "its 14", "14 of its 20", 1),
		},
		"one page": {
			func(_ *section.Run, s *record.Target) { s.Tools.Incomplete = true },
			strings.Replace(usual, "its 14 tools", "14 tools in a partial list", 1),
		},
		"named by its command": {
			func(_ *section.Run, s *record.Target) {
				s.Name, s.Command, s.Protocol = "node index.js", "node dist/index.js", &record.Protocol{ServerName: "a"}
			},
			"node index.js" + strings.TrimPrefix(usual, "a"), // the report substitutes the reported name later, in every sentence
		},
		"named by the user": {
			func(_ *section.Run, s *record.Target) {
				s.Command, s.Protocol = "node dist/index.js", &record.Protocol{ServerName: "other"}
			},
			usual,
		},
		"old record": {
			func(_ *section.Run, s *record.Target) { s.Tools.ModelTokens = 0 },
			"a has 2,821 tokens of JSON for its 14 tools: 1.4% of a 200,000-token context window.",
		},
		"no tools":     {func(_ *section.Run, s *record.Target) { s.Tools = &record.Tools{} }, "a lists no tools."},
		"another view": {func(r *section.Run, _ *record.Target) { r.Shown.View = record.ViewCompare }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			target := server("a", 14, 2821, 1664)
			r := runOf(target)
			c.change(r, target)
			testenv.Equal(t, strings.Join(tokenTotals(r).Headlines, " "), c.want)
		})
	}
}

func TestHeadlineComparesSeveralServers(t *testing.T) {
	for want, other := range map[string]*record.Target{
		"Of the 2 servers, b sends the most tokens to the model (4,000, or 2.0% of a 200,000-token context window) " +
			"and a the fewest (2,000).": server("b", 9, 5000, 4000),
		"Of the 2 servers, b has the most tokens in its full JSON (5,000, or 2.5% of a 200,000-token context window) " +
			"and a the fewest (3,000).": server("b", 9, 5000, 0),
		"Each of the 2 servers sends 2,000 tokens to the model: 1.0% of a 200,000-token context window.": server("b", 9, 5000, 2000),
	} {
		testenv.Equal(t, tokenTotals(runOf(server("a", 3, 3000, 2000), other)).Headlines, []string{want})
	}
}

func TestHeadlineOfAHostConfigGivesTheTotal(t *testing.T) {
	r := runOf(server("a", 3, 3000, 2000), server("b", 9, 5000, 4000))
	r.Shown.Config = "mcp.json"
	testenv.Equal(t, len(tokenTotals(r).Headlines), 0)
	testenv.Equal(t, setup(r).Headlines,
		[]string{"The 2 measured servers send 6,000 tokens to the model for 12 tools: 3.0% of a 200,000-token context window."})
}

func TestAMissingModelCountIsNotShownAsZero(t *testing.T) {
	totals := tokenTotals(runOf(server("new", 3, 3000, 2000), server("old", 9, 5000, 0)))
	testenv.Equal(t, totals.Grid(strings.Clone)[2][:5], []string{"old", "9", "5,000", "not measured", "not measured"})
}

func TestSafeSavingsDoNotReportZeroTokensSaved(t *testing.T) {
	const inFullJSON = "You can safely remove 199 of the 2,821 tokens in the full JSON of a (7.1%)."
	for saved, want := range map[int]string{
		0:   " This only makes the response smaller, because hosts do not send those keys to the model.",
		100: " That saves 100 of the 1,664 tokens sent to the model (6.0%).",
	} {
		target := server("a", 14, 2821, 1664)
		target.Tools.RemovableTokens, target.Tools.RemovableModelTokens = 199, &saved
		target.Tools.Rendered = []record.Rendering{{Model: "gpt-oss", Tokens: new(900), RemovableTokens: new(0)}}
		testenv.Equal(t, removableSentence(section.Server{Target: target, Label: "a"}), inFullJSON+want)
	}
}
