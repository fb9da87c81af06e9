package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/method"
)

func TestManyServersGetOneLineEach(t *testing.T) {
	run := &record.Run{Format: record.Format}
	for i := 1; i <= 5; i++ {
		start := record.NewTiming([]float64{100 * float64(i)})
		optimization := func(id string, saves float64, ceiling bool) record.Remedy {
			return record.Remedy{ID: id, Outcome: record.RemedySaves, Ceiling: ceiling, Before: start,
				SavesMS: &saves, LowMS: new(saves - 1), HighMS: new(saves + 1)}
		}
		why := &record.Why{Remedies: []record.Remedy{optimization("lazy-imports", 90, true)}, Parts: []record.StartPart{
			{Name: "node itself", Kind: record.PartRuntime, MS: 75 * float64(i)},
			{Name: "zod", Kind: record.PartPackage, MS: 25 * float64(i)},
		}}
		if i <= 3 {
			why.Remedies = append(why.Remedies, optimization("bundle", 60, false))
		}
		if i == 5 {
			why.Parts[0].MS, why.Parts[1].MS = why.Parts[1].MS, why.Parts[0].MS
		}
		tools := &record.Tools{}
		tools.Count, tools.Tokens, tools.ModelTokens = i, i*i, i*i-2
		run.Targets = append(run.Targets, &record.Target{
			Name: fmt.Sprint("s", i), Protocol: &record.Protocol{Transport: "stdio"}, Startup: start, Why: why,
			Memory: &record.Memory{MedianBytes: int64(i) * 10e6}, Footprint: &record.Footprint{Bytes: int64(i) * 1e6},
			Tools: tools, Versions: map[string]string{"mcp": fmt.Sprint(2 - i%2), "node": "22"},
		})
	}
	r, err := New(Input{Given: run, Whole: run}, Options{Tables: []string{"costs", "best-remedies"}})
	testenv.Check(t, err)
	var written strings.Builder
	testenv.Check(t, r.WriteMarkdown(&written))
	testenv.Equal(t, r.table("costs").Recaps,
		[]string{"The median of these 5 servers starts in 300 ms, uses 30.0 MB of memory, " +
			"takes 3.00 MB on disk, and sends 7 tokens to the model."})
	whole, err := New(Input{Given: run, Whole: run}, Options{})
	testenv.Check(t, err)
	testenv.Equal(t, whole.table("why-kinds").Findings,
		[]string{"Loading dependencies takes more than half of the startup time for 1 of 5 profiled servers."})
	if paragraph := method.Paragraph(whole.Run, nil); !strings.Contains(paragraph, "were mcp 1 (s1, s3, s5), mcp 2 (s2, s4), node 22.") {
		t.Error(paragraph)
	}
	for _, want := range []string{
		"| s2 | zod | 25% | bundle | 60.0 ms | 59.0 to 61.0 ms | 30% |",
		"| s4 | zod | 25% | none offered |",
		"verified for 3 of 5 servers, with a median saving of 30%",
	} {
		if !strings.Contains(written.String(), want) {
			t.Errorf("%q is not in:\n%s", want, &written)
		}
	}
}
