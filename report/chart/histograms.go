package chart

import (
	"math"
	"slices"

	"github.com/mcpfine/mcpfine/internal/show"
)

// Histograms shows the latency distribution of each row, on a shared log scale.
type Histograms struct {
	Title string
	Rows  []HistogramRow
}

// HistogramRow has a count for each latency, and the median and 99th percentile. All times are in milliseconds.
type HistogramRow struct {
	Label, Server string
	Times         []float64
	Counts        []int64
	P50, P99      float64
}

// Subject returns the chart's title.
func (h *Histograms) Subject() string { return h.Title }

func (h *Histograms) draw(s *surface) {
	// Times are rounded to two significant figures, so narrower bins would leave gaps between the bars.
	const maxBins, narrowest, shortest = 60, 1.12, 0.001
	var labels, values []string
	a := axis{min: math.Inf(1), logarithmic: true}
	for _, row := range h.Rows {
		labels, values = append(labels, row.Label), append(values, "p50 "+show.Figure(row.P50)+", p99 "+show.MS(row.P99))
		for _, time := range append([]float64{row.P50, row.P99}, row.Times...) {
			a.min, a.max = min(a.min, max(time, shortest)/1.5), max(a.max, max(time, shortest)*1.5)
		}
	}
	step := max(narrowest, math.Pow(a.max/a.min, 1.0/maxBins))
	const caption = "Latency in ms, on a log scale. Bar height is the square root of the count, to keep the tail visible. " +
		"The lines mark p50 and p99."
	s.rows(labels, values, a, caption, func(i int, b band) {
		row, bins := h.Rows[i], make([]float64, maxBins+1)
		for n, time := range row.Times[:min(len(row.Times), len(row.Counts))] {
			bins[int(math.Log(max(time, shortest)/a.min)/math.Log(step))] += float64(row.Counts[n])
		}
		floor, most := b.middle+0.45*b.height, slices.Max(bins)
		for n, count := range bins {
			if count > 0 {
				from, to := b.at(a.min*math.Pow(step, float64(n))), b.at(a.min*math.Pow(step, float64(n+1)))
				height := max(0.8, 0.9*b.height*math.Sqrt(count/most))
				s.box(from, floor-height, min(to, b.to)-from, height, s.serverColor(row.Server))
			}
		}
		for _, mark := range []float64{row.P50, row.P99} {
			s.box(b.at(max(mark, shortest))-0.4, floor-0.9*b.height, 0.8, 0.9*b.height, s.foreground)
		}
	})
}
