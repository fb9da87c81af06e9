package tokens

import (
	"math/bits"
	"slices"

	"github.com/mcpfine/mcpfine/tokens/internal/table"
)

// merger applies byte-pair encoding: it joins the adjacent pair with the lowest rank, leftmost first, until no pair forms a token.
// A heap keeps this at O(n log n) for pieces of any length.
type merger struct {
	vocabulary *table.Table
	parts      []part   // indexed by the byte at which a part starts
	heap       []uint64 // rank in the high 32 bits and start in the low 32, so the minimum is the next pair to join
}

type part struct {
	previous, next int32
	rank           uint32 // of this part joined with the next
}

// merge returns the length of each token of the piece. No token is longer than 128 bytes.
func (m *merger) merge(piece string) []uint8 {
	if m.vocabulary.Rank(piece) != table.NoRank {
		return []uint8{uint8(len(piece))}
	}
	size := int32(len(piece))
	m.parts, m.heap = m.parts[:0], m.heap[:0]
	for i := range size {
		m.parts = append(m.parts, part{previous: i - 1, next: i + 1})
	}
	for i := range size {
		m.enqueue(piece, i)
	}
	for len(m.heap) > 0 {
		least := m.pop()
		start := int32(uint32(least))
		left := &m.parts[start]
		if left.rank != uint32(least>>32) {
			continue // an earlier join changed this pair
		}
		right := &m.parts[left.next]
		left.next = right.next
		right.rank = table.NoRank
		if left.next < size {
			m.parts[left.next].previous = start
		}
		m.enqueue(piece, start)
		if left.previous >= 0 {
			m.enqueue(piece, left.previous)
		}
	}
	var lengths []uint8
	for i := int32(0); i < size; i = m.parts[i].next {
		lengths = append(lengths, uint8(m.parts[i].next-i))
	}
	return lengths
}

// mergeShort is merge for a short piece, where a linear scan is faster than a heap. It sets a bit for each token's last byte.
func (m *merger) mergeShort(piece string) uint16 {
	size := len(piece)
	if size == 1 || m.vocabulary.Rank(piece) != table.NoRank {
		return 1 << (size - 1)
	}
	lasts := uint16(1<<size - 1)
	endOf := func(start int) int { return start + bits.TrailingZeros16(lasts>>start) + 1 }
	var ranks [longestShortPiece]uint32 // of the part that starts at each byte, joined with the next
	rank := func(start int) {
		ranks[start] = table.NoRank
		if next := endOf(start); next < size {
			ranks[start] = m.vocabulary.Rank(piece[start:endOf(next)])
		}
	}
	for start := range size {
		rank(start)
	}
	for {
		least := slices.Min(ranks[:size])
		if least == table.NoRank {
			return lasts
		}
		start := slices.Index(ranks[:size], least)
		next := endOf(start)
		lasts &^= 1 << (next - 1)
		ranks[next] = table.NoRank
		rank(start)
		if start > 0 {
			rank(bits.Len16(lasts & (1<<(start-1) - 1)))
		}
	}
}

// enqueue ranks the part at start joined with the next part, and queues the pair if it forms a token.
func (m *merger) enqueue(piece string, start int32) {
	left := &m.parts[start]
	left.rank = table.NoRank
	if int(left.next) < len(piece) {
		left.rank = m.vocabulary.Rank(piece[start:m.parts[left.next].next])
	}
	if left.rank != table.NoRank {
		m.push(uint64(left.rank)<<32 | uint64(start))
	}
}

// push and pop replace container/heap, which would allocate for every element.
func (m *merger) push(value uint64) {
	m.heap = append(m.heap, value)
	i := len(m.heap) - 1
	for ; i > 0 && m.heap[(i-1)/2] > value; i = (i - 1) / 2 {
		m.heap[i] = m.heap[(i-1)/2]
	}
	m.heap[i] = value
}

func (m *merger) pop() uint64 {
	least := m.heap[0]
	size := len(m.heap) - 1
	moved := m.heap[size]
	i := 0
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && m.heap[child+1] < m.heap[child] {
			child++
		}
		if moved <= m.heap[child] {
			break
		}
		m.heap[i] = m.heap[child]
		i = child
	}
	m.heap[i] = moved
	m.heap = m.heap[:size]
	return least
}
