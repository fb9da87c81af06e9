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
	// An underscore inside a word is no emphasis, and tool names are full of them.
	markdownSyntax = lazy.Regexp("[\\\\`*\\[\\]<>|&~$]|\\b_+|_+\\b|^[#=+-]+( |$)")
	// No escape keeps a code host from making these a mention, a reference or a link; a code span does.
	markdownLive = lazy.Regexp(`.@|@.|#\d|://|www\.`)
	// These would end a code span or a cell, or open a tag, so a code span gets look-alikes.
	codeSpanLookalikes = strings.NewReplacer("`", "'", "|", "¦", "<", "‹")
)

// MarkdownText keeps text inert in a table cell or a paragraph.
func MarkdownText(text string) string {
	words := strings.Split(show.Inert(text), " ")
	for i, word := range words {
		if markdownLive().MatchString(word) {
			words[i] = "`" + codeSpanLookalikes.Replace(word) + "`"
			continue
		}
		words[i] = markdownSyntax().ReplaceAllStringFunc(word, func(syntax string) string {
			if i > 0 && strings.ContainsAny(syntax, "#=+-") {
				return syntax // a heading or a list only at the start of a line
			}
			return `\` + strings.Join(strings.Split(syntax, ""), `\`)
		})
	}
	return strings.Join(words, " ")
}

func markdownGrid(t *table.Table) string {
	line := func(row []string) string { return "| " + strings.Join(row, " | ") + " |\n" }
	grid := t.Grid(MarkdownText)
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

// Markdown is the table with all that must travel with it.
func Markdown(t *table.Table) string {
	if notes := t.Footnotes(); len(notes) > 0 {
		return markdownGrid(t) + "\n" + MarkdownText(strings.Join(notes, " ")) + "\n"
	}
	return markdownGrid(t)
}

// MarkdownSection leaves out the sentences that have been said above it. It links to the chart if it is given their folder.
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
