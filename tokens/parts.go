package tokens

import (
	"sort"
	"strings"
)

// Encoded is a tokenized text whose parts can be counted. Each token belongs to the part that contains its middle byte, so the parts
// add up exactly to the whole. It is valid until its counter is used again.
type Encoded struct{ ends []int32 }

// Encode tokenizes text so that its parts can be counted.
func (c *Counter) Encode(text string) Encoded { return Encoded{c.encode(text)} }

// Count returns the number of tokens in the whole text.
func (e Encoded) Count() int { return len(e.ends) }

// End returns the byte offset at which the first count tokens end. count must be at least 1.
func (e Encoded) End(count int) int { return int(e.ends[count-1]) }

// Between counts the tokens of the part between two byte offsets.
func (e Encoded) Between(start, end int) int { return e.before(end) - e.before(start) }

// before counts the tokens whose middle byte is before the offset.
func (e Encoded) before(offset int) int {
	return sort.Search(len(e.ends), func(i int) bool {
		start := int32(0)
		if i > 0 {
			start = e.ends[i-1]
		}
		return int(start+e.ends[i])/2 >= offset
	})
}

// CountParts tokenizes the concatenation of parts and returns the number of tokens in each part.
func (c *Counter) CountParts(parts []string) []int {
	whole := c.Encode(strings.Join(parts, ""))
	counts, offset := make([]int, len(parts)), 0
	for i, part := range parts {
		counts[i] = whole.Between(offset, offset+len(part))
		offset += len(part)
	}
	return counts
}
