package chart

import (
	"fmt"
	"html"
	"image/color"
	"io"
	"strings"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Arial and Helvetica have the same metrics as Liberation Sans, which is used for layout. A viewer without any of these
// fonts may use a wider font, so each text element sets textLength to keep its width.
const svgFonts = "Liberation Sans,Arial,Helvetica,sans-serif"

func svgPaint(attribute string, c color.NRGBA) string {
	paint := fmt.Sprintf(`%s="#%02x%02x%02x"`, attribute, c.R, c.G, c.B)
	if c.A < 0xFF {
		paint += fmt.Sprintf(` opacity="%.2f"`, float64(c.A)/0xFF)
	}
	return paint
}

// writeSVG writes smaller files than gonum's SVG backend. That matters because the HTML page embeds each chart four times.
func writeSVG(w io.Writer, s *surface) error {
	var svg strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	add(`<svg xmlns="http://www.w3.org/2000/svg" width="%.2fpt" height="%.2fpt" viewBox="0 0 %.2[1]f %.2[2]f" font-family="%s" role="img">`,
		s.width, s.y, svgFonts)
	if s.figure.Title != "" {
		add(`<title>%s</title>`, html.EscapeString(show.Inert(s.figure.Title)))
	}
	if s.background.A > 0 {
		add(`<rect width="100%%" height="100%%" %s/>`, svgPaint("fill", s.background))
	}
	for _, mark := range s.marks {
		switch m := mark.(type) {
		case rectangle:
			end := "/>"
			if m.tip != "" {
				end = "><title>" + html.EscapeString(m.tip) + "</title></rect>"
			}
			add(`<rect x="%.1f" y="%.1f" width="%.2f" height="%.2f" %s%s`, m.x, m.y, m.width, m.height, svgPaint("fill", m.paint), end)
		case circle:
			add(`<circle cx="%.1f" cy="%.1f" r="%.1f" %s/>`, m.x, m.y, m.radius, svgPaint("fill", m.paint))
		case segment:
			add(`<path d="M%.1f %.1fL%.1f %.1f" stroke-width="%g" %s/>`, m.x1, m.y1, m.x2, m.y2, m.width, svgPaint("stroke", m.paint))
		case textRun:
			add(`<text x="%.1f" y="%.1f" font-size="%.3g" textLength="%.1f" lengthAdjust="spacingAndGlyphs" %s>%s</text>`,
				m.x, m.y, m.size, s.measure(m.text, m.size), svgPaint("fill", m.paint), html.EscapeString(m.text))
		}
	}
	add("</svg>")
	_, err := io.WriteString(w, svg.String())
	return err
}
