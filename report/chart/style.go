package chart

import (
	"image/color"
	"math"
	"slices"

	"github.com/lucasb-eyer/go-colorful"
)

// Themes lists the backgrounds that a chart can be drawn for. The first is the default.
var Themes = []string{"light", "dark", "transparent"}

// Widths, in points.
const (
	DefaultWidth = 560
	MinWidth     = 140
	MaxWidth     = 4000
)

// Style contains the user's display options. The zero value selects the defaults.
type Style struct {
	Width float64
	Theme string
}

type theme struct {
	background, foreground, muted, grid color.NRGBA
	// The colors in a palette differ in lightness, so they can be told apart in grayscale and by color-blind readers.
	// The last color is neutral.
	palette []color.NRGBA
	// forMarks lists the palette indexes of the colors in which a dot or a line is visible on this background.
	forMarks []int
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xFF}
}

var lightPalette = []color.NRGBA{rgb(0x0F5499), rgb(0xF3B040), rgb(0x2A9A8C), rgb(0x6B1235), rgb(0xB9DEF6), rgb(0xC2461F), rgb(0xA2A2A2)}

var marksOnLight = []int{0, 5, 2, 1, 3, neutral}

var themes = map[string]theme{
	"light": {
		background: rgb(0xFFFFFF), foreground: rgb(0x1C2126), muted: rgb(0x59636E), grid: rgb(0xE2E6EA),
		palette: lightPalette, forMarks: marksOnLight,
	},
	"dark": {
		background: rgb(0x14171A), foreground: rgb(0xE3E8ED), muted: rgb(0x9AA5B1), grid: rgb(0x30363D),
		palette:  []color.NRGBA{rgb(0x3D7FD0), rgb(0xF7C65A), rgb(0x45BDAB), rgb(0xA83A68), rgb(0xDDF0FC), rgb(0xEC6E42), rgb(0x4B5158)},
		forMarks: []int{0, 5, 2, 1, 3, 4},
	},
	// These grays are readable on both white and black.
	"transparent": {
		foreground: rgb(0x767676), muted: rgb(0x808080), grid: color.NRGBA{0x80, 0x80, 0x80, 0x40},
		palette: lightPalette, forMarks: marksOnLight,
	},
}

const neutral = 6

// fixedColors maps series names to palette indexes, so that a series has the same color in every chart.
// Names that share an index never appear in the same chart.
var fixedColors = map[string]int{
	"launcher": 5, "runtime": 1, "dependencies": 0, "imports and setup": 0, "own code": 2, "server": 2,
	"waiting": neutral, "protocol": 3,
	"inputSchema": 0, "description": 1, "outputSchema": 2, "annotations": 3, "name": 4, "title": 5, "other keys": neutral,
	"tool definitions": 0, "arguments": 1, "results": 2,
	"packages loaded at startup": 0, "packages not loaded": 4, "compiled, or loading not measured": neutral,
	"remaining": neutral, "safe to remove": 2,
	Offline: 0, AsksRegistry: 5,
}

// The kinds of launcher, as named in a legend.
const (
	Offline      = "offline"
	AsksRegistry = "checks the registry for the latest version"
)

// colors returns a color for each series: its fixed color if it has one, and otherwise the first unused color.
func (s *surface) colors(series []string) (paints []color.NRGBA) {
	taken := map[int]bool{}
	for _, name := range series {
		if place, isFixed := fixedColors[name]; isFixed {
			taken[place] = true
		}
	}
	for _, name := range series {
		place, isFixed := fixedColors[name]
		for !isFixed && taken[place] && place < neutral {
			place++
		}
		taken[place] = true
		paints = append(paints, s.palette[place])
	}
	return paints
}

// markColor returns the nth color for dots and lines. Beyond the palette it rotates the hue by the golden angle, so no color repeats.
func (s *surface) markColor(n int) color.NRGBA {
	if n < len(s.forMarks) {
		return s.palette[s.forMarks[n]]
	}
	const goldenAngle, chroma = 137.508, 0.5
	lightnesses := []float64{0.45, 0.7, 0.57}
	r, g, b := colorful.Hcl(math.Mod(200+goldenAngle*float64(n), 360), chroma, lightnesses[n%3]).Clamped().RGB255()
	return color.NRGBA{r, g, b, 0xFF}
}

// serverColor returns the color of a labeled row. If the run has more servers than the palette has colors, all rows get the
// same color: readers cannot tell that many colors apart, and the label already names the server.
func (s *surface) serverColor(name string) color.NRGBA {
	if len(s.figure.Servers) > len(s.forMarks) {
		return s.markColor(0)
	}
	return s.markColor(max(0, slices.Index(s.figure.Servers, name)))
}

// luminance returns the perceived brightness of a color, from 0 to 1.
func luminance(c color.NRGBA) float64 {
	linear := func(channel uint8) float64 { return math.Pow(float64(channel)/0xFF, 2.2) }
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}

// textColorOn returns black or white, whichever has more contrast with the color.
func textColorOn(paint color.NRGBA) color.NRGBA {
	if luminance(paint) > 0.2 {
		return rgb(0x000000)
	}
	return rgb(0xFFFFFF)
}
