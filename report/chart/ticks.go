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

// linearTicks steps by 1, 2 or 5 times a power of ten, at most five times.
func linearTicks(low, high float64) (ticks []tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*factor) <= 5 {
			step *= factor
			break
		}
	}
	for i := math.Ceil(low/step) + 0; i*step <= high; i++ { // adding 0 turns -0 into 0
		ticks = append(ticks, newTick(i*step))
	}
	return ticks
}

// logTicks marks each power of ten, and steps between where there is room.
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
