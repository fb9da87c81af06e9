package chart

import (
	"math"
	"strconv"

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

// linearTicks returns ticks at multiples of 1, 2 or 5 times a power of ten, using the smallest step that divides the axis
// into at most 8 intervals. plot.DefaultTicks can label an axis from 0 to 400 with only 0 and 300.
func linearTicks(low, high float64) (ticks []tick) {
	const maxIntervals = 8
	minStep := (high - low) / maxIntervals
	if !(minStep > 0) || math.IsInf(minStep, 0) {
		return nil
	}
	power := math.Pow(10, math.Floor(math.Log10(minStep)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if factor*power >= minStep {
			step = factor * power
		}
	}
	first := math.Ceil(low / step)
	for i := range maxIntervals + 1 {
		if value := (first + float64(i)) * step; value <= high {
			ticks = append(ticks, newTick(value))
		}
	}
	return ticks
}

// logTicks returns a tick at each power of ten, and ticks in between if there is room. plot.LogTicks only labels the powers,
// which leaves an axis from 15 to 900 ms with a single label.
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
