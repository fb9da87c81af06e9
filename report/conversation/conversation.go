// Package conversation builds the report tables for a conversation: the scripted calls of the session command, or the calls in a tap log.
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

// Sections lists the tables of a conversation.
var Sections = []section.Section{
	{ID: "session", Make: steps, Topic: section.Session, Rank: 6, Answers: []string{record.ViewSession, record.ViewTap}},
	{ID: "session-cost", Make: conversationCost, Topic: section.Session, Answers: []string{record.ViewSession, record.ViewTap}},
}

// contextSizes returns the number of tokens in the context before the first step and after each step.
func contextSizes(s *record.Session) []int {
	totals := []int{s.CatalogueTokens}
	for i, step := range s.Steps {
		totals = append(totals, totals[i]+step.ArgumentTokens+step.Tokens)
	}
	return totals
}

func steps(r *section.Run) *table.Table {
	const maxSteps = 60
	targets := r.Having(section.HasSession)
	growth := &chart.Stack{Title: "Tokens in the context after each step", Unit: "tokens",
		Series: []string{"tool definitions", "arguments", "results"}}
	t := &table.Table{Title: "Latency and tokens for each step", Chart: growth, Columns: []table.Column{
		table.Label("step"),
		table.Label("target").AsHeadings(),
		table.Figure("latency", "median_ms"),
		section.IntervalColumn,
		table.Figure("requests", "requests"),
		table.Figure("arguments", "argument_tokens"),
		table.Figure("result", "tokens"),
		table.Figure("total tokens", "held_tokens"),
		table.Label("note"),
	}}
	for _, target := range targets {
		s, name := target.Session, section.TargetCell(targets, target)
		totals, parts := contextSizes(s), []float64{float64(s.CatalogueTokens), 0, 0}
		draw := func(step string, total int) {
			row := chart.StackRow{Label: strings.TrimPrefix(name.Text+": "+step, ": "), Values: slices.Clone(parts),
				Total: show.Count(total)}
			growth.Rows = append(growth.Rows, row)
		}
		definitions := table.Cell{Text: "tool definitions", Plain: "catalogue"}
		t.Add(definitions, name, table.Blank, table.Blank, table.Blank, table.Blank, table.Blank, table.Count(totals[0]))
		draw(definitions.Text, totals[0])
		for i, step := range s.Steps {
			parts[1], parts[2] = parts[1]+float64(step.ArgumentTokens), parts[2]+float64(step.Tokens)
			if i >= maxSteps && i < len(s.Steps)-1 {
				t.Note(fmt.Sprintf("Only the first %d steps and the last step are shown. run.json contains all of them.", maxSteps))
				continue
			}
			numbered, total := fmt.Sprint(i+1, " ", show.Clip(step.Tool, table.LongestName)), table.Count(totals[i+1])
			total.Bar = float64(totals[i+1]) / float64(max(1, s.Tokens))
			interval := table.Blank
			if step.Latency != nil {
				interval = section.Interval(step.Latency)
			}
			requests := table.Blank
			if step.Requests != nil {
				requests = table.Count(len(step.Requests))
			}
			t.Add(table.Text(numbered), name, table.MS(step.MedianMS), interval, requests, table.Count(step.ArgumentTokens),
				table.Count(step.Tokens), total, stepNote(step))
			draw(numbered, totals[i+1])
		}
		t.Headlines = append(t.Headlines, headline(target, int(parts[2])))
		t.ChartTitle = fmt.Sprintf("The conversation with %s grows from %s to %s tokens.", target.Name, show.Count(totals[0]),
			show.Count(s.Tokens))
		if extra := section.InTime(s.FirstCallExtra); extra.IsSignificant() && extra.Value > 0 {
			t.Findings = append(t.Findings, fmt.Sprintf("The first call to %s takes %s longer than the same call does later "+
				"(95%% interval: %s). The usual cause is one-time work, such as lazy imports.",
				target.Name, show.MS(extra.Value), extra.Span()))
		} else if extra.HasInterval() {
			t.Findings = append(t.Findings, "The first call to "+target.Name+" is not significantly slower than when it is repeated later.")
		}
		t.ChartNote = cmp.Or(noteBinary(t, targets, target), t.ChartNote)
		if target.Tap != nil {
			t.Note("This is the session with the most calls in the log.")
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

// noteBinary adds a note that binary results are not counted, so that images do not appear to be free. It returns the note, if any.
func noteBinary(t *table.Table, targets []*record.Target, target *record.Target) (note string) {
	bytes := binaryBytes(target.Session)
	if bytes == 0 {
		return ""
	}
	note = fmt.Sprintf("Token counts and costs exclude %s of images, audio or blobs in the results, "+
		"because each provider counts them differently.", show.Bytes(bytes))
	note = strings.TrimPrefix(section.TargetCell(targets, target).Text+": "+note, ": ")
	t.Note(note)
	return note
}

func stepNote(step record.Step) table.Cell {
	switch {
	case step.Outcome != record.OutcomeResult:
		return table.Text(step.Outcome)
	case step.BinaryBytes > 0:
		return table.Text("excludes " + show.Bytes(step.BinaryBytes) + " of binary data")
	case step.MinTokens != step.MaxTokens:
		return table.Text(show.Count(step.MinTokens) + " to " + show.Count(step.MaxTokens) + " tokens")
	}
	return table.Blank
}

// headline summarizes the tokens and the time of a conversation. results is the total number of tokens in its results.
func headline(t *record.Target, results int) string {
	s := t.Session
	sentence := fmt.Sprintf("After %s to %s, the context contains %s: %s for tool definitions, %s for arguments and %s for results.",
		show.Plural(len(s.Steps), "call"), t.Name, show.Plural(s.Tokens, "token"), show.Count(s.CatalogueTokens),
		show.Count(s.Tokens-s.CatalogueTokens-results), show.Count(results))
	if binaryBytes(s) > 0 {
		sentence += " Images and other binary data are not counted."
	}
	if s.Latency != nil && len(s.Steps) == 1 {
		sentence += " The call takes " + show.MS(s.Latency.MedianMS) + "."
	} else if s.Latency != nil {
		sentence += " The calls take " + show.MS(s.Latency.MedianMS) + " in total."
	}
	return sentence
}

func conversationCost(r *section.Run) *table.Table {
	if r.Shown.Context == 0 && r.Shown.Price == 0 {
		return nil
	}
	t := &table.Table{Title: "Context usage and cost of the whole session", Columns: []table.Column{
		table.Label("target"),
		table.Figure("final tokens", "tokens"),
		table.Figure("of "+show.Count(r.Shown.Context)+" context", "percent_of_context"),
		table.Figure("model requests", "requests"),
		table.Figure("input tokens", "tokens_read"),
		table.Figure("per 1,000 sessions", "cost_of_1000_sessions"),
	}}
	for _, target := range r.Having(section.HasSession) {
		totals, read := contextSizes(target.Session), 0
		for _, total := range totals {
			read += total
		}
		t.Add(table.Text(target.Name), table.Count(target.Session.Tokens), table.Share(target.Session.Tokens, r.Shown.Context),
			table.Count(len(totals)), table.Count(read),
			r.CostOfAThousand(read))
		noteBinary(t, r.Having(section.HasSession), target)
	}
	if r.Shown.Price > 0 {
		t.Note("The cost assumes " + r.Money(fmt.Sprint(r.Shown.Price)) + " per million input tokens, without prompt caching. " +
			"It counts one model request before each call and one after the last call, and each request reads the whole context. " +
			"User messages and model output cost extra.")
	}
	return t
}
