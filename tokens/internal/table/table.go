// Package table stores a vocabulary as a hash table that is read in place from the executable.
// Building a table of 200,000 tokens on every run would take longer than most servers take to start.
package table

import (
	"encoding/binary"
	"math/bits"
)

// A table file has four parts. Each number is 32 bits, little-endian.
//
//	header   the number of tokens, and the number of slots, which is a power of two
//	slots    a token's hash in the bits above rankBits and its rank+1 below, or 0 if empty; collisions use linear probing
//	offsets  where each token starts in the text, and where the last one ends
//	text     all tokens, in rank order
const (
	headerSize = 8
	rankBits   = 18
	rankMask   = 1<<rankBits - 1
	// NoRank is greater than every rank.
	NoRank = rankMask
)

// Table maps a token's bytes to its rank.
type Table struct {
	slots, offsets, text string
	lastSlot             uint32
}

func numberAt(part string, i uint32) uint32 {
	b := part[4*i : 4*i+4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

// Open returns the table in a file created by Build, without copying it.
func Open(file string) *Table {
	tokens, slots := numberAt(file, 0), numberAt(file, 1)
	offsetsAt := headerSize + 4*slots
	textAt := offsetsAt + 4*(tokens+1)
	return &Table{slots: file[headerSize:offsetsAt], offsets: file[offsetsAt:textAt], text: file[textAt:], lastSlot: slots - 1}
}

// Len returns the number of tokens.
func (t *Table) Len() int { return len(t.offsets)/4 - 1 }

// Token returns the token with the given rank.
func (t *Table) Token(rank uint32) string {
	return t.text[numberAt(t.offsets, rank):numberAt(t.offsets, rank+1)]
}

// word returns the first eight bytes of b as a little-endian number.
func word(b string) uint64 {
	_ = b[7]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// Mix hashes two numbers into one.
func Mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9E3779B97F4A7C15, b^0xD6E8FEB86659FD93)
	return high ^ low
}

// hash must return the same value on every machine, because the table is generated ahead of time.
func hash(token string) (slot, tag uint32) {
	sum := uint64(len(token))
	for ; len(token) >= 8; token = token[8:] {
		sum = Mix(sum, word(token))
	}
	var rest uint64
	for i := range len(token) {
		rest = rest<<8 | uint64(token[i])
	}
	sum = Mix(sum, rest)
	return uint32(sum), uint32(sum>>32) &^ rankMask
}

// Rank returns the rank of a token, or NoRank if it is not in the vocabulary.
func (t *Table) Rank(token string) uint32 {
	for slot, tag := hash(token); ; slot++ {
		entry := numberAt(t.slots, slot&t.lastSlot)
		if entry == 0 {
			return NoRank
		}
		if rank := entry&rankMask - 1; entry&^rankMask == tag && t.Token(rank) == token {
			return rank
		}
	}
}

// Build returns the table file for tokens, which must be in rank order.
func Build(tokens []string) []byte {
	slots := make([]uint32, 1<<bits.Len(uint(2*len(tokens))))
	lastSlot := uint32(len(slots) - 1)
	offsets := []uint32{0}
	var text []byte
	for rank, token := range tokens {
		slot, tag := hash(token)
		for slots[slot&lastSlot] != 0 {
			slot++
		}
		slots[slot&lastSlot] = tag | uint32(rank+1)
		text = append(text, token...)
		offsets = append(offsets, uint32(len(text)))
	}
	var file []byte
	for _, numbers := range [][]uint32{{uint32(len(tokens)), uint32(len(slots))}, slots, offsets} {
		for _, number := range numbers {
			file = binary.LittleEndian.AppendUint32(file, number)
		}
	}
	return append(file, text...)
}
