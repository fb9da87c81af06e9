// Package tokens counts the tokens in text, such as MCP definitions and results. It does no I/O.
package tokens

import (
	"fmt"
	"math/bits"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// DefaultEncoding is the vocabulary of OpenAI's current models.
const DefaultEncoding = "o200k_base"

// Counter counts tokens in one encoding. It is not safe for concurrent use.
type Counter struct {
	name string
	encoding
	merger merger
	recent [recentPieces]shortPiece
	// cache contains the token lengths of pieces that are too long for recent.
	cache map[string][]uint8
	plain *tiktoken.Tiktoken
	ends  []int32
}

// New returns a counter for o200k_base or cl100k_base. It uses the same vocabulary and returns the same counts as tiktoken-go,
// but is faster.
func New(name string) (*Counter, error) {
	encoding, known := encodings[name]
	if !known {
		return nil, fmt.Errorf("unknown encoding %q; use o200k_base or cl100k_base", name)
	}
	return &Counter{name: name, encoding: encoding, merger: merger{vocabulary: encoding.vocabulary}, cache: map[string][]uint8{}}, nil
}

// NewPlain returns a counter that uses tiktoken-go itself, for verifying a count.
// It is slow, and takes quadratic time on a long unbroken run of characters.
func NewPlain(name string) (*Counter, error) {
	counter, err := New(name)
	if err != nil {
		return nil, err
	}
	useOwnTables()
	counter.plain, err = tiktoken.GetEncoding(name)
	return counter, err
}

// Encoding returns the name of the vocabulary.
func (c *Counter) Encoding() string { return c.name }

// Count returns the number of tokens in text. Special tokens such as <|endoftext|> are treated as ordinary text.
func (c *Counter) Count(text string) (count int) {
	if c.plain != nil {
		return len(c.encode(text))
	}
	c.scan(valid(text), func(_ int, tokenEnds uint64) { count += bits.OnesCount64(tokenEnds) })
	return count
}

// encode returns the offset at which each token ends. The next call reuses the slice.
func (c *Counter) encode(text string) []int32 {
	if c.plain != nil {
		return c.encodePlainly(valid(text))
	}
	ends := c.ends[:0]
	c.scan(valid(text), func(offset int, tokenEnds uint64) {
		for ; tokenEnds != 0; tokenEnds &= tokenEnds - 1 {
			ends = append(ends, int32(offset+bits.TrailingZeros64(tokenEnds)+1))
		}
	})
	c.ends = ends
	return ends
}

// valid replaces each byte that is not valid UTF-8 with U+FFFD.
func valid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

// scan calls found for the tokens in order. Each set bit in tokenEnds marks the last byte of a token, relative to offset.
func (c *Counter) scan(text string, found func(offset int, tokenEnds uint64)) {
	for offset := 0; offset < len(text); {
		rest := text[offset:]
		var length int
		var tokenEnds uint64
		if c.pieceEnds != nil {
			length, tokenEnds = c.encodeShort(rest, c.pieceEnds(rest))
		}
		if length == 0 {
			length = c.split(rest)
			if length > longestShortPiece {
				for _, tokenLength := range c.lengths(rest[:length]) {
					offset += int(tokenLength)
					found(offset-1, 1)
				}
				continue
			}
			_, tokenEnds = c.encodeShort(rest, 1<<(length-1))
		}
		found(offset, tokenEnds)
		offset += length
	}
}

func (c *Counter) encodePlainly(text string) (ends []int32) {
	end := 0
	for _, rank := range c.plain.EncodeOrdinary(text) {
		end += len(c.merger.vocabulary.Token(uint32(rank)))
		ends = append(ends, int32(end))
	}
	return ends
}
