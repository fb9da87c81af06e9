package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

var (
	// An underscore inside a word is no emphasis, and tool names are full of them.
	markdownSyntax = regexp.MustCompile("[\\\\`*\\[\\]<>|&~$]|\\b_+|_+\\b|^[#=+-]+( |$)")
	// No escape keeps a code host from making these a mention, a reference or a link; a code span does.
	markdownLive = regexp.MustCompile(`@|#\d|://|www\.`)
	// These would end a code span or a cell, or open a tag, so a code span gets look-alikes.
	codeSpanLookalikes = strings.NewReplacer("`", "'", "|", "¦", "<", "‹")
)

// markdownText keeps text inert in a table cell or a paragraph.
func markdownText(text string) string {
	words := strings.Split(show.Inert(text), " ")
	for i, word := range words {
		if markdownLive.MatchString(word) {
			words[i] = "`" + codeSpanLookalikes.Replace(word) + "`"
			continue
		}
		words[i] = markdownSyntax.ReplaceAllStringFunc(word, func(syntax string) string {
			if i > 0 && strings.ContainsAny(syntax, "#=+-") {
				return syntax // a heading or a list only at the start of a line
			}
			return `\` + strings.Join(strings.Split(syntax, ""), `\`)
		})
	}
	return strings.Join(words, " ")
}

func (t *table) markdown() string {
	line := func(row []string) string { return "| " + strings.Join(row, " | ") + " |\n" }
	grid := t.grid(markdownText)
	var md strings.Builder
	md.WriteString(line(grid[0]))
	for _, c := range t.columns {
		if c.numeric() {
			md.WriteString("|--:")
		} else {
			md.WriteString("|---")
		}
	}
	md.WriteString("|\n")
	for _, row := range grid[1:] {
		md.WriteString(line(row))
	}
	return md.String()
}

func (t *table) markdownSection(heading string, withChart bool) string {
	section := fmt.Sprintf("%s %s\n\n%s\n", heading, markdownText(t.title), t.markdown())
	if len(t.notes) > 0 {
		section += markdownText(strings.Join(t.notes, " ")) + "\n\n"
	}
	for _, s := range t.snippets {
		section += markdownText(s.lead) + "\n\n"
		for _, line := range s.lines {
			section += "    " + show.Inert(line) + "\n"
		}
		section += "\n"
	}
	if withChart && t.chart != nil {
		section += fmt.Sprintf("![%s](%s/%s.svg)\n\n", markdownText(t.title), chartFolder, t.id)
	}
	return section
}

// WriteMarkdown writes the findings, every table and the method.
func (r *Report) WriteMarkdown(w io.Writer) error {
	_, err := io.WriteString(w, r.markdown(false))
	return err
}

func bullets(sentences []string) (list string) {
	for _, sentence := range sentences {
		list += "- " + markdownText(sentence) + "\n"
	}
	if list != "" {
		list += "\n"
	}
	return list
}

// findings are the report in sentences.
func (r *Report) findings() []string {
	findings := r.opening()
	for _, t := range r.tables {
		if r.answer() == nil || !t.detail {
			findings = slices.Concat(findings, t.headlines, t.recaps, t.findings)
		}
	}
	return findings
}

// markdown leads with the verdict if there is one. A comparison folds its detail away, to suit a pull request.
func (r *Report) markdown(withCharts bool) string {
	var open, folded string
	fold := len(r.comparisons()) > 0 && len(r.Tables) == 0
	for _, t := range r.chosen(false) {
		switch {
		case fold && t.detail:
			folded += t.markdownSection("###", withCharts)
		case fold:
			open += t.markdownSection("###", withCharts)
		default:
			open += t.markdownSection("##", withCharts)
		}
	}
	if len(r.Tables) > 0 {
		return open
	}
	method := markdownText(strings.Join(r.method(), " ")) + "\n"
	if commands := r.commands(); len(commands) > 0 {
		method += "\nTo repeat it:\n\n    " + strings.Join(commands, "\n    ") + "\n"
	}
	heading := "# mcpfine report"
	if headline := r.run.Verdict.Headline; headline != "" {
		heading = "## " + headline
	}
	opening := heading + "\n\n" + bullets(r.findings()) + open
	if fold {
		return opening + "<details><summary>Measurements and method</summary>\n\n" + folded + method + "\n</details>\n"
	}
	return opening + "## Method\n\n" + method
}
