package analyze

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/schema"
	"github.com/mcpfine/mcpfine/internal/show"
)

// description is the description of a tool or of one of its arguments.
type description struct {
	text, parent *node
	tool, path   string
}

func (d description) edit(text string, saved int) record.PlanEdit {
	return record.PlanEdit{Description: record.Description{Tool: d.tool, Path: d.path, Tokens: saved}, Text: text, Copies: 1}
}

func (p *planner) descriptions() (all []description) {
	for _, tool := range p.tools {
		for _, s := range append([]site{{Node: tool.definition}}, schema.Sites(tool.definition.Get("inputSchema"), "inputSchema")...) {
			if text := s.Get("description"); text.Is('"') {
				all = append(all, description{text, s.Node, tool.name, strings.TrimPrefix(s.Path+".description", ".")})
			}
		}
	}
	return all
}

// sentenceEnd matches the end of a line, or of a sentence that a capital letter follows.
var sentenceEnd = lazy.Regexp(`[.!?] +\p{Lu}|\n+`)

func sentencesOf(text string) (sentences []string) {
	start := 0
	for _, at := range sentenceEnd().FindAllStringIndex(text, -1) {
		end := at[0] + strings.LastIndexAny(text[at[0]:at[1]], " \n") + 1
		sentences, start = append(sentences, text[start:end]), end
	}
	return append(sentences, text[start:])
}

// sayOnce removes all but the first copy of each long sentence that at least three descriptions have.
func (p *planner) sayOnce() {
	const leastLength, leastCopies = 40, 3
	all, copies := p.descriptions(), map[string]int{}
	for _, d := range all {
		for _, sentence := range sentencesOf(d.text.Text) {
			copies[strings.TrimSpace(sentence)]++
		}
	}
	var edits []record.PlanEdit
	isSaid := map[string]bool{}
	for _, d := range all {
		sentences := sentencesOf(d.text.Text)
		kept := slices.DeleteFunc(slices.Clone(sentences), func(sentence string) bool {
			text := strings.TrimSpace(sentence)
			if len(text) < leastLength || copies[text] < leastCopies || isSaid[text] {
				return isSaid[text]
			}
			edit := d.edit(text, (copies[text]-1)*p.counter.Count(text))
			edit.Copies, isSaid[text] = copies[text], true
			edits = append(edits, edit)
			return false
		})
		if len(kept) < len(sentences) {
			d.text.Text = strings.TrimSpace(strings.Join(kept, ""))
		}
		if len(kept) == 0 {
			apply([]cut{{parent: d.parent, member: d.text}})
		}
	}
	p.addEditStep(record.StepRepeated, fmt.Sprintf("Say each repeated sentence only once, for example in the server's instructions (%s).",
		show.Plural(len(edits), "sentence")), edits)
}

// shortenDescriptions finds the most generous length limit that reaches the goal, or else uses the strictest. An argument's description
// gets half as much as a tool's.
func (p *planner) shortenDescriptions() {
	const strictest, mostGenerous, precision = 50, 1000, 10
	all := p.descriptions()
	originals := make([]string, len(all))
	for i, d := range all {
		originals[i] = d.text.Text
	}
	shorten := func(limit int) {
		for i, d := range all {
			d.text.Text = p.shortened(originals[i], limit)
			if d.path != "description" {
				d.text.Text = p.shortened(originals[i], limit/2)
			}
		}
	}
	missesGoal := func(i int) bool {
		shorten(strictest + (i+1)*precision)
		total := 0
		for _, tool := range p.tools {
			total += countJSON(p.counter, tool.definition)
		}
		return total > p.goal
	}
	limit := strictest + precision*sort.Search((mostGenerous-strictest)/precision, missesGoal)
	shorten(limit)
	var edits []record.PlanEdit
	first, count := map[string]int{}, 0
	for i, d := range all {
		if d.text.Text == originals[i] {
			continue
		}
		count++
		saved := p.counter.Count(originals[i]) - p.counter.Count(d.text.Text)
		if at, isCopy := first[originals[i]]; isCopy {
			edits[at].Tokens, edits[at].Copies = edits[at].Tokens+saved, edits[at].Copies+1
		} else {
			first[originals[i]], edits = len(edits), append(edits, d.edit(originals[i], saved))
		}
	}
	p.addEditStep(record.StepDescriptions, fmt.Sprintf(
		"Shorten tool descriptions to %d tokens (about %d words), and argument descriptions to %d tokens (%s).",
		limit, limit*3/4, limit/2, show.Plural(count, "description")), edits)
}

// shortened returns the start of a text that has at most limit tokens. It stands in for the author's shorter wording.
func (p *planner) shortened(text string, limit int) string {
	encoded := p.counter.Encode(text)
	if encoded.Count() <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:encoded.End(limit)], "")
}
