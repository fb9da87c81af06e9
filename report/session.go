package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

func hasSession(t *record.Target) bool { return t.Session != nil }

// held gives what a conversation holds before its first step, and after each.
func held(s *record.Session) []int {
	totals := []int{s.CatalogueTokens}
	for i, step := range s.Steps {
		totals = append(totals, totals[i]+step.ArgumentTokens+step.Tokens)
	}
	return totals
}

func (r *Report) session() *table {
	const mostSteps = 60
	played := r.having(hasSession)
	growth := &chart.Stack{Title: "What the conversation holds after each step", Unit: "tokens",
		Series: []string{"catalogue", "arguments", "results"}}
	t := &table{title: "A session, step by step", chart: growth, columns: []column{
		label("step"),
		label("target").asHeadings(),
		figure("latency", "median_ms"),
		intervalColumn,
		figure("arguments", "argument_tokens"),
		figure("result", "tokens"),
		figure("held", "held_tokens"),
		label("note"),
	}}
	for _, target := range played {
		s, name := target.Session, targetCell(played, target)
		totals, parts := held(s), []float64{float64(s.CatalogueTokens), 0, 0}
		draw := func(step string, total int) {
			row := chart.StackRow{Label: strings.TrimPrefix(name.text+": "+step, ": "), Values: slices.Clone(parts),
				Total: show.Count(total)}
			growth.Rows = append(growth.Rows, row)
		}
		t.add(text("catalogue"), name, blank, blank, blank, blank, count(totals[0]))
		draw("catalogue", totals[0])
		for i, step := range s.Steps {
			parts[1], parts[2] = parts[1]+float64(step.ArgumentTokens), parts[2]+float64(step.Tokens)
			if i >= mostSteps && i < len(s.Steps)-1 {
				t.note(fmt.Sprintf("Only the first %d steps and the last are shown; run.json has all.", mostSteps))
				continue
			}
			numbered, total := fmt.Sprint(i+1, " ", show.Clip(step.Tool, longestName)), count(totals[i+1])
			total.bar = float64(totals[i+1]) / float64(max(1, s.Tokens))
			t.add(text(numbered), name, ms(step.MedianMS), interval(cmp.Or(step.Latency, &record.Timing{})), count(step.ArgumentTokens),
				count(step.Tokens), total, stepNote(step))
			draw(numbered, totals[i+1])
		}
		t.headlines = append(t.headlines, sessionInASentence(target, int(parts[2])))
		t.claim = fmt.Sprintf("The conversation with %s grows from %s to %s tokens.", target.Name, show.Count(totals[0]),
			show.Count(s.Tokens))
		if extra := inTime(s.FirstCallExtra); extra.isClear() && extra.value > 0 {
			t.findings = append(t.findings, fmt.Sprintf("The first call of %s takes %s (%s) longer than the same call later, "+
				"which is where lazy imports and other one-off work show.", target.Name, show.MS(extra.value), extra.span()))
		} else if extra.hasInterval() {
			t.findings = append(t.findings, "The first call of "+target.Name+" takes no clearly longer than the same call later.")
		}
		t.chartNote = cmp.Or(noteBinary(t, played, target), t.chartNote)
		if target.Tap != nil {
			t.note("Of a log, the session with most calls is shown.")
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
func noteBinary(t *table, played []*record.Target, target *record.Target) (note string) {
	bytes := binaryBytes(target.Session)
	if bytes == 0 {
		return ""
	}
	note = fmt.Sprintf("%s of images, audio or blobs in the results are left out of the tokens and their cost, "+
		"since each provider counts those in its own way.", show.Bytes(bytes))
	note = strings.TrimPrefix(targetCell(played, target).text+": "+note, ": ")
	t.note(note)
	return note
}

func stepNote(step record.Step) cell {
	switch {
	case step.Outcome != record.OutcomeResult:
		return text(step.Outcome)
	case step.BinaryBytes > 0:
		return text("without " + show.Bytes(step.BinaryBytes) + " of binary data")
	case step.MinTokens != step.MaxTokens:
		return text(show.Count(step.MinTokens) + " to " + show.Count(step.MaxTokens) + " tokens")
	}
	return blank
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

func (r *Report) sessionCost() *table {
	if r.run.Context == 0 && r.run.Price == 0 {
		return nil
	}
	t := &table{title: "What a whole session takes", columns: []column{
		label("target"),
		figure("held at the end", "tokens"),
		figure("of "+show.Count(r.run.Context), "percent_of_context"),
		figure("requests", "requests"),
		figure("tokens read", "tokens_read"),
		figure("for 1,000 sessions", "cost_of_1000_sessions"),
	}}
	for _, target := range r.having(hasSession) {
		totals, read := held(target.Session), 0
		for _, total := range totals {
			read += total
		}
		t.add(text(target.Name), count(target.Session.Tokens), share(target.Session.Tokens, r.run.Context), count(len(totals)), count(read),
			r.costOfAThousand(read))
		noteBinary(t, r.having(hasSession), target)
	}
	if r.run.Price > 0 {
		t.note("At " + r.money(fmt.Sprint(r.run.Price)) +
			" for a million tokens. This assumes one request to the model before each call and one after the last, " +
			"each of which reads all that is held " +
			"by then, without caching. The user's words, and all that the model writes, cost more on top.")
	}
	return t
}

func (r *Report) costOfAThousand(tokens int) cell {
	if r.run.Price == 0 {
		return blank
	}
	cost := float64(tokens) * r.run.Price / 1000
	if cost >= 0.1 && cost < 100 {
		return number(r.money(fmt.Sprintf("%.2f", cost)), cost)
	}
	return number(r.money(show.Figure(cost)), cost)
}

// money puts a sign against its amount, and a code apart from it.
func (r *Report) money(amount string) string {
	currency := cmp.Or(r.run.Currency, "$")
	if utf8.RuneCountInString(currency) > 1 {
		return currency + " " + amount
	}
	return currency + amount
}
