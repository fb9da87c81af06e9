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

// markdownAlone is the table with all that must travel with it.
func (t *table) markdownAlone() string {
	if notes := t.footnotes(); len(notes) > 0 {
		return t.markdown() + "\n" + markdownText(strings.Join(notes, " ")) + "\n"
	}
	return t.markdown()
}

// markdownSection leaves out the sentences that have been said above it.
func (t *table) markdownSection(heading string, said []string, withChart bool) (section string) {
	if t.title != "" {
		section = heading + " " + markdownText(t.title) + "\n\n"
	}
	if unsaid := slices.DeleteFunc(t.sentences(), func(s string) bool { return slices.Contains(said, s) }); len(unsaid) > 0 {
		section += markdownText(strings.Join(unsaid, " ")) + "\n\n"
	}
	section += t.markdown() + "\n"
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

// markdown leads with the verdict if there is one. A comparison folds its detail away, to suit a pull request.
func (r *Report) markdown(withCharts bool) string {
	if len(r.Tables) > 0 {
		return r.markdownPieces()
	}
	findings, _ := r.summary()
	fold := len(r.comparisons()) > 0
	var open, folded string
	for _, t := range r.chosen(false) {
		switch {
		case slices.Contains(methodTables, t.id):
		case fold && t.detail:
			folded += t.markdownSection("###", findings, withCharts)
		case fold:
			open += t.markdownSection("###", findings, withCharts)
		default:
			open += t.markdownSection("##", findings, withCharts)
		}
	}
	heading := "# mcpfine report\n\n" + markdownText(r.scope())
	if headline := r.run.Verdict.Headline; headline != "" {
		heading = "## " + markdownText(headline)
	}
	if r.Title != nil {
		heading = "# " + markdownText(*r.Title)
	}
	opening := heading + "\n\n" + bullets(slices.Concat(r.opening(), findings)) + open
	if fold {
		return opening + "<details><summary>Measurements and method</summary>\n\n" + folded + r.markdownMethod("###") + "</details>\n"
	}
	return opening + "## Method\n\n" + r.markdownMethod("###")
}

// markdownPieces are tables to paste, each with its caveats.
func (r *Report) markdownPieces() (pieces string) {
	for _, t := range r.chosen(false) {
		alone := *t
		alone.notes = t.footnotes()
		pieces += alone.markdownSection("##", t.sentences(), false)
	}
	return pieces
}

func (r *Report) markdownMethod(heading string) (method string) {
	for _, p := range r.method() {
		method += "**" + p.Heading + ".** " + markdownText(p.Text) + "\n\n"
	}
	if commands := r.commands(); len(commands) > 0 {
		method += "To repeat it:\n\n    " + strings.Join(commands, "\n    ") + "\n\n"
	}
	for _, t := range r.tables {
		if slices.Contains(methodTables, t.id) {
			method += t.markdownSection(heading, nil, false)
		}
	}
	return method
}

// WriteMethod writes the method alone, as Markdown.
func (r *Report) WriteMethod(w io.Writer) error {
	_, err := io.WriteString(w, "# Method\n\n"+r.markdownMethod("##"))
	return err
}
