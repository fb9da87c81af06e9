package section

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/table"
)

func OptionalCount(n *int) table.Cell {
	return table.Of(n, func(n *int) table.Cell { return table.Count(*n) })
}

// ComparisonCell names a comparison. It is blank if the run has only one.
func (r *Run) ComparisonCell(c record.Comparison) table.Cell {
	if len(r.Comparisons()) == 1 {
		return table.Blank
	}
	return table.Text(c.Name)
}

func SignedCount(n int) string {
	if n == 0 {
		return "0"
	}
	return show.Signed(show.Count(n))
}

func OptionalMS(value *float64) table.Cell {
	return table.Of(value, func(value *float64) table.Cell { return table.MS(*value) })
}

func PlainFigure(value float64) table.Cell { return table.Number(show.Figure(value), value) }

func Median(t *record.Timing) table.Cell {
	return table.Of(t, func(t *record.Timing) table.Cell { return table.MS(t.MedianMS) })
}

func (r *Run) CostOfAThousand(tokens int) table.Cell {
	if r.Shown.Price == 0 {
		return table.Blank
	}
	cost := float64(tokens) * r.Shown.Price / 1000
	if cost >= 0.1 && cost < 100 {
		return table.Number(r.Money(fmt.Sprintf("%.2f", cost)), cost)
	}
	return table.Number(r.Money(show.Figure(cost)), cost)
}

// Money formats an amount in the run's currency: "$3" for a symbol, and "EUR 3" for a code.
func (r *Run) Money(amount string) string {
	currency := cmp.Or(r.Shown.Currency, "$")
	if utf8.RuneCountInString(currency) > 1 {
		return currency + " " + amount
	}
	return currency + amount
}

var IntervalColumn = table.Figure("95% interval", "interval_low_ms", "interval_high_ms")

func Interval(t *record.Timing) table.Cell {
	if len(t.IntervalMS) != 2 {
		return table.Blank
	}
	return table.Number(show.Figure(t.IntervalMS[0])+" to "+show.Figure(t.IntervalMS[1]), t.IntervalMS...)
}

func TextTokens(t *record.Text) table.Cell {
	return table.Of(t, func(t *record.Text) table.Cell { return table.Count(t.Tokens) })
}

// ServerCell names a server. It is blank if the table has only one.
func ServerCell(servers []Server, s Server) table.Cell {
	if len(servers) == 1 {
		return table.Blank
	}
	return table.Text(s.Label)
}

// TargetCell names a target. It is blank if the table has only one.
func TargetCell(all []*record.Target, t *record.Target) table.Cell {
	if len(all) == 1 {
		return table.Blank
	}
	return table.Text(t.Name)
}

func ShareOf(part, whole float64) table.Cell {
	return table.Number(show.Percent(part/whole), 100*part/whole)
}
