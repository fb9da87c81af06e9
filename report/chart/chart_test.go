package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func edgeCaseCharts() map[string]Chart {
	names := []string{"s", "障害の一覧を返すサーバー", strings.Repeat("a-very-long-name/", 9), strings.Repeat("とても長い名前", 9)}
	values := []float64{1e6, 2e5, 1, 3e5, 0, 1e5, 4e5}
	many := &Dots{Title: "Forty targets", Unit: "ms"}
	stack := &Stack{Title: "Long names", Unit: "tokens"}
	for i := range 40 {
		median := 5 * float64(1+i*i*i/59)
		samples := []float64{median * 0.9, median, median * 1.3}
		label := fmt.Sprint(names[i%len(names)], i)
		many.Rows = append(many.Rows, DotRow{Label: label, Server: fmt.Sprint(i / 3), Samples: samples, Median: median})
		if i < len(values) {
			stack.Series = append(stack.Series, label)
			stack.Rows = append(stack.Rows, StackRow{Label: label, Values: values[:i+1], Total: "2,000,001"})
		}
	}
	return map[string]Chart{
		"many":    many,
		"stack":   stack,
		"treemap": &Treemap{Keys: stack.Series, Tiles: stack.Rows},
		"spread": &Histograms{Rows: []HistogramRow{{Label: names[2], Times: []float64{0, 1, 9000}, Counts: []int64{1, 90, 2}, P50: 1,
			P99: 9000}}},
		"flame": &Flame{Panels: []FlamePanel{{Frames: []record.Frame{{Name: names[3], MS: 9,
			Within: []record.Frame{{Name: "a", MS: 1}}}}}}},
		"zero": &Stack{Title: "Nothing", Unit: "tokens", Rows: []StackRow{{Label: "a", Values: []float64{0}, Total: "0"}}},
		"one":  &Dots{Title: "One sample", Unit: "ms", Rows: []DotRow{{Label: "a", Samples: []float64{0.9}, Median: 0.9}}},
	}
}

// Set MCPFINE_CHARTS to a folder to save these charts for inspection.
func TestTextIsLegibleAndInBoundsAtEveryWidth(t *testing.T) {
	for name, chart := range edgeCaseCharts() {
		figure := Figure{Chart: chart, Title: strings.Repeat("A title that goes on. ", 6)}
		for _, width := range []float64{MinWidth, 241, DefaultWidth} {
			s := newSurface(figure, Style{Width: width}, "svg")
			figure.draw(s)
			for _, mark := range s.marks {
				if m, is := mark.(textRun); is && (m.size < minFontSize || m.x < 0 || m.x+s.measure(m.text, m.size) > width) {
					t.Errorf("%s at %v: %+v", name, width, m)
				}
			}
		}
		for _, format := range Formats {
			var file bytes.Buffer
			testenv.Check(t, Write(&file, figure, Style{}, format))
			if dir := os.Getenv("MCPFINE_CHARTS"); dir != "" {
				testenv.Write(t, dir, name+"."+format, file.String())
			}
		}
	}
}

func TestEachThemeHasItsBackground(t *testing.T) {
	for name, theme := range themes {
		var file bytes.Buffer
		testenv.Check(t, Write(&file, Figure{Chart: edgeCaseCharts()["one"]}, Style{Theme: name}, "png"))
		picture, err := png.Decode(&file)
		testenv.Check(t, err)
		if got := color.NRGBAModel.Convert(picture.At(1, 1)); got != theme.background {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestColorsAreDistinctInGrayscale(t *testing.T) {
	lightness := func(c color.NRGBA) float64 { return 116*math.Cbrt(luminance(c)) - 16 }
	for name, theme := range themes {
		for i, a := range theme.palette {
			for _, b := range theme.palette[:i] {
				if math.Abs(lightness(a)-lightness(b)) < 7 {
					t.Errorf("%s: %v and %v", name, a, b)
				}
			}
		}
	}
}

func TestTilesAreAsLargeAsTheirSizes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.Float64Range(1, 1e5), 1, 50).Draw(t, "sizes")
		for i, a := range tile(area{0, 0, 500, 300}, sizes) {
			if want := 500 * 300 * sizes[i] / (StackRow{Values: sizes}).Sum(); math.Abs(a.width*a.height-want) > 1e-4 ||
				a.x+a.width > 500.001 {
				t.Fatal(a, want)
			}
		}
	})
}

func TestTicksAreFewAndInRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.Float64Range(0.01, 1e4).Draw(t, "low")
		high := low * rapid.Float64Range(30, 1e7).Draw(t, "spread")
		if ticks := linearTicks(0, low); len(ticks) < 4 || len(ticks) > 9 || ticks[0].label != "0" || ticks[len(ticks)-1].value > low {
			t.Fatalf("want 4 to 9 linear ticks from 0 to at most %v, got %v", low, ticks)
		}
		ticks := logTicks(low, high)
		if len(ticks) < 2 || len(ticks) > 11 {
			t.Fatalf("want 2 to 11 log ticks, got %v", ticks)
		}
		if ticks[0].value < low || ticks[len(ticks)-1].value > high {
			t.Fatalf("log ticks out of range: %v", ticks)
		}
	})
}

func drawn(figure Figure) (texts []string, barColors map[color.NRGBA]bool) {
	s := newSurface(figure, Style{}, "svg")
	figure.draw(s)
	barColors = map[color.NRGBA]bool{}
	for _, mark := range s.marks {
		switch m := mark.(type) {
		case textRun:
			texts = append(texts, m.text)
		case rectangle:
			if m.paint != s.grid {
				barColors[m.paint] = true
			}
		}
	}
	return texts, barColors
}

func TestIntervalsHaveEnoughTicksAndNoLegendForOneKind(t *testing.T) {
	intervals := &Intervals{Rows: []IntervalRow{
		{Label: "npx", Kind: Offline, Value: 349, Interval: []float64{330, 370}},
		{Label: "uvx", Kind: Offline, Value: 15, Interval: []float64{-8, 40}},
	}}
	texts, _ := drawn(Figure{Chart: intervals})
	testenv.Equal(t, texts[:len(texts)-1], []string{"npx", "uvx", "0", "100", "200", "300"})

	intervals.Rows[0].Kind = AsksRegistry
	texts, _ = drawn(Figure{Chart: intervals})
	testenv.Equal(t, texts[:2], []string{AsksRegistry, Offline})
}

func TestARankingOfManyServersHasOneColor(t *testing.T) {
	for servers, want := range map[int]int{3: 3, 23: 1} {
		stack := &Stack{Series: []string{"tokens"}}
		figure := Figure{Chart: stack}
		for i := range servers {
			figure.Servers = append(figure.Servers, fmt.Sprint(i))
			stack.Rows = append(stack.Rows, StackRow{Server: fmt.Sprint(i), Values: []float64{1}})
		}
		_, barColors := drawn(figure)
		testenv.Equal(t, len(barColors), want)
	}
}
