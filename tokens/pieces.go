package tokens

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/mcpfine/mcpfine/tokens/internal/table"
)

// Nearly all pieces are short, and JSON repeats them, so they are cached in a table that fits in the CPU cache.
const (
	longestShortPiece = 14
	recentPieces      = 1 << 12
)

// shortPiece packs a piece's bytes, padded with 0xFF, into 112 bits. The lowest 16 bits of high mark the last byte of each token.
// 0xFF never occurs in UTF-8, so the padding also encodes the length.
type shortPiece struct{ low, high uint64 }

const marksBits = 16

// padding contains, for each length, a mask with 0xFF in the bytes beyond that length.
var padding = func() (masks [16]shortPiece) {
	for length := range masks {
		masks[length] = shortPiece{^uint64(0) << (8 * length), ^uint64(0) << (8 * max(0, length-8))}
	}
	return masks
}()

// encodeShort tokenizes the pieces that end at the set bits of pieceEnds, stopping at the first piece that is not short.
// It returns their total length, and a bit for the last byte of each of their tokens.
func (c *Counter) encodeShort(text string, pieceEnds uint64) (length int, tokenEnds uint64) {
	var window [windowSize + 16]byte // so that two words can be read from any piece
	copy(window[:], text)
	start := uint(0)
	for ; pieceEnds != 0; pieceEnds &= pieceEnds - 1 {
		end := uint(bits.TrailingZeros64(pieceEnds)) + 1
		if end-start > longestShortPiece {
			break
		}
		at, pad := start%windowSize, &padding[end-start]
		low := binary.LittleEndian.Uint64(window[at:at+8]) | pad.low
		high := (binary.LittleEndian.Uint64(window[at+8:at+16]) | pad.high) << marksBits
		entry := &c.recent[table.Mix(low, high)%recentPieces]
		marks := entry.high ^ high // on a cache hit, only mark bits are set, and at least one is
		if entry.low != low || marks-1 >= 1<<marksBits-1 {
			marks = uint64(c.merger.mergeShort(text[start:end]))
			*entry = shortPiece{low, high | marks}
		}
		tokenEnds |= marks << at
		start = end
	}
	return int(start), tokenEnds
}

// The cache is bounded, so that a stream of distinct text cannot exhaust memory.
const (
	maxCached      = 1 << 16
	maxCachedPiece = 256
)

// lengths returns the length of each token in a piece.
func (c *Counter) lengths(piece string) []uint8 {
	lengths, known := c.cache[piece]
	if !known {
		lengths = c.merger.merge(piece)
		if len(piece) <= maxCachedPiece && len(c.cache) < maxCached {
			c.cache[strings.Clone(piece)] = lengths
		}
	}
	return lengths
}
