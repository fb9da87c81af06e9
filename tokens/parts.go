package tokens

import (
	"sort"
	"strings"
)

// Encoded is a text that was encoded once. Each token belongs to the part that holds its middle byte, so that parts sum
// exactly to the whole. It is valid until its counter is used again.
type Encoded struct{ ends []int32 }

// Encode is for a text whose parts are to be counted.
func (c *Counter) Encode(text string) Encoded { return Encoded{c.encode(text)} }

// Count is the number of tokens in the whole text.
func (e Encoded) Count() int { return len(e.ends) }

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

// CountParts counts texts as the one text that they make in a row.
func (c *Counter) CountParts(parts []string) []int {
	whole := c.Encode(strings.Join(parts, ""))
	counts, offset := make([]int, len(parts)), 0
	for i, part := range parts {
		counts[i] = whole.Between(offset, offset+len(part))
		offset += len(part)
	}
	return counts
}
