package chart

import (
	"io"
	"math"
	"sync"

	"golang.org/x/text/encoding/charmap"
	plotfont "gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// canvas plays a sheet onto gonum's, whose y runs upwards.
type canvas struct {
	vg.CanvasWriterTo
	*sheet
	isPDF bool
}

func writeCanvas(w io.Writer, s *sheet, format string) error {
	const dotsPerInch, mostDots = 200, 30_000
	width, height := vg.Length(s.width), vg.Length(s.y)
	c := canvas{sheet: s, isPDF: format == "pdf"}
	if c.isPDF {
		c.CanvasWriterTo = vgpdf.New(width, height)
	} else {
		dpi := min(dotsPerInch*max(1, DefaultWidth/s.width), mostDots*72/s.y) // a narrow one is for print
		picture := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(max(1, int(dpi))), vgimg.UseBackgroundColor(s.paper))
		c.CanvasWriterTo = vgimg.PngCanvas{Canvas: picture}
	}
	if c.isPDF && s.paper.A > 0 {
		c.play(rectangle{0, 0, s.width, s.y, s.paper, ""})
	}
	for _, mark := range s.marks {
		c.play(mark)
	}
	_, err := c.WriteTo(w)
	return err
}

func (c canvas) point(x, y float64) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(c.y - y)} }

func (c canvas) play(mark any) {
	var path vg.Path
	switch m := mark.(type) {
	case rectangle:
		c.SetColor(m.paint)
		c.Fill(vg.Rectangle{Min: c.point(m.x, m.y+m.height), Max: c.point(m.x+m.width, m.y)}.Path())
	case circle:
		const corners = 24 // gonum's PDF fills an arc twice, which shows through a colour that is not opaque
		path.Move(c.point(m.x+m.radius, m.y))
		for i := 1.0; i < corners; i++ {
			sin, cos := math.Sincos(2 * math.Pi * i / corners)
			path.Line(c.point(m.x+m.radius*cos, m.y+m.radius*sin))
		}
		path.Close()
		c.SetColor(m.paint)
		c.Fill(path)
	case segment:
		path.Move(c.point(m.x1, m.y1))
		path.Line(c.point(m.x2, m.y2))
		c.SetColor(m.paint)
		c.SetLineWidth(vg.Length(m.width))
		c.Stroke(path)
	case words:
		c.SetColor(m.paint)
		c.letter(m)
	}
}

var pdfFonts = sync.OnceValue(func() *plotfont.Cache { return plotfont.NewCache(liberation.Collection()) })

// letter gives a PDF real text in its embedded font, which has the letters of Western Europe. All else is drawn as outlines.
func (c canvas) letter(m words) {
	if encoded, err := charmap.Windows1252.NewEncoder().String(m.text); c.isPDF && err == nil {
		face := pdfFonts().Lookup(plotfont.Font{Typeface: "Liberation", Variant: "Sans"}, vg.Length(m.size))
		c.FillString(face, c.point(m.x, m.y), encoded)
		return
	}
	for _, g := range c.glyphs(m.text) {
		if path := g.path(c.point(m.x, m.y), vg.Length(m.size)); len(path) > 0 {
			c.Fill(path)
		}
		m.x += g.advance * m.size
	}
}
