// Package chart draws charts at any width. It writes SVG itself, and PNG and PDF with gonum/plot.
// Lengths are in points, measured from the top left corner.
package chart

import "io"

// Formats lists the file extensions that Write supports.
var Formats = []string{"svg", "png", "pdf"}

// Chart is Dots, Stack, Intervals, Lines, Histograms, Treemap or Flame.
type Chart interface {
	// Subject returns a description of what the chart shows.
	Subject() string
	draw(*surface)
}

// Figure is a chart with its title and notes.
type Figure struct {
	Chart
	Title, Subtitle string
	Notes           []string
	// Rename, if set, changes each label when it is drawn. Colors are chosen by the original name.
	Rename func(string) string
	// Servers lists all servers in the run. A server's index determines its color, so the color is the same in every chart.
	Servers []string
	// OnMissingGlyph, if set, is called for each character that no font contains. Such a character is drawn as its escape code.
	OnMissingGlyph func(rune)
}

// Write draws a figure in one of Formats. The height depends on the content, and text is never smaller than 7 points.
func Write(w io.Writer, figure Figure, style Style, format string) error {
	s := newSurface(figure, style, format)
	s.paragraph(figure.Title, 1.2*s.size, s.foreground)
	s.paragraph(figure.Subtitle, s.small, s.muted)
	s.y += s.size / 2
	figure.draw(s)
	for _, note := range figure.Notes {
		s.paragraph(note, s.small, s.muted)
	}
	s.y += s.left
	if format == "svg" {
		return writeSVG(w, s)
	}
	if figure.OnMissingGlyph != nil {
		s.reportMissingGlyphs(figure.OnMissingGlyph)
	}
	return writeCanvas(w, s, format)
}
