package chart

import (
	"cmp"
	"image/color"
	"slices"
)

// Treemap shows a tool list with one tile per tool, subdivided by JSON key. Area is proportional to tokens.
type Treemap struct {
	Title string
	Keys  []string
	// Tiles are sorted largest first. Each tile has a value for every key.
	Tiles []StackRow
}

// Subject returns the chart's title.
func (t *Treemap) Subject() string { return t.Title }

type area struct{ x, y, width, height float64 }

// cut splits an area along its longer side. The first part gets the given share.
func (a area) cut(share float64) (first, rest area) {
	if a.width >= a.height {
		return area{a.x, a.y, a.width * share, a.height}, area{a.x + a.width*share, a.y, a.width * (1 - share), a.height}
	}
	return area{a.x, a.y, a.width, a.height * share}, area{a.x, a.y + a.height*share, a.width, a.height * (1 - share)}
}

// tile divides an area in proportion to positive sizes. It splits them into halves recursively, which keeps tiles nearly square.
func tile(whole area, sizes []float64) []area {
	if len(sizes) < 2 {
		return []area{whole}[:len(sizes)]
	}
	total := StackRow{Values: sizes}.Sum()
	split, before := 1, sizes[0]
	for split < len(sizes)-1 && before+sizes[split]/2 < total/2 {
		split, before = split+1, before+sizes[split]
	}
	first, rest := whole.cut(before / total)
	return append(tile(first, sizes[:split]), tile(rest, sizes[split:])...)
}

func (t *Treemap) draw(s *surface) {
	const gap = 2
	paints := s.colors(t.Keys)
	s.legend(t.Keys, paints)
	var sizes []float64
	for _, each := range t.Tiles {
		sizes = append(sizes, max(each.Sum(), 1e-9))
	}
	whole := area{s.left, s.y, s.right - s.left + gap, max(0.6*s.width, min(300, s.width))}
	for i, a := range tile(whole, sizes) {
		a.width, a.height = a.width-gap, a.height-gap
		t.drawTile(s, t.Tiles[i], a, paints)
	}
	s.y += whole.height + s.small/2
	s.paragraph("Each tile is one tool. Its area is proportional to the tool's token count.", s.small, s.muted)
}

// drawTile stacks the keys from the top, largest first, so that the tool's name is drawn on a single color.
func (t *Treemap) drawTile(s *surface, each StackRow, a area, paints []color.NRGBA) {
	order := make([]int, len(each.Values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(each.Values[y], each.Values[x]) })
	y, line := a.y, 1.3*s.small
	for rank, key := range order {
		height, foreground := a.height*each.Values[key]/each.Sum(), textColorOn(paints[key])
		s.box(a.x, y, a.width, height, paints[key])
		var texts []string
		switch {
		case a.width <= 4*s.small: // no room for the name, and one key's count would be mistaken for the tool's total
		case rank == 0:
			texts = []string{s.shorten(s.name(each.Label), s.small, a.width-4), s.firstThatFits(s.small, a.width-4, each.Total+" total")}
		default:
			texts = []string{s.firstThatFits(s.small, a.width-4, formatValue(each.Values[key]))}
		}
		for n, text := range texts[:min(len(texts), max(0, int(height/line)))] {
			s.write(text, a.x+2, y+(float64(n)+0.5)*line, alignLeft, s.small, foreground)
		}
		y += height
	}
}
