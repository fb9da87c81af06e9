package report

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/internal/show"
)

const (
	textWidth = 100
	gap       = "  "
	indent    = "    "
)

// WriteText writes the report for a terminal 100 columns wide.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	styled := func(style ansi.Style, text string) string {
		if !colour {
			return text
		}
		return style.Styled(text)
	}
	bold, faint := ansi.Style{}.Bold(), ansi.Style{}.Faint()
	paragraph := func(text string) string { return strings.Join(wrap(show.Inert(text), textWidth), "\n") }
	var blocks []string
	var opening []string
	if r.showsOneScreen() {
		opening = []string{r.whatWasMeasured()}
	}
	for _, t := range r.chosen(true) {
		opening = append(opening, t.headlines...)
	}
	opening = append(opening, r.opening()...)
	if headline := r.run.Verdict.Headline; headline != "" {
		opening = slices.Insert(opening, 0, headline)
	}
	for i, sentence := range opening {
		opening[i] = paragraph(sentence)
	}
	if len(opening) > 0 {
		opening[0] = styled(bold, opening[0])
		blocks = append(blocks, strings.Join(opening, "\n")+"\n")
	}
	for _, t := range r.chosen(true) {
		var lines []string
		if t.title != "" {
			lines = []string{styled(bold, paragraph(t.title))}
		}
		lines = append(lines, t.layOut(func(heading string) string { return styled(faint, heading) })...)
		if len(t.findings) > 0 && !r.showsOneScreen() {
			lines = append(lines, "", paragraph(strings.Join(t.findings, " ")))
		}
		for _, note := range t.notes {
			lines = append(lines, styled(faint, paragraph(note)))
		}
		for _, s := range t.snippets {
			lines = append(lines, "", paragraph(s.lead))
			for _, line := range indented(s.lines) { // never wrapped, so that it can be copied
				lines = append(lines, show.Inert(line))
			}
		}
		blocks = append(blocks, strings.Join(lines, "\n")+"\n")
	}
	if r.showsOneScreen() {
		blocks = append(blocks, paragraph(r.whereTheRestIs())+"\n")
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// layOut aligns the table. Long text wraps; if that is not enough, the columns continue in further blocks.
func (t *table) layOut(styleHeading func(string) string) (lines []string) {
	t, groups := t.without(func(c column) bool { return c.grouping })
	t, remarks := t.without(func(c column) bool { return c.beneath })
	grid := t.grid(show.Inert)
	t.drawBars(grid)
	widths := t.widths(grid)
	blocks := columnBlocks(widths, len(gap), textWidth)
	for b, block := range blocks {
		if b > 0 {
			lines = append(lines, "")
		}
		for _, line := range t.rowLines(grid[0], block, widths) {
			lines = append(lines, styleHeading(line))
		}
		for r, row := range grid[1:] {
			if groups != nil && (r == 0 || groups[r] != groups[r-1]) {
				lines = append(lines, wrap("["+show.Inert(groups[r])+"]", textWidth)...)
			}
			lines = append(lines, t.rowLines(row, block, widths)...)
			if remarks != nil && remarks[r] != "" && b == len(blocks)-1 {
				lines = append(lines, indented(wrap(show.Inert(remarks[r]), textWidth-len(indent)))...)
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
func (t *table) without(chosen func(column) bool) (rest *table, texts []string) {
	i := slices.IndexFunc(t.columns, chosen)
	if i < 0 || len(t.columns) == 1 {
		return t, nil
	}
	rest = &table{columns: slices.Delete(slices.Clone(t.columns), i, i+1)}
	for _, row := range t.rows {
		texts = append(texts, row[i].text)
		rest.rows = append(rest.rows, slices.Delete(slices.Clone(row), i, i+1))
	}
	return rest, texts
}

// drawBars puts a bar after each cell that has one, and keeps the figures of its column aligned.
func (t *table) drawBars(grid [][]string) {
	const width, eighths = 10, " ▏▎▍▌▋▊▉"
	for i := range t.columns {
		if !slices.ContainsFunc(t.rows, func(row []cell) bool { return row[i].bar > 0 }) {
			continue
		}
		grid[0][i] += strings.Repeat(" ", width+1)
		for r, row := range t.rows {
			length := int(math.Round(8 * width * min(1, max(0, row[i].bar))))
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
func (t *table) widths(grid [][]string) []int {
	const (
		longestWholeWord = 36
		comfortable      = 20
		narrowest        = 13
	)
	widths := make([]int, len(t.columns))
	gentle := make([]int, len(t.columns))
	tight := make([]int, len(t.columns))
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
	t.shrink(widths, gentle)
	t.shrink(widths, tight)
	return widths
}

// shrink takes from the widest text column until the table fits, or every text column is down to its floor.
func (t *table) shrink(widths, floors []int) {
	total := len(gap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for ; total > textWidth; total-- {
		widest := -1
		for i, width := range widths {
			canShrink := !t.columns[i].numeric() && width > floors[i]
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
func (t *table) rowLines(row []string, block, widths []int) (lines []string) {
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
			if t.columns[i].numeric() {
				parts[b] = padding + parts[b]
			} else {
				parts[b] += padding
			}
		}
		lines = append(lines, strings.TrimRight(strings.Join(parts, gap), " "))
	}
	return lines
}

// wrap breaks at spaces. The library's own would also break flags and names at their hyphens.
func wrap(text string, width int) (lines []string) {
	line := ""
	for i, word := range strings.Split(text, " ") {
		switch {
		case i == 0:
			line = word
		case ansi.StringWidth(line)+1+ansi.StringWidth(word) <= width:
			line += " " + word
		default:
			lines = append(lines, line)
			line = word
		}
		// A word wider than the line is cut, and its last piece starts the next line.
		pieces := strings.Split(ansi.Hardwrap(line, width, true), "\n")
		last := len(pieces) - 1
		lines = append(lines, pieces[:last]...)
		line = pieces[last]
	}
	return append(lines, line)
}
