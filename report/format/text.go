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
	// DefaultWidth is used when the output is not a terminal.
	DefaultWidth = 100
	// Tables are unreadable below minWidth, and long lines of prose are hard to read above maxWidth.
	minWidth, maxWidth = 40, 120

	gap    = "  "
	indent = "    "
)

// Terminal formats text for a terminal.
type Terminal struct {
	Color bool
	// Columns is the terminal's width, or 0 if it is unknown.
	Columns int
}

func (term Terminal) width() int {
	if term.Columns == 0 {
		return DefaultWidth
	}
	return min(max(term.Columns, minWidth), maxWidth)
}

// Bold returns text in bold, if color is on.
func (term Terminal) Bold(text string) string { return term.styled(ansi.Style{}.Bold(), text) }

func (term Terminal) faint(text string) string { return term.styled(ansi.Style{}.Faint(), text) }

func (term Terminal) styled(style ansi.Style, text string) string {
	if !term.Color {
		return text
	}
	return style.Styled(text)
}

// Paragraph removes control characters from text, and wraps it.
func (term Terminal) Paragraph(text string) string {
	return strings.Join(wrap(show.Inert(text), term.width()), "\n")
}

// Table writes a table with its title, notes and snippets.
func (term Terminal) Table(t *table.Table, withFindings bool) string {
	var lines []string
	if t.Title != "" {
		lines = []string{term.Bold(term.Paragraph(t.Title))}
	}
	lines = append(lines, term.layOut(t)...)
	if len(t.Findings) > 0 && withFindings {
		lines = append(lines, "", term.Paragraph(strings.Join(t.Findings, " ")))
	}
	for _, note := range t.Notes {
		lines = append(lines, term.faint(term.Paragraph(note)))
	}
	for _, s := range t.Snippets {
		lines = append(lines, "", term.Paragraph(s.Lead))
		for _, line := range indented(s.Lines) { // never wrapped, so that it can be copied
			lines = append(lines, show.Inert(line))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// layOut aligns the table's columns. Long text wraps. If the table is still too wide, it is split into blocks of columns.
func (term Terminal) layOut(t *table.Table) (lines []string) {
	t, groups := without(t, func(c table.Column) bool { return c.Grouping })
	remarkWidth := term.width() - len(indent)
	listsCommands := slices.ContainsFunc(t.Columns, func(c table.Column) bool { return c.Unbroken })
	if listsCommands {
		remarkWidth = math.MaxInt
	}
	var remarks [][]string
	for {
		rest, texts := without(t, func(c table.Column) bool { return c.Beneath })
		if texts == nil {
			break
		}
		t, remarks = rest, append(remarks, texts)
	}
	grid := t.Grid(show.Inert)
	drawBars(t, grid)
	widths := columnWidths(t, grid, term.width())
	blocks := columnBlocks(widths, len(gap), term.width())
	for b, block := range blocks {
		if b > 0 {
			lines = append(lines, "")
		}
		if !t.IsList {
			for _, line := range rowLines(t, grid[0], block, widths) {
				lines = append(lines, term.faint(line))
			}
		}
		for r, row := range grid[1:] {
			if groups != nil && (r == 0 || groups[r] != groups[r-1]) {
				lines = append(lines, wrap("["+show.Inert(groups[r])+"]", term.width())...)
			}
			lines = append(lines, rowLines(t, row, block, widths)...)
			for _, texts := range remarks {
				if texts[r] != "" && b == len(blocks)-1 {
					lines = append(lines, indented(wrap(show.Inert(texts[r]), remarkWidth))...)
				}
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

// without removes the first column that matches, and returns its text for each row. texts is nil if no column matches.
func without(t *table.Table, chosen func(table.Column) bool) (rest *table.Table, texts []string) {
	i := slices.IndexFunc(t.Columns, chosen)
	if i < 0 || len(t.Columns) == 1 {
		return t, nil
	}
	rest = &table.Table{IsList: t.IsList, Columns: slices.Delete(slices.Clone(t.Columns), i, i+1)}
	for _, row := range t.Rows {
		texts = append(texts, row[i].Text)
		rest.Rows = append(rest.Rows, slices.Delete(slices.Clone(row), i, i+1))
	}
	return rest, texts
}

// drawBars adds a bar after each cell that has one, and keeps the numbers in that column aligned.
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
// names the rows, and has at least one more column, even if that makes it too wide.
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

// columnWidths narrows the columns until the table fits the room. It first wraps long text, then the headings of numeric
// columns, and then the text as tightly as it can.
func columnWidths(t *table.Table, grid [][]string, room int) []int {
	const (
		longestWholeWord = 36
		comfortable      = 20
		narrowest        = 13
	)
	n := len(t.Columns)
	widths, gentle, wrappedHeadings, tight := make([]int, n), make([]int, n), make([]int, n), make([]int, n)
	for i, c := range t.Columns {
		longestWord, widestCell := 0, 0
		for r, row := range grid {
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
			if r > 0 {
				widestCell = max(widestCell, ansi.StringWidth(row[i]))
			}
			for word := range strings.FieldsSeq(row[i]) {
				longestWord = max(longestWord, ansi.StringWidth(word))
			}
		}
		gentle[i], wrappedHeadings[i], tight[i] = widths[i], widths[i], widths[i]
		if !c.Numeric() {
			gentle[i] = min(max(longestWord, comfortable), longestWholeWord)
			tight[i] = min(max(longestWord, narrowest), comfortable)
		} else if hasBars := strings.HasSuffix(grid[0][i], " "); !hasBars {
			wrappedHeadings[i] = max(widestCell, longestWord, (widths[i]+1)/2)
		}
	}
	tight[0] = gentle[0] // keep the names of the rows whole
	for _, least := range [][]int{gentle, wrappedHeadings, tight} {
		shrink(widths, least, room)
	}
	return widths
}

// shrink narrows the widest column that is above its least width, until the table fits or no such column is left.
func shrink(widths, least []int, room int) {
	total := len(gap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > room; total-- {
		widest := -1
		for i, width := range widths {
			if width > least[i] && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// rowLines returns the lines for the cells of one row that are in the block. A row is as tall as its tallest cell.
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
