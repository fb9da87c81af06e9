package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/method"
)

// MethodFormats are the formats that describe how a run was measured. With --chart or --table, they describe only those.
var MethodFormats = []string{"method", "method-latex"}

// methodOfPieces returns the method of the chart or tables that the user asked for, or "" if there are none.
func (r *Report) methodOfPieces() string {
	var pieces []method.Piece
	for _, t := range r.tables {
		if t.ID == r.Options.Chart || slices.Contains(r.Options.Tables, t.ID) {
			s := sectionOf(t.ID)
			pieces = append(pieces, method.Piece{Table: t, Method: cmp.Or(s.Method, s.Topic.Method), IsChart: r.Options.Chart != ""})
		}
	}
	if pieces == nil {
		return ""
	}
	return method.Paragraph(r.Run, pieces)
}

// WriteMethod writes only the method, as Markdown.
func (r *Report) WriteMethod(w io.Writer) error {
	if paragraph := r.methodOfPieces(); paragraph != "" {
		return writeString(format.MarkdownText(paragraph) + "\n")(w)
	}
	return writeString(r.wholeMethod())(w)
}

func (r *Report) wholeMethod() string { return "# Method\n\n" + r.markdownMethod("##") }

func (r *Report) writeMethodInLaTeX(w io.Writer) error {
	if paragraph := r.methodOfPieces(); paragraph != "" {
		return writeString(format.LaTeXText(paragraph) + "\n")(w)
	}
	var paragraphs []string
	for _, p := range method.Passages(r.Run) {
		paragraphs = append(paragraphs, `\paragraph{`+p.Heading+".} "+format.LaTeXText(show.SingleSpaced(p.Text))+"\n")
	}
	return writeString(strings.Join(paragraphs, "\n"))(w)
}
