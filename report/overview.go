package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

// surveysSDKs is true of a run that times several of the incident servers, and counts their tokens.
func (r *Report) surveysSDKs() bool {
	surveyed := r.servers(func(t *record.Target) string {
		if t.Labels[record.LabelKind] == "incident" && isTimed(t) && hasTools(t) {
			return "yes"
		}
		return ""
	})
	return len(surveyed) > 1 && len(r.comparisons()) == 0
}

func (r *Report) showsOneScreen() bool {
	return r.run.View == record.ViewSuite && r.surveysSDKs() && !r.Detail && len(r.Tables) == 0
}

// overview joins the start-up and launcher tables.
func (r *Report) overview() *table {
	timed := r.having(isSpawned)
	if !r.surveysSDKs() || len(timed) == 0 {
		return nil
	}
	title := fmt.Sprintf("Start-up by launcher, spawn to tools/list (median of %s)", runCount(timed))
	t := &table{title: title, digest: true, columns: []column{
		label("target"),
		figure("median", "median_ms"),
		intervalColumn,
		figure("launcher adds", "adds_ms"),
		figure("95% interval", "adds_low_ms", "adds_high_ms"),
	}}
	for _, target := range timed {
		adds := []cell{blank, blank}
		if r.isLaunched(target) {
			adds = inTime(target.VersusDirect.Startup).cells()
		}
		name := cell{text: r.withNetwork(target), plain: target.Name}
		t.add(name, ms(target.Startup.MedianMS), interval(target.Startup), adds[0], adds[1])
	}
	if slices.ContainsFunc(timed, r.isNearEmpty) {
		t.note("Around a near-empty server, what a launcher adds is its own cost, free of a slow start's noise.")
	}
	return t
}

// failedCalls is the disclosure table in one line a server.
func (r *Report) failedCalls() *table {
	if !r.surveysSDKs() {
		return nil
	}
	t := &table{title: "What the model reads when a handler throws", digest: true, columns: []column{
		label("server"), figure("tokens", "tokens"), label("verdict"), label("text"),
	}}
	for _, p := range r.errorReplies() {
		if p.Kind == record.KindCall && p.Name == "boom" && p.Disclosure != nil {
			t.add(p.named, textTokens(p.Body), text(p.Disclosure.Verdict),
				text(show.Clip(strings.Join(strings.Fields(p.Body.Text), " "), 48)))
		}
	}
	return t
}

// whatWasMeasured heads the one screen.
func (r *Report) whatWasMeasured() string {
	sentence := "One small MCP server, written for each SDK with that SDK's defaults"
	if m := r.run.Machine; m != nil {
		sentence += fmt.Sprintf(", on %s of %s", show.Plural(m.Cores, "core"), cmp.Or(m.CPU, m.Arch))
	}
	return sentence + "."
}

func (r *Report) whereTheRestIs() string {
	more := fmt.Sprintf("There are %d more tables", len(r.tables)-len(r.chosen(true)))
	if r.Dir == "" {
		return more + ": --detail shows them, and --out DIR writes them with their charts."
	}
	return fmt.Sprintf("%s, and the charts, in %s.", more, filepath.Join(r.Dir, "report.html"))
}
