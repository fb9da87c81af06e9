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

// screenLines bounds the answer about one server.
const screenLines = 45

// screen is the report as text.
type screen struct {
	*Report
	terminal format.Terminal
	opening  []string
	shown    []*table.Table
	isCut    bool
}

// WriteText writes the report for a terminal 100 columns wide.
func (r *Report) WriteText(w io.Writer, colour bool) error {
	s := &screen{Report: r, terminal: format.Terminal{Colour: colour}}
	s.show(r.chosen(true))
	if r.Brief && r.isOfOneServer() && !r.OwnTop && len(r.Tools)+r.Depth == 0 {
		s.fit()
	}
	_, err := io.WriteString(w, s.text())
	return err
}

// isOfOneServer holds of a server under several launchers too, and of its builds in a comparison or a history.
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

// show opens with the verdict and the tables' headlines. A failure is told once, by the verdict or by the table of what was not measured.
func (s *screen) show(tables []*table.Table) {
	s.shown, s.opening = slices.Clone(tables), nil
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
	for _, sentence := range method.Opening(s.Run) {
		isListed := func(t *record.Target) bool {
			return t.Error != nil && sentence == s.Shorten(t.Name+" failed at "+t.Error.Step+".")
		}
		if !listsFailures || !slices.ContainsFunc(s.Shown.Targets, isListed) {
			s.opening = append(s.opening, sentence)
		}
	}
}

func (s *screen) text() string {
	var blocks, opening []string
	for _, sentence := range s.opening {
		opening = append(opening, format.Paragraph(sentence))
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

func (s *screen) whereTheRestIs() string {
	more := len(slices.DeleteFunc(slices.Clone(s.tables), func(t *table.Table) bool {
		return t.Digest || t.OnRequest || slices.ContainsFunc(s.shown, func(shown *table.Table) bool { return shown.ID == t.ID })
	}))
	rest := show.Plural(more, "more table")
	if s.isCut {
		rest = "more rows and " + rest
	}
	switch {
	case s.Options.Detail || more == 0:
		return ""
	case s.Options.Dir != "":
		return format.Paragraph("report.html, among the files of --out, has "+rest+" and the charts.") + "\n"
	}
	return "--detail shows " + rest + ", and --out DIR writes a page with the charts.\n"
}

func (s *screen) fits() bool { return strings.Count(s.text(), "\n") <= screenLines }

// fit gives up the least that it can: first long lists, then spare tables, and then the ends of whatever is longest.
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

// listOnly makes the tables again with shorter lists by weight, so that each still sums its rest.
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

// cutLongest takes the code, or else the last rows, from the table that has most lines to give. It is false if none has any.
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
		t.Title = fmt.Sprintf("%s (without %s)", s.table(t.ID).Title, show.Plural(left, "row"))
	}
	return true
}
