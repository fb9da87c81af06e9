package report

import (
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

const noClearDifference = "no clear difference"

// difference is an estimate from paired rounds. Its interval goes wherever it goes.
type difference struct {
	value     float64
	low, high *float64
	write     func(float64) string
}

func inTime(d *record.TimeDifference) *difference {
	if d == nil {
		return nil
	}
	return &difference{d.DifferenceMS, d.LowMS, d.HighMS, show.MS}
}

func inSize(d *record.SizeDifference) *difference {
	if d == nil {
		return nil
	}
	return &difference{d.DifferenceBytes, d.LowBytes, d.HighBytes, show.Bytes[float64]}
}

func (d *difference) hasInterval() bool { return d != nil && d.low != nil && d.high != nil }

func (d *difference) holdsZero() bool { return d.hasInterval() && *d.low <= 0 && *d.high >= 0 }

func (d *difference) isClear() bool { return d.hasInterval() && !d.holdsZero() }

func (d *difference) span() string { return show.Span(d.write(*d.low), d.write(*d.high)) }

// cells are the estimate and its interval. CSV has the estimate even where the text does not.
func (d *difference) cells() []cell {
	switch {
	case d == nil:
		return []cell{notMeasured, blank}
	case !d.hasInterval():
		return []cell{number(show.Signed(d.write(d.value)), d.value), text("too few rounds")}
	case d.holdsZero():
		return []cell{number(noClearDifference, d.value), number(d.span(), *d.low, *d.high)}
	}
	return []cell{number(show.Signed(d.write(d.value)), d.value), number(d.span(), *d.low, *d.high)}
}

func (d *difference) chartRow(label string, target *record.Target) chart.IntervalRow {
	cells := d.cells()
	row := chart.IntervalRow{Label: label, Server: serverOf(target), Value: d.value, Text: cells[0].text + " (" + cells[1].text + ")",
		Clear: d.isClear()}
	if d.hasInterval() {
		row.Interval = []float64{*d.low, *d.high}
	}
	return row
}

// differenceColumns take their CSV names from a stem and a unit, such as cpu_ and ms.
func differenceColumns(title, stem, unit string) []column {
	return []column{figure(title, stem+"difference_"+unit), figure("95% interval", stem+"low_"+unit, stem+"high_"+unit)}
}

func ratioCell(d *record.TimeDifference) cell {
	if !inTime(d).isClear() || d.Ratio == nil || len(d.RatioInterval) != 2 {
		return blank
	}
	low, high := d.RatioInterval[0], d.RatioInterval[1]
	return number(show.Figure(*d.Ratio)+"x ("+show.Span(show.Figure(low), show.Figure(high))+")", *d.Ratio, low, high)
}
