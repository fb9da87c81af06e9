package chart

import (
	"image/color"
	"math"
	"slices"

	"github.com/lucasb-eyer/go-colorful"
)

// Themes are the backgrounds that a chart can be drawn for, the default first.
var Themes = []string{"light", "dark", "transparent"}

// Widths, in points.
const (
	DefaultWidth = 560
	LeastWidth   = 140
	MostWidth    = 4000
)

// Style is the writer's choice. The zero value gives the defaults.
type Style struct {
	Width float64
	Theme string
}

type theme struct {
	paper, ink, faint, grid color.NRGBA
	// The colours of a palette differ in lightness, so that they stay apart in grey and for colour-blind readers. The last is neutral.
	palette []color.NRGBA
	// forMarks are the places in the palette at which a dot or a line can be seen on this paper.
	forMarks []int
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xFF}
}

var lightPalette = []color.NRGBA{rgb(0x0F5499), rgb(0xF3B040), rgb(0x2A9A8C), rgb(0x6B1235), rgb(0xB9DEF6), rgb(0xC2461F), rgb(0xA2A2A2)}

var marksOnLight = []int{0, 5, 2, 1, 3, neutral}

var themes = map[string]theme{
	"light": {
		paper: rgb(0xFFFFFF), ink: rgb(0x1C2126), faint: rgb(0x59636E), grid: rgb(0xE2E6EA), palette: lightPalette, forMarks: marksOnLight,
	},
	"dark": {
		paper: rgb(0x14171A), ink: rgb(0xE3E8ED), faint: rgb(0x9AA5B1), grid: rgb(0x30363D),
		palette:  []color.NRGBA{rgb(0x3D7FD0), rgb(0xF7C65A), rgb(0x45BDAB), rgb(0xA83A68), rgb(0xDDF0FC), rgb(0xEC6E42), rgb(0x4B5158)},
		forMarks: []int{0, 5, 2, 1, 3, 4},
	},
	// Its greys can be read on white and on black.
	"transparent": {
		ink: rgb(0x767676), faint: rgb(0x808080), grid: color.NRGBA{0x80, 0x80, 0x80, 0x40}, palette: lightPalette, forMarks: marksOnLight,
	},
}

const neutral = 6

// fixedColours gives a place in the palette to each name that means the same in every chart. Names that share one never meet.
var fixedColours = map[string]int{
	"launcher": 5, "runtime": 1, "package": 0, "imports and set-up": 0, "own": 2, "server": 2, "waiting": neutral, "protocol": 3,
	"inputSchema": 0, "description": 1, "outputSchema": 2, "annotations": 3, "name": 4, "title": 5, "other keys": neutral,
	"catalogue": 0, "arguments": 1, "results": 2,
	"packages loaded at start": 0, "packages not loaded": 4, "native, or not instrumented": neutral,
	"stays": neutral, "safe to remove": 2,
	Offline: 0, AsksRegistry: 5,
}

// The kinds of launcher.
const (
	Offline      = "offline"
	AsksRegistry = "asks its registry for the latest version"
)

// colours gives each series its fixed colour, or else the first that the chart has not used.
func (s *sheet) colours(series []string) (paints []color.NRGBA) {
	taken := map[int]bool{}
	for _, name := range series {
		if place, isFixed := fixedColours[name]; isFixed {
			taken[place] = true
		}
	}
	for _, name := range series {
		place, isFixed := fixedColours[name]
		for !isFixed && taken[place] && place < neutral {
			place++
		}
		taken[place] = true
		paints = append(paints, s.palette[place])
	}
	return paints
}

// colourOfMark goes on beyond the palette by the golden angle of hue, so that no colour comes twice.
func (s *sheet) colourOfMark(n int) color.NRGBA {
	if n < len(s.forMarks) {
		return s.palette[s.forMarks[n]]
	}
	const goldenAngle, chroma = 137.508, 0.5
	lightnesses := []float64{0.45, 0.7, 0.57}
	r, g, b := colorful.Hcl(math.Mod(200+goldenAngle*float64(n), 360), chroma, lightnesses[n%3]).Clamped().RGB255()
	return color.NRGBA{r, g, b, 0xFF}
}

func (s *sheet) colourOfServer(name string) color.NRGBA {
	return s.colourOfMark(max(0, slices.Index(s.figure.Servers, name)))
}

// luminance is from 0 to 1, as the eye sees it.
func luminance(c color.NRGBA) float64 {
	linear := func(channel uint8) float64 { return math.Pow(float64(channel)/0xFF, 2.2) }
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}

// inkOn is black or white, whichever stands out more.
func inkOn(paint color.NRGBA) color.NRGBA {
	if luminance(paint) > 0.2 {
		return rgb(0x000000)
	}
	return rgb(0xFFFFFF)
}
