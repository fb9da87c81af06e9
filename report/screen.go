package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/method"
	"github.com/mcpfine/mcpfine/report/section"
	"github.com/mcpfine/mcpfine/report/table"
)

// screenLines is the most lines of default text output about one server, at the default width.
const screenLines = 45

// screen is the report as text.
type screen struct {
	*Report
	terminal format.Terminal
	// opening has the verdict, the headlines and the verdict's reasons, and can be shortened to fit.
	opening []string
	// caveats say how far the figures can be trusted, and are never cut.
	caveats []string
	shown   []*table.Table
	isCut   bool
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	s := &screen{Report: r}
	s.show(r.chosen(true))
	if r.Brief && r.isOfOneServer() && !r.OwnTop && !r.hasPlan() && len(r.Tools)+r.Depth == 0 {
		s.fit()
	}
	// The content was chosen at the default width, so that a narrow terminal does not show less.
	s.terminal = format.Terminal{Color: r.Options.Colour, Columns: r.Options.TerminalWidth}
	_, err := io.WriteString(w, s.text())
	return err
}

// isOfOneServer reports whether the run is about one server. That includes several launchers of it, or several builds.
func (r *Report) isOfOneServer() bool {
	if len(r.Comparisons()) > 0 || r.Shown.History != nil {
		return len(r.Comparisons()) < 2
	}
	return len(r.serverNames()) < 2
}

func (r *Report) serverNames() (names []string) {
	for _, t := range r.Shown.Targets {
		if !slices.Contains(names, section.ServerOf(t)) {
			names = append(names, section.ServerOf(t))
		}
	}
	return names
}

// show sets the tables to show, and the sentences above them. A failure that a table lists is not repeated in those sentences.
func (s *screen) show(tables []*table.Table) {
	s.shown, s.caveats = slices.Clone(tables), method.Context(s.Run)
	if s.ShowsOneScreen() {
		s.opening = []string{method.WhatWasMeasured(s.Run)}
	}
	if verdict := s.Shown.Verdict; verdict.Headline != "" && (s.Shown.View != record.ViewReview || verdict.Outcome != record.Pass) {
		s.opening = slices.Insert(s.opening, 0, verdict.Headline)
	}
	for _, t := range tables {
		s.opening = append(s.opening, t.Headlines...)
	}
	listsFailures := slices.ContainsFunc(tables, func(t *table.Table) bool { return t.ID == "not-measured" })
	for _, reason := range s.Shown.Verdict.Reasons {
		isListed := func(t *record.Target) bool { return t.Error != nil && reason == t.Name+" failed at "+t.Error.Step+"." }
		if !listsFailures || !slices.ContainsFunc(s.Shown.Targets, isListed) {
			s.opening = append(s.opening, s.Shorten(reason))
		}
	}
}

func (s *screen) text() string {
	var blocks, opening []string
	for _, sentence := range slices.Concat(s.opening, s.caveats) {
		opening = append(opening, s.terminal.Paragraph(sentence))
	}
	if len(opening) > 0 {
		opening[0] = s.terminal.Bold(opening[0])
		blocks = append(blocks, strings.Join(opening, "\n")+"\n")
	}
	for _, t := range s.shown {
		blocks = append(blocks, s.terminal.Table(t, !s.ShowsOneScreen()))
	}
	if len(s.Options.Tables) == 0 {
		blocks = append(blocks, s.whereTheRestIs()+s.nextStep().text(s.terminal))
	}
	return strings.Join(blocks, "\n")
}

// whereTheRestIs returns a sentence that says how to see the tables that are not shown.
func (s *screen) whereTheRestIs() string {
	more := 0
	for _, t := range s.tables {
		isShown := slices.ContainsFunc(s.shown, func(shown *table.Table) bool { return shown.ID == t.ID })
		if !isShown && !t.Digest && !t.OnRequest {
			more++
		}
	}
	rest := show.Plural(more, "more table")
	if s.isCut {
		rest = "the remaining rows and " + rest
	}
	switch {
	case s.Options.Detail || more == 0:
		return ""
	case s.Options.Dir != "":
		return s.terminal.Paragraph("Open report.html in the --out folder for "+rest+", with charts.") + "\n"
	}
	return s.terminal.Paragraph("Add --detail for "+rest+", or --out DIR for an HTML report with charts.") + "\n"
}

func (s *screen) fits() bool { return strings.Count(s.text(), "\n") <= screenLines }

// fit shortens the text to screenLines. It shortens long lists first, then drops spare tables, and then cuts the longest tables.
func (s *screen) fit() {
	s.listOnly(5)
	for _, id := range orderedBy(func(s section.Section) int { return s.Spare }) {
		if !s.fits() && len(s.shown) > 1 {
			s.shown = slices.DeleteFunc(s.shown, func(t *table.Table) bool { return t.ID == id })
		}
	}
	s.listOnly(fewestRows)
	if !s.fits() {
		s.opening = firstOf(s.opening, mostReasons)
	}
	for !s.fits() && s.cutLongest() {
		s.isCut = true
	}
	for !s.fits() && len(s.shown) > 1 {
		s.shown = s.shown[:len(s.shown)-1]
	}
	for !s.fits() && len(s.opening) > 2 {
		s.opening = s.opening[:len(s.opening)-1]
	}
}

const fewestRows = 3

// listOnly rebuilds the tables with shorter lists of the largest items. Rebuilding keeps the row that sums up the rest correct.
func (s *screen) listOnly(top int) {
	if s.fits() {
		return
	}
	run := *s.Run
	run.Top = top
	for i, t := range s.shown {
		shorter, _ := s.layOut(&run, sectionOf(t.ID)) // New has reported what was wrong with the options
		s.isCut = s.isCut || len(shorter.Rows) < len(t.Rows)
		s.shown[i] = shorter
	}
}

// cutLongest removes the snippets, or else the last rows, of the longest table. It returns false if no table can be cut.
func (s *screen) cutLongest() bool {
	longest, most := -1, 0
	for i, t := range s.shown {
		lines := strings.Count(s.terminal.Table(t, true), "\n")
		if (len(t.Rows) > fewestRows || len(t.Snippets) > 0) && lines > most {
			longest, most = i, lines
		}
	}
	if longest < 0 {
		return false
	}
	t := *s.shown[longest]
	s.shown[longest] = &t
	switch {
	case len(t.Snippets) > 0:
		t.Snippets = nil
	case t.ID == "changes":
		t.Rows = mostTelling(&t, min(screenLines, len(t.Rows)-1))
	default:
		t.Rows = t.Rows[:min(screenLines, len(t.Rows)-1)]
	}
	if left := len(s.table(t.ID).Rows) - len(t.Rows); left > 0 {
		t.Title = fmt.Sprintf("%s (%s not shown)", s.table(t.ID).Title, show.Plural(left, "row"))
	}
	return true
}
