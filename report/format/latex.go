package format

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

// Brackets and stars are put in braces, because LaTeX would read them as an option of the \\ that ends the previous row.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
	"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "]", "{]}", "*", "{*}", "--", "-{}-", "…", `\ldots{}`, "·", `\textperiodcentered{}`, "–", "--", "−", "$-$",
)

// LaTeXText escapes text for LaTeX.
func LaTeXText(text string) string { return latexEscapes.Replace(show.Inert(text)) }

// Lengths are in points. latexColumn is the column width of LaTeX's two-column article class, which is narrower than most journals'.
const (
	latexColumn = 229
	latexGap    = 6
)

// latexWidth estimates the width of text in 8-point Computer Modern, which is wider than Times. It errs on the wide side.
func latexWidth(text string) (width float64) {
	for _, r := range show.Inert(text) {
		switch {
		case strings.ContainsRune(" .,:;'!ijl", r):
			width += 2.9
		case strings.ContainsRune("()[]-ftr", r):
			width += 3.4
		case strings.ContainsRune("mwMW%#@&+=<>−…", r) || r > unicode.MaxLatin1 && r != '–':
			width += 8.8
		case unicode.IsUpper(r) && r != 'J' && r != 'S': // J and S are as narrow as lowercase letters
			width += 6.8
		case unicode.IsDigit(r) || strings.ContainsRune("–aceosz/", r):
			width += 4.3
		default:
			width += 4.8
		}
	}
	return width
}

// pieces splits text wherever a line may break: after spaces and punctuation, and inside very long words.
var pieces = lazy.Regexp(`[^ /_.:=,+-]{0,11}[ /_.:=,+-]+|[^ /_.:=,+-]{1,12}`)

func widest(texts []string) (width float64) {
	for _, text := range texts {
		width = max(width, latexWidth(text))
	}
	return width
}

// paperColumn is a column in the style of a paper: plain numbers, with their unit in the heading.
type paperColumn struct {
	numeric bool
	heading []string // one element per line
	cells   []string
	// natural is the width with no cell wrapped, least is the width with every cell wrapped, and width is the one chosen.
	natural, least, width float64
}

func newPaperColumn(t *table.Table, i int) *paperColumn {
	c := t.Columns[i]
	p := &paperColumn{numeric: c.Numeric(), heading: []string{c.Title}}
	unit := unitOf(c)
	for _, row := range t.Rows {
		p.cells = append(p.cells, forPaper(row[i], c.Numeric(), unit))
	}
	if unit != "" {
		p.heading = append(p.heading, "("+unit+")")
	}
	if latexWidth(c.Title) > widest(p.cells) {
		p.heading = append(wrap(c.Title, max(8, len(slices.MaxFunc(append(strings.Fields(c.Title), ""), byLength)))), p.heading[1:]...)
	}
	p.natural = max(widest(p.heading), widest(p.cells))
	p.least, p.width = p.natural, p.natural
	if !p.numeric {
		const comfortable = 50
		p.least = min(p.natural, max(comfortable, widest(p.heading), widest(pieces().FindAllString(strings.Join(p.cells, " "), -1))))
	}
	return p
}

func byLength(a, b string) int { return len(a) - len(b) }

func unitOf(c table.Column) string {
	switch key := cmp.Or(c.Keys...); {
	case strings.HasSuffix(key, "_ms") || key == "ms":
		return "ms"
	case strings.HasSuffix(key, "bytes"):
		return "MB"
	case strings.Contains(key, "percent"):
		return "%"
	}
	return ""
}

const (
	paperNotMeasured = "n/m"
	paperNoClear     = "n/s"
)

var paperNumbers = strings.NewReplacer(" to -", " to −", " to +", " to +", " to ", "–", "-", "−")

