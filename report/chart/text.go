package chart

import (
	"bytes"
	"io"
	"log"
	"strconv"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"github.com/charmbracelet/x/ansi"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"gonum.org/v1/plot/vg"

	"github.com/mcpfine/mcpfine/internal/show"
)

// typesetter measures a line of text in any script.
// An SVG contains the text itself, for the viewer to draw. Other formats need glyph outlines, from system fonts if necessary.
type typesetter struct {
	outlines bool
}

var (
	fonts      sync.Mutex         // a font.Face has an internal cache, and is not safe for concurrent use
	mainGlyphs = map[rune]glyph{} // cached because reading an outline is slow, and every text is measured many times
	mainFace   = sync.OnceValue(func() *font.Face {
		face, _ := font.ParseTTF(bytes.NewReader(liberationsansregular.TTF))
		return face
	})
	systemFonts = sync.OnceValue(func() *fontscan.FontMap {
		all := fontscan.NewFontMap(log.New(io.Discard, "", 0))
		_ = all.UseSystemFonts("") // without system fonts, a missing character is drawn as its escape code
		all.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
		return all
	})
)

type glyph struct {
	outline font.GlyphOutline
	em      vg.Length // font units in one em
	advance float64   // in ems
}

func glyphIn(face *font.Face, r rune) (g glyph, found bool) {
	if face == nil {
		return g, false
	}
	id, found := face.NominalGlyph(r)
	outline, drawable := face.GlyphData(id).(font.GlyphOutline)
	em := vg.Length(face.Upem())
	return glyph{outline: outline, em: em, advance: float64(face.HorizontalAdvance(id)) / float64(em)}, found && drawable
}

func (l typesetter) glyphFor(r rune) (g glyph, found bool) {
	fonts.Lock()
	defer fonts.Unlock()
	if g, known := mainGlyphs[r]; known {
		return g, true
	}
	if g, found := glyphIn(mainFace(), r); found {
		mainGlyphs[r] = g
		return g, true
	}
	if l.outlines {
		return glyphIn(systemFonts().ResolveFace(r), r)
	}
	return glyph{advance: 1}, true // assume a full-width character
}

func (l typesetter) glyphs(line string) []glyph {
	glyphs := make([]glyph, 0, len(line))
	for _, r := range line {
		if g, found := l.glyphFor(r); found {
			glyphs = append(glyphs, g)
		} else {
			escape := strings.Trim(strconv.QuoteRuneToASCII(r), "'")
			glyphs = append(glyphs, l.glyphs(escape)...)
		}
	}
	return glyphs
}

func (l typesetter) measure(line string, size float64) (width float64) {
	for _, g := range l.glyphs(line) {
		width += g.advance * size
	}
	return width
}

// shorten removes the middle of a name until it fits in room. Names tend to differ at their ends.
func (l typesetter) shorten(name string, size, room float64) string {
	short := name
	for columns := min(ansi.StringWidth(name), 160); columns > 3 && l.measure(short, size) > room+0.01; columns-- {
		short = show.WithoutMiddle(name, columns)
	}
	return short
}

func (g glyph) path(origin vg.Point, size vg.Length) (path vg.Path) {
	for _, segment := range g.outline.Segments {
		var p [3]vg.Point
		for i, point := range segment.Args {
			p[i] = origin.Add(vg.Point{X: vg.Length(point.X), Y: vg.Length(point.Y)}.Scale(size / g.em))
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			path.Move(p[0])
		case opentype.SegmentOpLineTo:
			path.Line(p[0])
		case opentype.SegmentOpQuadTo: // as a cubic, since PDF has no quadratic curve
			last := path[len(path)-1].Pos
			path.CubeTo(last.Add(p[0].Sub(last).Scale(2.0/3)), p[1].Add(p[0].Sub(p[1]).Scale(2.0/3)), p[1])
		case opentype.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
	}
	return path
}

// reportMissingGlyphs calls report for each drawn character that no font contains.
func (s *surface) reportMissingGlyphs(report func(rune)) {
	for _, mark := range s.marks {
		line, _ := mark.(textRun)
		for _, r := range line.text {
			if _, found := s.glyphFor(r); !found {
				report(r)
			}
		}
	}
}
