package report

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcpfine/mcpfine/internal/show"
)

const (
	textWidth = 100
	gap       = "  "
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
	opening := r.cautions()
	if headline, reasons := r.verdict(); headline != "" {
		opening = slices.Concat([]string{headline}, reasons, opening)
	}
	for i, sentence := range opening {
		if opening[i] = paragraph(sentence); i == 0 {
			opening[i] = styled(bold, opening[i])
		}
	}
	if len(opening) > 0 {
		blocks = append(blocks, strings.Join(opening, "\n")+"\n")
	}
	for _, t := range r.chosen(true) {
		lines := []string{styled(bold, paragraph(t.title))}
		lines = append(lines, t.layOut(func(heading string) string { return styled(faint, heading) })...)
		if len(t.findings) > 0 {
			lines = append(lines, "", paragraph(strings.Join(t.findings, " ")))
		}
		for _, note := range t.notes {
			lines = append(lines, styled(faint, paragraph(note)))
		}
		blocks = append(blocks, strings.Join(lines, "\n")+"\n")
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// layOut aligns the table. Long text wraps; if that is not enough, the columns continue in further blocks.
func (t *table) layOut(styleHeading func(string) string) (lines []string) {
	grid := t.grid(show.Inert)
	widths := t.widths(grid)
	for next := 1; ; {
		block, used := []int{0}, widths[0]
		for ; next < len(widths) && (len(block) == 1 || used+len(gap)+widths[next] <= textWidth); next++ {
			block, used = append(block, next), used+len(gap)+widths[next]
		}
		for r, row := range grid {
			for _, line := range t.rowLines(row, block, widths) {
				if r == 0 {
					line = styleHeading(line)
				}
				lines = append(lines, line)
			}
		}
		if next == len(widths) {
			return lines
		}
		lines = append(lines, "")
	}
}

// widths narrows the widest text columns, first gently and then as far as their longest words allow.
func (t *table) widths(grid [][]string) []int {
	const longestWholeWord = 36
	widths, words, total := make([]int, len(t.columns)), make([]int, len(t.columns)), -len(gap)
	for i := range widths {
		for _, row := range grid {
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
			for word := range strings.FieldsSeq(row[i]) {
				words[i] = max(words[i], min(ansi.StringWidth(word), longestWholeWord))
			}
		}
		total += widths[i] + len(gap)
	}
	for _, floor := range []func(i int) int{
		func(i int) int { return max(words[i], 20) },
		func(i int) int {
			return map[bool]int{true: max(words[i], 20), false: max(min(words[i], 20), 13)}[i == 0]
		},
	} {
		for ; total > textWidth; total-- {
			widest := -1
			for i, width := range widths {
				if !t.columns[i].numeric() && width > floor(i) && (widest < 0 || width > widths[widest]) {
					widest = i
				}
			}
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
	return widths
}

func (t *table) rowLines(row []string, block, widths []int) (lines []string) {
	wrapped, height := make([][]string, len(block)), 0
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
			if padding := strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(parts[b]))); t.columns[i].numeric() {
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
			lines, line = append(lines, line), word
		}
		pieces := strings.Split(ansi.Hardwrap(line, width, true), "\n")
		lines, line = append(lines, pieces[:len(pieces)-1]...), pieces[len(pieces)-1]
	}
	return append(lines, line)
}
