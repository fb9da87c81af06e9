package tokens

import "math/bits"

// In plain ASCII, whether an o200k_base piece starts at a byte depends only on the neighboring bytes. All starts in a 64-byte window
// can therefore be found at once, with one bit per byte and without the branches that make splitO200k slow.

const windowSize = 64

// Each kind of byte has an 8-bit lane. A byte that is in no lane is a symbol.
const (
	lowerLane = 8 * iota
	upperLane
	digitLane
	spaceLane
	fallbackLane // bytes that need splitO200k: other whitespace, a contraction's apostrophe, and non-ASCII bytes
)

var lanes = func() (table [256]uint64) {
	for b := range table {
		switch {
		case b == ' ':
			table[b] = 1 << spaceLane
		case b >= len(asciiClass) || b == '\'' || asciiClass[b]&space != 0:
			table[b] = 1 << fallbackLane
		case asciiClass[b] == lower:
			table[b] = 1 << lowerLane
		case asciiClass[b] == upper:
			table[b] = 1 << upperLane
		case asciiClass[b] == number:
			table[b] = 1 << digitLane
		}
	}
	return table
}()

// pieceEndsO200k returns a bit for the last byte of each piece that it can determine at the start of text. It may find none.
func pieceEndsO200k(text string) uint64 {
	var lowers, uppers, digits, spaces, fallback uint64
	read := 0
	for ; read < windowSize && read+8 <= len(text) && fallback == 0; read += 8 {
		b := text[read : read+8]
		kinds := lanes[b[0]] | lanes[b[1]]<<1 | lanes[b[2]]<<2 | lanes[b[3]]<<3 |
			lanes[b[4]]<<4 | lanes[b[5]]<<5 | lanes[b[6]]<<6 | lanes[b[7]]<<7
		at := uint(read) % windowSize
		lowers |= kinds >> lowerLane & 0xFF << at
		uppers |= kinds >> upperLane & 0xFF << at
		digits |= kinds >> digitLane & 0xFF << at
		spaces |= kinds >> spaceLane & 0xFF << at
		fallback |= kinds >> fallbackLane << at
	}
	letters := lowers | uppers
	symbols := ^(letters | digits | spaces)
	// Shifting left by one moves each byte's bit to the byte after it.
	inRun := (symbols | spaces) << 1
	starts := uppers & (lowers << 1) // camelCase
	starts |= letters & (digits << 1)
	starts |= letters & ((symbols & inRun) << 1) // only a single symbol joins the word after it
	starts |= digits &^ (digits << 1)
	starts |= symbols &^ inRun
	starts |= spaces &^ (spaces << 1 & (spaces >> 1)) // the last of several spaces joins what follows

	fourthDigits := digits & (digits << 1) & (digits << 2) & (digits << 3)
	known := min(read, bits.TrailingZeros64(fallback|fourthDigits))
	if known < 2 {
		return 0
	}
	// A start is certain only if the byte after it is also known.
	return starts & (1<<(known-1) - 1) >> 1
}
