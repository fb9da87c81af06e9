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

// canvas renders a surface onto a gonum canvas, whose y axis points up.
type canvas struct {
	vg.CanvasWriterTo
	*surface
	isPDF bool
}

// writeCanvas writes a surface as a PDF or a PNG.
func writeCanvas(w io.Writer, s *surface, format string) error {
	const dotsPerInch, maxPixels = 200, 30_000
	width, height := vg.Length(s.width), vg.Length(s.y)
	c := canvas{surface: s, isPDF: format == "pdf"}
	if c.isPDF {
		c.CanvasWriterTo = vgpdf.New(width, height)
	} else {
		// A narrow chart is meant for print, so it gets a higher resolution. A very tall chart gets a lower one.
		dpi := min(dotsPerInch*max(1, DefaultWidth/s.width), maxPixels*72/s.y)
		picture := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(max(1, int(dpi))), vgimg.UseBackgroundColor(s.background))
		c.CanvasWriterTo = vgimg.PngCanvas{Canvas: picture}
	}
	if c.isPDF && s.background.A > 0 {
		c.render(rectangle{0, 0, s.width, s.y, s.background, ""})
	}
	for _, mark := range s.marks {
		c.render(mark)
	}
	_, err := c.WriteTo(w)
	return err
}

func (c canvas) point(x, y float64) vg.Point { return vg.Point{X: vg.Length(x), Y: vg.Length(c.y - y)} }

func (c canvas) render(mark any) {
	var path vg.Path
	switch m := mark.(type) {
	case rectangle:
		c.SetColor(m.paint)
		c.Fill(vg.Rectangle{Min: c.point(m.x, m.y+m.height), Max: c.point(m.x+m.width, m.y)}.Path())
	case circle:
		const corners = 24 // a polygon, because gonum's PDF fills an arc twice, which is visible with a translucent color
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
	case textRun:
		c.SetColor(m.paint)
		c.drawText(m)
	}
}

var pdfFonts = sync.OnceValue(func() *plotfont.Cache { return plotfont.NewCache(liberation.Collection()) })

// drawText writes selectable text to a PDF if the embedded font covers it (Windows-1252). Otherwise it draws glyph outlines.
func (c canvas) drawText(m textRun) {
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
