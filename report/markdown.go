package report

import (
	"io"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/method"
)

// WriteMarkdown writes the findings, every table and the method.
// For a comparison it writes a short pull request comment instead, unless the user asked for detail.
func (r *Report) WriteMarkdown(w io.Writer) error {
	text := r.markdown("")
	if len(r.Comparisons()) > 0 && r.Brief {
		text = r.comment()
	}
	_, err := io.WriteString(w, text)
	return err
}

func bullets(sentences []string) (list string) {
	for _, sentence := range sentences {
		list += "- " + format.MarkdownText(sentence) + "\n"
	}
	if list != "" {
		list += "\n"
	}
	return list
}

// markdown returns the full report. If charts is not empty, it is the folder that chart images are linked from.
// In a comparison, the detailed tables and the method are collapsed.
func (r *Report) markdown(charts string) string {
	if len(r.Options.Tables) > 0 {
		return r.markdownPieces()
	}
	findings, _ := r.summary()
	fold := len(r.Comparisons()) > 0
	var open, folded string
	for _, t := range r.chosen(false) {
		switch {
		case sectionOf(t.ID).InMethod:
		case fold && t.Detail:
			folded += format.MarkdownSection(t, "###", findings, charts)
		case fold:
			open += format.MarkdownSection(t, "###", findings, charts)
		default:
			open += format.MarkdownSection(t, "##", findings, charts)
		}
	}
	heading := "# " + format.MarkdownText(r.front().heading) + "\n\n" + format.MarkdownText(method.Scope(r.Run))
	if r.leadsWithVerdict() {
		heading = "## " + format.MarkdownText(r.Shown.Verdict.Headline)
	}
	if r.Options.Title != nil {
		heading = "# " + format.MarkdownText(*r.Options.Title)
	}
	sentences := slices.Concat(r.openingSentences(), findings)
	if r.isPartialSurvey() {
		sentences = slices.Concat(findings, r.openingSentences())
	}
	opening := heading + "\n\n" + bullets(sentences) + open
	if fold {
		return opening + "<details><summary>Measurements and method</summary>\n\n" + folded + r.markdownMethod("###") + "</details>\n"
	}
	return opening + "## Method\n\n" + r.markdownMethod("###")
}

// markdownPieces returns only the tables that were requested, each with its caveats, ready to paste into another document.
func (r *Report) markdownPieces() (pieces string) {
	for _, t := range r.chosen(false) {
		alone := *t
		alone.Notes = t.Footnotes()
		pieces += format.MarkdownSection(&alone, "##", t.Sentences(), "")
	}
	return pieces
}

func (r *Report) markdownMethod(heading string) (text string) {
	for _, p := range method.Passages(r.Run) {
		text += "**" + p.Heading + ".** " + format.MarkdownText(p.Text) + "\n\n"
	}
	if commands := method.Commands(r.Run); len(commands) > 0 {
		text += "To reproduce this run:\n\n    " + strings.Join(commands, "\n    ") + "\n\n"
	}
	for _, t := range r.tables {
		if sectionOf(t.ID).InMethod {
			text += format.MarkdownSection(t, heading, nil, "")
		}
	}
	return text
}
