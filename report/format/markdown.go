package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

var (
	// An underscore inside a word does not start emphasis, and tool names are full of them, so it is not escaped.
	markdownSyntax = lazy.Regexp("[\\\\`*\\[\\]<>|&~$]|\\b_+|_+\\b|^[#=+-]+( |$)")
	// GitHub turns these into mentions, references, emoji or links even when they are escaped. Only a code span prevents that.
	markdownLive = lazy.Regexp(`.@|@.|#\d|(?i:\bGH-\d)|(^|\W):[a-z+-][\w+-]*:|://|www\.`)
	// These characters would end a code span or a table cell, or open a tag, so code spans use look-alikes.
	codeSpanLookalikes = strings.NewReplacer("`", "ˋ", "|", "¦", "<", "‹")
)

// MarkdownText escapes text for a table cell or a paragraph.
func MarkdownText(text string) string {
	words := strings.Split(show.Inert(text), " ")
	for i, word := range words {
		if markdownLive().MatchString(word) {
			words[i] = "`" + codeSpanLookalikes.Replace(word) + "`"
			continue
		}
		words[i] = markdownSyntax().ReplaceAllStringFunc(word, func(syntax string) string {
			if i > 0 && strings.ContainsAny(syntax, "#=+-") {
				return syntax // these only make a heading or a list at the start of a line
			}
			return `\` + strings.Join(strings.Split(syntax, ""), `\`)
		})
	}
	return strings.Join(words, " ")
}

func markdownGrid(t *table.Table) string {
	line := func(row []string) string { return "| " + strings.Join(row, " | ") + " |\n" }
	grid := t.Grid(MarkdownText)
	for r, row := range t.Rows {
		for i, cell := range row {
			// A command is one code span, so that it can be copied, unless it has a character that could end the span or the cell.
			if cell.Verbatim && cell.Text != "" && !strings.ContainsAny(cell.Text, "`|<") {
				grid[r+1][i] = "`" + show.Inert(cell.Text) + "`"
			}
		}
	}
	var md strings.Builder
	md.WriteString(line(grid[0]))
	for _, c := range t.Columns {
		if c.Numeric() {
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

// Markdown returns the table with its notes and caveats.
func Markdown(t *table.Table) string {
	if notes := t.Footnotes(); len(notes) > 0 {
		return markdownGrid(t) + "\n" + MarkdownText(strings.Join(notes, " ")) + "\n"
	}
	return markdownGrid(t)
}

// MarkdownSection returns the table as a section of a document, without the sentences in said.
// If charts names a folder, it links to the chart.
func MarkdownSection(t *table.Table, heading string, said []string, charts string) (text string) {
	if t.Title != "" {
		text = heading + " " + MarkdownText(t.Title) + "\n\n"
	}
	if unsaid := slices.DeleteFunc(t.Sentences(), func(s string) bool { return slices.Contains(said, s) }); len(unsaid) > 0 {
		text += MarkdownText(strings.Join(unsaid, " ")) + "\n\n"
	}
	text += markdownGrid(t) + "\n"
	if len(t.Notes) > 0 {
		text += MarkdownText(strings.Join(t.Notes, " ")) + "\n\n"
	}
	for _, s := range t.Snippets {
		text += MarkdownText(s.Lead) + "\n\n"
		for _, line := range s.Lines {
			text += "    " + show.Inert(line) + "\n"
		}
		text += "\n"
	}
	if charts != "" && t.Chart != nil {
		text += fmt.Sprintf("![%s](%s/%s.svg)\n\n", MarkdownText(t.Title), charts, t.ID)
	}
	return text
}