func forPaper(c table.Cell, numeric bool, unit string) string {
	switch {
	case !numeric:
		return c.Text
	case c.Text == table.NotMeasured.Text:
		return paperNotMeasured
	case c.Text == table.NotSignificant:
		return paperNoClear
	case unit == "MB" && len(c.Values) > 0:
		var figures []string
		for _, value := range c.Values {
			figures = append(figures, show.Figure(value/1e6))
		}
		c.Text = strings.Join(figures, " to ")
	}
	if unit != "" {
		c.Text = strings.ReplaceAll(strings.ReplaceAll(c.Text, " "+unit, ""), unit, "")
	}
	if strings.HasPrefix(c.Text, "-") { // keep "to" in a negative range, where a dash would look like a minus sign
		return strings.ReplaceAll(c.Text, "-", "−")
	}
	return paperNumbers.Replace(c.Text)
}

// LaTeX returns a table float that needs only the booktabs package. Text wraps to fit the width. If the table is still too wide,
// its minor columns are dropped, and then it is split into blocks of columns. Rows that do not fit a page continue in another float.
func LaTeX(t *table.Table, width float64) string {
	width = cmp.Or(width, latexColumn)
	var all, major []*paperColumn
	for i, c := range t.Columns {
		all = append(all, newPaperColumn(t, i))
		if !c.Minor {
			major = append(major, all[i])
		}
	}
	if len(paperBlocks(all, width)) > 1 {
		all = major
	}
	var blocks []tabular
	for _, block := range paperBlocks(all, width) {
		blocks = append(blocks, newTabular(block, width))
	}
	notes := strings.Join(append(t.Footnotes(), abbreviations(all)...), " ")
	pages := paginate(blocks, latexPageLines-captionLines(t.Title, width)-linesOf(notes, width))
	var floats []string
	for i, page := range pages {
		tex := "\\begin{table}\n\\centering\n"
		switch {
		case t.Title == "":
		case i == 0:
			tex += "\\caption{" + breakable(t.Title) + "}\n\\label{tab:" + t.ID + "}\n\\smallskip\n"
		default:
			tex += "Table~\\ref{tab:" + t.ID + "}, continued\\par\n\\smallskip\n"
		}
		tex += "\\footnotesize\\setlength{\\tabcolsep}{3pt}\n" + strings.Join(page, "\\par\\medskip\n")
		if notes != "" && i == len(pages)-1 {
			tex += "\\par\\smallskip{\\raggedright " + breakable(notes) + "\\par}\n"
		}
		floats = append(floats, tex+"\\end{table}\n")
	}
	return "% Needs \\usepackage{booktabs}.\n" + strings.Join(floats, "")
}

// captionLines estimates the height of a caption, in lines of a table. A caption is set in 10-point type, and a table in 8-point.
func captionLines(title string, width float64) int {
	const scale = 10.0 / 8
	if title == "" {
		return 0
	}
	return int(math.Ceil(scale * float64(linesOf("Table 10: "+title, width/scale))))
}

func abbreviations(columns []*paperColumn) (notes []string) {
	for _, pair := range [][2]string{{paperNotMeasured, table.NotMeasured.Text}, {paperNoClear, table.NotSignificant}} {
		if slices.ContainsFunc(columns, func(c *paperColumn) bool { return c.numeric && slices.Contains(c.cells, pair[0]) }) {
			notes = append(notes, pair[0]+": "+pair[1]+".")
		}
	}
	return notes
}

func paperBlocks(columns []*paperColumn, width float64) (blocks [][]*paperColumn) {
	var widths []int
	for _, c := range columns {
		widths = append(widths, int(math.Ceil(c.least)))
	}
	for _, block := range columnBlocks(widths, latexGap, int(width)) {
		blocks = append(blocks, table.Picked(columns, block))
	}
	return blocks
}

// breakable escapes text and allows line breaks inside long paths and names, which TeX would not hyphenate.
func breakable(text string) string {
	const shortWord = 10
	words := strings.Split(text, " ")
	for i, word := range words {
		words[i] = LaTeXText(word)
		if parts := pieces().FindAllString(word, -1); len(word) > shortWord && len(parts) > 1 {
			for n := range parts {
				parts[n] = LaTeXText(parts[n])
			}
			words[i] = strings.Join(parts, `\allowbreak{}`)
		}
	}
	return strings.Join(words, " ")
}
