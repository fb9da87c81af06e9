package section

import (
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/table"
)

// Difference is an estimate from paired rounds, with its confidence interval. The two are always shown together.
type Difference struct {
	Value     float64
	Low, High *float64
	Format    func(float64) string
}

func InTime(d *record.TimeDifference) *Difference {
	if d == nil {
		return nil
	}
	return &Difference{d.DifferenceMS, d.LowMS, d.HighMS, show.MS}
}

func InSize(d *record.SizeDifference) *Difference {
	if d == nil {
		return nil
	}
	return &Difference{d.DifferenceBytes, d.LowBytes, d.HighBytes, show.Bytes[float64]}
}

func (d *Difference) HasInterval() bool { return d != nil && d.Low != nil && d.High != nil }

func (d *Difference) IncludesZero() bool { return d.HasInterval() && *d.Low <= 0 && *d.High >= 0 }

func (d *Difference) IsSignificant() bool { return d.HasInterval() && !d.IncludesZero() }

func (d *Difference) Span() string { return show.Span(d.Format(*d.Low), d.Format(*d.High)) }

// Cells returns the estimate and its interval. CSV has the estimate even if the text says that it is not significant.
func (d *Difference) Cells() []table.Cell {
	switch {
	case d == nil:
		return []table.Cell{table.NotMeasured, table.Blank}
	case !d.HasInterval():
		return []table.Cell{table.Number(show.Signed(d.Format(d.Value)), d.Value), table.Text("too few rounds")}
	case d.IncludesZero():
		return []table.Cell{table.Number(table.NotSignificant, d.Value), table.Number(d.Span(), *d.Low, *d.High)}
	}
	return []table.Cell{table.Number(show.Signed(d.Format(d.Value)), d.Value), table.Number(d.Span(), *d.Low, *d.High)}
}

func (d *Difference) ChartRow(label string, target *record.Target) chart.IntervalRow {
	cells := d.Cells()
	row := chart.IntervalRow{Label: label, Server: ServerOf(target), Value: d.Value, Text: cells[0].Text + " (" + cells[1].Text + ")",
		Significant: d.IsSignificant()}
	if d.HasInterval() {
		row.Interval = []float64{*d.Low, *d.High}
	}
	return row
}

// DifferenceColumns returns the columns for Cells. Their CSV names are built from a stem and a unit, such as cpu_ and ms.
func DifferenceColumns(title, stem, unit string) []table.Column {
	return []table.Column{table.Figure(title, stem+"difference_"+unit), table.Figure("95% interval", stem+"low_"+unit, stem+"high_"+unit)}
}

func RatioCell(d *record.TimeDifference) table.Cell {
	if !InTime(d).IsSignificant() || d.Ratio == nil || len(d.RatioInterval) != 2 {
		return table.Blank
	}
	low, high := d.RatioInterval[0], d.RatioInterval[1]
	return table.Number(show.Figure(*d.Ratio)+"x ("+show.Span(show.Figure(low), show.Figure(high))+")", *d.Ratio, low, high)
}
