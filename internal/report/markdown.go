package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

var (
	// An underscore inside a word is no emphasis, and tool names are full of them.
	markdownSyntax = regexp.MustCompile("[\\\\`*\\[\\]<>|&~$]|\\b_+|_+\\b|^[#=+-]+( |$)")
	// No escape keeps a code host from making these a mention, a reference or a link; a code span does.
	markdownLive = regexp.MustCompile(`@|#\d|://|www\.`)
)

// markdownText keeps text inert in a table cell or a paragraph.
func markdownText(text string) string {
	words := strings.Split(show.Inert(text), " ")
	for i, word := range words {
		if markdownLive.MatchString(word) {
			words[i] = "`" + strings.NewReplacer("`", "'", "|", "¦", "<", "‹").Replace(word) + "`"
			continue
		}
		words[i] = markdownSyntax.ReplaceAllStringFunc(word, func(syntax string) string {
			if i > 0 && strings.ContainsAny(syntax, "#=+-") {
				return syntax
			}
			return `\` + strings.Join(strings.Split(syntax, ""), `\`)
		})
	}
	return strings.Join(words, " ")
}

func (t *table) markdown() string {
	var md strings.Builder
	for r, row := range t.grid(markdownText) {
		md.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if r == 0 {
			for _, c := range t.columns {
				md.WriteString(map[bool]string{false: "|---", true: "|--:"}[c.numeric()])
			}
			md.WriteString("|\n")
		}
	}
	return md.String()
}

func (t *table) markdownSection(heading string, withChart bool) string {
	section := fmt.Sprintf("%s %s\n\n%s\n", heading, markdownText(t.title), t.markdown())
	if len(t.notes) > 0 {
		section += markdownText(strings.Join(t.notes, " ")) + "\n\n"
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

func (r *Report) markdown(withCharts bool) string {
	var findings, sections string
	for _, t := range r.chosen(false) {
		for _, finding := range t.findings {
			findings += "- " + markdownText(finding) + "\n"
		}
		sections += t.markdownSection("##", withCharts)
	}
	if len(r.Tables) > 0 {
		return sections
	}
	md := "# mcpfine report\n\n" + findings + "\n" + sections + "## Method\n\n" + markdownText(strings.Join(r.method(), " ")) + "\n"
	if r.run.Command != "" {
		md += "\nTo repeat it:\n\n    " + show.Inert(r.run.Command) + "\n"
	}
	return md
}
