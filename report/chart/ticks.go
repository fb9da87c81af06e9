package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/mcpfine/mcpfine/internal/show"
)

type tick struct {
	value float64
	label string
}

func newTick(value float64) tick {
	if math.Abs(value) >= 1000 && value == math.Round(value) {
		return tick{value, show.Figure(value)}
	}
	return tick{value, strconv.FormatFloat(value, 'g', 6, 64)}
}

// linearTicks takes the library's major ticks, and writes them as the tables write numbers.
func linearTicks(low, high float64) (ticks []tick) {
	for _, t := range (plot.DefaultTicks{}).Ticks(low, high) {
		if !t.IsMinor() {
			ticks = append(ticks, newTick(t.Value+0)) // adding 0 turns -0 into 0
		}
	}
	return ticks
}

// logTicks marks each power of ten, and steps between where there is room. plot.LogTicks labels the powers
// alone, which leaves an axis from 15 to 900 ms with one number.
func logTicks(low, high float64) (ticks []tick) {
	factors := []float64{1, 2, 5}
	if high/low > 2000 {
		factors = []float64{1}
	} else if high/low > 100 {
		factors = []float64{1, 3}
	}
	for exponent := math.Floor(math.Log10(low)); math.Pow(10, exponent) <= high; exponent++ {
		for _, factor := range factors {
			if value := factor * math.Pow(10, exponent); value >= low && value <= high {
				ticks = append(ticks, newTick(value))
			}
		}
	}
	return ticks
}
