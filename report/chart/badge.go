package chart

import (
	"fmt"
	"html"
	"io"
	"math"

	"github.com/mcpfine/mcpfine/internal/show"
)

// WriteBadge writes a small SVG badge with a label on gray and a value on blue.
func WriteBadge(w io.Writer, label, value string) error {
	const padding = 12
	var l typesetter
	label = l.shorten(show.Inert(label), 11, 180)
	left := math.Ceil(l.measure(label, 11)) + padding
	right := math.Ceil(l.measure(value, 11)) + padding
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="20" role="img" aria-label="%[5]s: %[6]s">
<rect width="%[1]g" height="20" rx="3" fill="#0072b2"/><path d="M3 0h%[7]gv20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444"/>
<g fill="#fff" font-family="%[4]s" font-size="11" text-anchor="middle">`+
		`<text x="%[2]g" y="14">%[5]s</text><text x="%[3]g" y="14">%[6]s</text></g>
</svg>
`, left+right, left/2, left+right/2, svgFonts, html.EscapeString(label), html.EscapeString(value), left-3)
	return err
}
