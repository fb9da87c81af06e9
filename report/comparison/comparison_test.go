package comparison

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/measurements"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
)

func withChange(change record.Change) *section.Run {
	run := &record.Run{Gate: &record.Gate{Comparisons: []record.Comparison{{Changes: []record.Change{change}}}}}
	return &section.Run{Shown: run, Whole: run, Metrics: measurements.Metrics}
}

func TestARowsPercentageAgreesWithItsFigures(t *testing.T) {
	row := changes(withChange(record.Change{Metric: record.MetricStartup, Base: 2000, Head: 2020, Percent: new(-1.1)})).Rows[0]
	testenv.Equal(t, []string{row[2].Text, row[3].Text, row[4].Text}, []string{"2,000 ms", "2,020 ms", "+1.0%"})
}

func TestAMemoryRegressionNamesTheFlagForMemory(t *testing.T) {
	steps := strings.Join(NextSteps(withChange(record.Change{Metric: record.MetricMemory, Verdict: record.Regression})), " ")
	if !strings.Contains(steps, "--max-memory-growth") || strings.Contains(steps, "--max-slowdown") {
		t.Error(steps)
	}
}

func TestAnExampleFromASavedRecordIsShownOnOneLine(t *testing.T) {
	testenv.Equal(t, exampleOf(record.Breaking{Example: []byte("{\n \"limit\": 51\n}")}), `{"limit":51}`)
	testenv.Equal(t, exampleOf(record.Breaking{}), "")
}

func TestTheTableShowsAndExplainsTheNumberInTheChart(t *testing.T) {
	made := changes(withChange(record.Change{
		Metric: record.MetricStartup, Base: 1000, Head: 921, Percent: new(-4.0), IntervalPercent: []float64{-6, -2}, Rounds: 25,
	}))
	row, charted := made.Rows[0], made.Chart.(*chart.Intervals).Rows[0]
	testenv.Equal(t, []string{row[4].Text, row[5].Text, charted.Text}, []string{"-7.9%", "-4.0% (-6.0% to -2.0%)", row[5].Text})
	testenv.Equal(t, row[5].Values, []float64{-6, -2})
	if made.Columns[5].Title != "paired (95% interval)" || !strings.Contains(strings.Join(made.Notes, " "), `uses the "paired" change`) {
		t.Error(made.Columns[5].Title, made.Notes)
	}
}
