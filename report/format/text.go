// Package format writes one table for a terminal, or as Markdown, CSV or LaTeX.
package format

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

const (
	textWidth = 100
	gap       = "  "
	indent    = "    "
)

// Terminal writes for a screen 100 columns wide.
type Terminal struct{ Colour bool }

// Bold is for a title.
func (term Terminal) Bold(text string) string { return term.styled(ansi.Style{}.Bold(), text) }

func (term Terminal) faint(text string) string { return term.styled(ansi.Style{}.Faint(), text) }

func (term Terminal) styled(style ansi.Style, text string) string {
	if !term.Colour {
		return text
	}
	return style.Styled(text)
}

// Paragraph makes a text inert, and wraps it.
func Paragraph(text string) string { return strings.Join(wrap(show.Inert(text), textWidth), "\n") }

// Table writes a table with its title, notes and snippets.
func (term Terminal) Table(t *table.Table, withFindings bool) string {
	var lines []string
	if t.Title != "" {
		lines = []string{term.Bold(Paragraph(t.Title))}
	}
	lines = append(lines, layOut(t, term.faint)...)
	if len(t.Findings) > 0 && withFindings {
		lines = append(lines, "", Paragraph(strings.Join(t.Findings, " ")))
	}
	for _, note := range t.Notes {
		lines = append(lines, term.faint(Paragraph(note)))
	}
	for _, s := range t.Snippets {
		lines = append(lines, "", Paragraph(s.Lead))
		for _, line := range indented(s.Lines) { // never wrapped, so that it can be copied
			lines = append(lines, show.Inert(line))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// layOut aligns the table. Long text wraps; if that is not enough, the columns continue in further blocks.
func layOut(t *table.Table, styleHeading func(string) string) (lines []string) {
	t, groups := without(t, func(c table.Column) bool { return c.Grouping })
	remarkWidth := textWidth - len(indent)
	if slices.ContainsFunc(t.Columns, func(c table.Column) bool { return c.Unbroken }) {
		remarkWidth = math.MaxInt
	}
	t, remarks := without(t, func(c table.Column) bool { return c.Beneath })
	grid := t.Grid(show.Inert)
	drawBars(t, grid)
	widths := widths(t, grid)
	blocks := columnBlocks(widths, len(gap), textWidth)
	for b, block := range blocks {
		if b > 0 {
			lines = append(lines, "")
		}
		for _, line := range rowLines(t, grid[0], block, widths) {
			if remarkWidth < textWidth { // a list of commands needs no heading
				lines = append(lines, styleHeading(line))
			}
		}
		for r, row := range grid[1:] {
			if groups != nil && (r == 0 || groups[r] != groups[r-1]) {
				lines = append(lines, wrap("["+show.Inert(groups[r])+"]", textWidth)...)
			}
			lines = append(lines, rowLines(t, row, block, widths)...)
			if remarks != nil && remarks[r] != "" && b == len(blocks)-1 {
				lines = append(lines, indented(wrap(show.Inert(remarks[r]), remarkWidth))...)
			}
		}
	}
	return lines
}

func indented(lines []string) (moved []string) {
	for _, line := range lines {
		moved = append(moved, strings.TrimRight(indent+line, " "))
	}
	return moved
}

// without takes out a column, if there is such a one, and gives its text for each row.
func without(t *table.Table, chosen func(table.Column) bool) (rest *table.Table, texts []string) {
	i := slices.IndexFunc(t.Columns, chosen)
	if i < 0 || len(t.Columns) == 1 {
		return t, nil
	}
	rest = &table.Table{Columns: slices.Delete(slices.Clone(t.Columns), i, i+1)}
	for _, row := range t.Rows {
		texts = append(texts, row[i].Text)
		rest.Rows = append(rest.Rows, slices.Delete(slices.Clone(row), i, i+1))
	}
	return rest, texts
}

// drawBars puts a bar after each cell that has one, and keeps the figures of its column aligned.
func drawBars(t *table.Table, grid [][]string) {
	const width, eighths = 10, " ▏▎▍▌▋▊▉"
	for i := range t.Columns {
		if !slices.ContainsFunc(t.Rows, func(row []table.Cell) bool { return row[i].Bar > 0 }) {
			continue
		}
		grid[0][i] += strings.Repeat(" ", width+1)
		for r, row := range t.Rows {
			length := int(math.Round(8 * width * min(1, max(0, row[i].Bar))))
			bar := []rune(strings.Repeat("█", length/8) + string([]rune(eighths)[length%8]) + strings.Repeat(" ", width))
			grid[r+1][i] += " " + string(bar[:width])
		}
	}
}

// columnBlocks groups the indexes of the columns that fit side by side. Each block repeats the first column, which
// names the rows, and takes at least one more, even if that is too wide.
func columnBlocks(widths []int, gap, room int) (blocks [][]int) {
	block, used := []int{0}, widths[0]
	for i := 1; i < len(widths); i++ {
		if len(block) > 1 && used+gap+widths[i] > room {
			blocks = append(blocks, block)
			block, used = []int{0}, widths[0]
		}
		block = append(block, i)
		used += gap + widths[i]
	}
	return append(blocks, block)
}

// widths narrows the widest text columns, first gently and then as far as their longest words allow.
func widths(t *table.Table, grid [][]string) []int {
	const (
		longestWholeWord = 36
		comfortable      = 20
		narrowest        = 13
	)
	widths := make([]int, len(t.Columns))
	gentle := make([]int, len(t.Columns))
	tight := make([]int, len(t.Columns))
	for i := range widths {
		longestWord := 0
		for _, row := range grid {
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
			for word := range strings.FieldsSeq(row[i]) {
				longestWord = max(longestWord, ansi.StringWidth(word))
			}
		}
		gentle[i] = min(max(longestWord, comfortable), longestWholeWord)
		tight[i] = min(max(longestWord, narrowest), comfortable)
	}
	tight[0] = gentle[0] // the names of the rows stay whole
	shrink(t, widths, gentle)
	shrink(t, widths, tight)
	return widths
}

// shrink takes from the widest text column until the table fits, or every text column is down to its least width.
func shrink(t *table.Table, widths, least []int) {
	total := len(gap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > textWidth; total-- {
		widest := -1
		for i, width := range widths {
			canShrink := !t.Columns[i].Numeric() && width > least[i]
			if canShrink && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// rowLines writes the cells of one row that are in the block, on as many lines as the tallest needs.
func rowLines(t *table.Table, row []string, block, widths []int) (lines []string) {
	wrapped := make([][]string, len(block))
	height := 0
	for b, i := range block {
		wrapped[b] = wrap(row[i], widths[i])
		height = max(height, len(wrapped[b]))
	}
	for n := range height {
		parts := make([]string, len(block))
		for b, i := range block {
			if n < len(wrapped[b]) {
				parts[b] = wrapped[b][n]
			}
			padding := strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(parts[b])))
			if t.Columns[i].Numeric() {
				parts[b] = padding + parts[b]
			} else {
				parts[b] += padding
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(parts, gap), " "))
	}
	return lines
}

// wrap breaks at spaces. The library would also break flags and names at their hyphens, so it is not shown those.
func wrap(text string, width int) []string {
	const standIn = "\ufdd0" // a noncharacter, which no inert text has
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", standIn), width, "")
	return strings.Split(strings.ReplaceAll(wrapped, standIn, "-"), "\n")
}
