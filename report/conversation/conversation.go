// Package conversation has the sections on a session.
package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// Sections are those of a session.
var Sections = []section.Section{
	{ID: "session", Make: steps, Topic: section.Session, Rank: 6, Answers: []string{record.ViewSession, record.ViewTap}},
	{ID: "session-cost", Make: sessionCost, Topic: section.Session, Answers: []string{record.ViewSession, record.ViewTap}},
}

// held gives what a conversation holds before its first step, and after each.
func held(s *record.Session) []int {
	totals := []int{s.CatalogueTokens}
	for i, step := range s.Steps {
		totals = append(totals, totals[i]+step.ArgumentTokens+step.Tokens)
	}
	return totals
}

func steps(r *section.Run) *table.Table {
	const mostSteps = 60
	played := r.Having(section.HasSession)
	growth := &chart.Stack{Title: "What the conversation holds after each step", Unit: "tokens",
		Series: []string{"catalogue", "arguments", "results"}}
	t := &table.Table{Title: "A session, step by step", Chart: growth, Columns: []table.Column{
		table.Label("step"),
		table.Label("target").AsHeadings(),
		table.Figure("latency", "median_ms"),
		section.IntervalColumn,
		table.Figure("arguments", "argument_tokens"),
		table.Figure("result", "tokens"),
		table.Figure("held", "held_tokens"),
		table.Label("note"),
	}}
	for _, target := range played {
		s, name := target.Session, section.TargetCell(played, target)
		totals, parts := held(s), []float64{float64(s.CatalogueTokens), 0, 0}
		draw := func(step string, total int) {
			row := chart.StackRow{Label: strings.TrimPrefix(name.Text+": "+step, ": "), Values: slices.Clone(parts),
				Total: show.Count(total)}
			growth.Rows = append(growth.Rows, row)
		}
		t.Add(table.Text("catalogue"), name, table.Blank, table.Blank, table.Blank, table.Blank, table.Count(totals[0]))
		draw("catalogue", totals[0])
		for i, step := range s.Steps {
			parts[1], parts[2] = parts[1]+float64(step.ArgumentTokens), parts[2]+float64(step.Tokens)
			if i >= mostSteps && i < len(s.Steps)-1 {
				t.Note(fmt.Sprintf("Only the first %d steps and the last are shown; run.json has all.", mostSteps))
				continue
			}
			numbered, total := fmt.Sprint(i+1, " ", show.Clip(step.Tool, table.LongestName)), table.Count(totals[i+1])
			total.Bar = float64(totals[i+1]) / float64(max(1, s.Tokens))
			t.Add(table.Text(numbered), name, table.MS(step.MedianMS), section.Interval(cmp.Or(step.Latency, &record.Timing{})),
				table.Count(step.ArgumentTokens),
				table.Count(step.Tokens), total, stepNote(step))
			draw(numbered, totals[i+1])
		}
		t.Headlines = append(t.Headlines, sessionInASentence(target, int(parts[2])))
		t.Claim = fmt.Sprintf("The conversation with %s grows from %s to %s tokens.", target.Name, show.Count(totals[0]),
			show.Count(s.Tokens))
		if extra := section.InTime(s.FirstCallExtra); extra.IsClear() && extra.Value > 0 {
			t.Findings = append(t.Findings, fmt.Sprintf("The first call of %s takes %s (%s) longer than the same call later, "+
				"which is where lazy imports and other one-off work show.", target.Name, show.MS(extra.Value), extra.Span()))
		} else if extra.HasInterval() {
			t.Findings = append(t.Findings, "The first call of "+target.Name+" takes no clearly longer than the same call later.")
		}
		t.ChartNote = cmp.Or(noteBinary(t, played, target), t.ChartNote)
		if target.Tap != nil {
			t.Note("Of a log, the session with most calls is shown.")
		}
	}
	return t
}

func binaryBytes(s *record.Session) (bytes int) {
	for _, step := range s.Steps {
		bytes += step.BinaryBytes
	}
	return bytes
}

// noteBinary keeps a picture from passing for free, and returns its note.
func noteBinary(t *table.Table, played []*record.Target, target *record.Target) (note string) {
	bytes := binaryBytes(target.Session)
	if bytes == 0 {
		return ""
	}
	note = fmt.Sprintf("%s of images, audio or blobs in the results are left out of the tokens and their cost, "+
		"since each provider counts those in its own way.", show.Bytes(bytes))
	note = strings.TrimPrefix(section.TargetCell(played, target).Text+": "+note, ": ")
	t.Note(note)
	return note
}

func stepNote(step record.Step) table.Cell {
	switch {
	case step.Outcome != record.OutcomeResult:
		return table.Text(step.Outcome)
	case step.BinaryBytes > 0:
		return table.Text("without " + show.Bytes(step.BinaryBytes) + " of binary data")
	case step.MinTokens != step.MaxTokens:
		return table.Text(show.Count(step.MinTokens) + " to " + show.Count(step.MaxTokens) + " tokens")
	}
	return table.Blank
}

func sessionInASentence(t *record.Target, results int) string {
	s := t.Session
	sentence := fmt.Sprintf("After %s to %s, the conversation holds %s: %s of catalogue, %s of arguments and %s of results.",
		show.Plural(len(s.Steps), "call"), t.Name, show.Plural(s.Tokens, "token"), show.Count(s.CatalogueTokens),
		show.Count(s.Tokens-s.CatalogueTokens-results), show.Count(results))
	if binaryBytes(s) > 0 {
		sentence += " Images and other binary data are left out."
	}
	if s.Latency != nil {
		sentence += " The calls take " + show.MS(s.Latency.MedianMS) + "."
	}
	return sentence
}

func sessionCost(r *section.Run) *table.Table {
	if r.Shown.Context == 0 && r.Shown.Price == 0 {
		return nil
	}
	t := &table.Table{Title: "What a whole session takes", Columns: []table.Column{
		table.Label("target"),
		table.Figure("held at the end", "tokens"),
		table.Figure("of "+show.Count(r.Shown.Context), "percent_of_context"),
		table.Figure("requests", "requests"),
		table.Figure("tokens read", "tokens_read"),
		table.Figure("for 1,000 sessions", "cost_of_1000_sessions"),
	}}
	for _, target := range r.Having(section.HasSession) {
		totals, read := held(target.Session), 0
		for _, total := range totals {
			read += total
		}
		t.Add(table.Text(target.Name), table.Count(target.Session.Tokens), table.Share(target.Session.Tokens, r.Shown.Context),
			table.Count(len(totals)), table.Count(read),
			r.CostOfAThousand(read))
		noteBinary(t, r.Having(section.HasSession), target)
	}
	if r.Shown.Price > 0 {
		t.Note("At " + r.Money(fmt.Sprint(r.Shown.Price)) +
			" for a million tokens. This assumes one request to the model before each call and one after the last, " +
			"each of which reads all that is held " +
			"by then, without caching. The user's words, and all that the model writes, cost more on top.")
	}
	return t
}
