// Package chart draws charts at any width, as SVG, and with gonum/plot as PNG and PDF.
// Lengths are points, from the top left corner.
package chart

import "io"

// Formats are the file endings that Write knows.
var Formats = []string{"svg", "png", "pdf"}

// Chart is Dots, Stack, Intervals, Lines, Histograms, Treemap or Flame.
type Chart interface {
	// Subject says what is drawn.
	Subject() string
	draw(*sheet)
}

// Figure is a chart with the words around it.
type Figure struct {
	Chart
	Title, Subtitle string
	Notes           []string
	// Rename, if set, changes each label as it is written. A colour goes by the name before that.
	Rename func(string) string
	// Servers gives each its colour, by its place here.
	Servers []string
	// Lacks, if set, is told of each letter that no font has, and that is drawn as its code.
	Lacks func(rune)
}

// Write draws a figure in one of Formats. It is as tall as it needs to be, and its type is never below 7 points.
func Write(w io.Writer, figure Figure, style Style, format string) error {
	s := newSheet(figure, style, format)
	s.paragraph(figure.Title, 1.2*s.size, s.ink)
	s.paragraph(figure.Subtitle, s.small, s.faint)
	s.y += s.size / 2
	figure.draw(s)
	for _, note := range figure.Notes {
		s.paragraph(note, s.small, s.faint)
	}
	s.y += s.left
	if format == "svg" {
		return writeSVG(w, s)
	}
	if figure.Lacks != nil {
		s.tellMissingLetters(figure.Lacks)
	}
	return writeCanvas(w, s, format)
}
