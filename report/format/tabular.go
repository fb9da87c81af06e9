package format

import (
	"fmt"
	"math"
	"strings"
)

// latexPageLines is the number of 8-point lines on a page of LaTeX's article class, minus one as a margin.
const latexPageLines = 56

// tabular is one block of a LaTeX table.
type tabular struct {
	layout  string
	heading tabularRow
	rows    []tabularRow
}

type tabularRow struct {
	cells []string
	lines int
}

func (r *tabularRow) add(cell string, lines int) {
	r.cells, r.lines = append(r.cells, cell), max(r.lines, lines)
}

func (r *tabularRow) tex() string { return strings.Join(r.cells, " & ") + " \\\\\n" }

// newTabular lays out a block, and divides the spare width among the columns that have to wrap.
func newTabular(columns []*paperColumn, width float64) tabular {
	spare, wanted := width+latexGap, 0.0
	for _, c := range columns {
		spare, wanted = spare-c.least-latexGap, wanted+c.natural-c.least
	}
	block := tabular{rows: make([]tabularRow, len(columns[0].cells))}
	for _, c := range columns {
		c.width = c.least + (c.natural-c.least)*min(1, max(0, spare)/max(wanted, 1e-9))
		letter := "l"
		if c.numeric {
			letter = "r"
		}
		block.layout += letter
		block.heading.add(stacked(c.heading, letter), len(c.heading))
		for r, text := range c.cells {
			if latexWidth(text) > c.width+0.01 {
				box := fmt.Sprintf(`\parbox[t]{%.0fpt}{\raggedright\strut %s\strut}`, math.Floor(c.width), breakable(text))
				block.rows[r].add(box, linesOf(text, c.width))
			} else {
				block.rows[r].add(LaTeXText(text), 1)
			}
		}
	}
	return block
}

// linesOf returns the number of lines that text takes when wrapped to the width.
func linesOf(text string, width float64) (lines int) {
	room := 0.0
	for _, piece := range pieces().FindAllString(text, -1) {
		if latexWidth(strings.TrimSpace(piece)) > room {
			lines, room = lines+1, width
		}
		room -= latexWidth(piece)
	}
	return lines
}

func (b tabular) tex(rows []tabularRow) string {
	var tex strings.Builder
	tex.WriteString("\\begin{tabular}{@{}" + b.layout + "@{}}\n\\toprule\n" + b.heading.tex() + "\\midrule\n")
	for _, row := range rows {
		tex.WriteString(row.tex())
	}
	return tex.String() + "\\bottomrule\n\\end{tabular}\n"
}

// paginate splits the rows into pages. Each page has the same rows of every block.
func paginate(blocks []tabular, pageLines int) (pages [][]string) {
	const rules = 2
	heights := make([]int, len(blocks[0].rows))
	for _, block := range blocks {
		pageLines -= block.heading.lines + rules
		for r, row := range block.rows {
			heights[r] += row.lines
		}
	}
	for from, to := 0, 0; from < len(heights); from = to {
		for used := 0; to < len(heights) && (to == from || used+heights[to] <= pageLines); to++ {
			used += heights[to]
		}
		var page []string
		for _, block := range blocks {
			page = append(page, block.tex(block.rows[from:to]))
		}
		pages = append(pages, page)
	}
	return pages
}

func stacked(lines []string, letter string) string {
	var escaped []string
	for _, line := range lines {
		escaped = append(escaped, LaTeXText(line))
	}
	if len(lines) == 1 {
		return escaped[0]
	}
	return `\begin{tabular}[b]{@{}` + letter + `@{}}` + strings.Join(escaped, `\tabularnewline `) + `\end{tabular}`
}
