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

// lettering measures a line of text in any script.
// An SVG keeps its text for the viewer to draw. Other formats get outlines, from the machine's fonts if need be.
type lettering struct {
	outlines bool
}

var (
	fonts      sync.Mutex         // a face caches, and is not safe for concurrent use
	mainGlyphs = map[rune]glyph{} // reading an outline is slow, and every text is measured many times
	mainFace   = sync.OnceValue(func() *font.Face {
		face, _ := font.ParseTTF(bytes.NewReader(liberationsansregular.TTF))
		return face
	})
	systemFonts = sync.OnceValue(func() *fontscan.FontMap {
		all := fontscan.NewFontMap(log.New(io.Discard, "", 0))
		_ = all.UseSystemFonts("") // with none, a character is written as its escape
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

func (l lettering) glyphFor(r rune) (g glyph, found bool) {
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
	return glyph{advance: 1}, true // as wide as the widest scripts
}

func (l lettering) glyphs(line string) []glyph {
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

func (l lettering) measure(line string, size float64) (width float64) {
	for _, g := range l.glyphs(line) {
		width += g.advance * size
	}
	return width
}

// shorten cuts the middle out of a long name, since names tend to differ at their ends.
func (l lettering) shorten(name string, size, room float64) string {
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

func (s *sheet) tellMissingLetters(tell func(rune)) {
	for _, mark := range s.marks {
		line, _ := mark.(words)
		for _, letter := range line.text {
			if _, found := s.glyphFor(letter); !found {
				tell(letter)
			}
		}
	}
}
