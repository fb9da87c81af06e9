package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on one list. The largest real tool lists have a few thousand tools.
const (
	maxPages      = 20_000
	maxListedSize = 8 // times the message size limit
)

// ErrEndless reports pagination that loops or exceeds the limits.
var ErrEndless = errors.New("the list does not end")

// ListKeys maps each list method to the key of the array in its result.
var ListKeys = map[string]string{
	"tools/list":               "tools",
	"resources/list":           "resources",
	"resources/templates/list": "resourceTemplates",
	"prompts/list":             "prompts",
	"skills/list":              "skills",
}

// Listing contains all pages of a list.
type Listing struct {
	Items []jsontext.Value
	Pages []*Reply
	// FalseCursor is true if the list ended with an empty nextCursor that led to nothing new.
	FalseCursor bool
}

// At returns the time when the last byte of the last page arrived.
func (l *Listing) At() time.Time { return l.Pages[len(l.Pages)-1].At }

// List fetches all pages of a list. The spec treats an empty cursor as valid, but many servers use it to mean "no more pages".
// So List follows an empty cursor, and drops the resulting page if it is an error or only repeats earlier items.
func (c *Client) List(ctx context.Context, method string) (*Listing, error) {
	listing := &Listing{}
	followed := map[string]bool{}
	size := 0
	if method == "tools/list" {
		defer c.tools.Store(listing)
	}
	var params map[string]any
	for {
		reply, err := c.call(ctx, c.pageRequest(method, params))
		var items []jsontext.Value
		var cursor *string
		if err == nil {
			items, cursor, err = readPage(reply.Result, ListKeys[method])
			if err != nil {
				err = &StepError{method, err}
			}
		}
		if params["cursor"] == "" && reply != nil && (err != nil || listing.containsAll(items)) {
			listing.FalseCursor = true
			return listing, nil
		}
		if err != nil {
			return nil, err
		}
		listing.Items = append(listing.Items, items...)
		listing.Pages = append(listing.Pages, reply)
		size += len(reply.Raw)
		switch {
		case cursor == nil || *cursor == "" && followed[""]:
			return listing, nil
		case followed[*cursor]:
			const loop = "%w: the server returned the cursor %q twice, so the pages form a loop; omit nextCursor on the last page"
			return nil, &StepError{method, fmt.Errorf(loop, ErrEndless, *cursor)}
		case len(listing.Pages) >= maxPages || size > maxListedSize*c.options.MaxMessage:
			const tooLong = "%w within the limit of %d pages and %d times --max-message; omit nextCursor on the last page"
			return nil, &StepError{method, fmt.Errorf(tooLong, ErrEndless, maxPages, maxListedSize)}
		}
		followed[*cursor] = true
		params = map[string]any{"cursor": *cursor}
	}
}

func (c *Client) pageRequest(method string, params map[string]any) *Request {
	if a := c.timedHandshake; a != nil && method == a.tools.Method {
		c.timedHandshake = nil
		return a.tools
	}
	return c.NewRequest(method, params)
}

func readPage(result jsontext.Value, key string) (items []jsontext.Value, cursor *string, err error) {
	var page map[string]jsontext.Value
	if Unmarshal(result, &page) != nil || Unmarshal(page[key], &items) != nil {
		return nil, nil, fmt.Errorf("the result has no %q array", key)
	}
	if next := page["nextCursor"]; next != nil && Unmarshal(next, &cursor) != nil {
		return nil, nil, errors.New("nextCursor is not a string")
	}
	return items, cursor, nil
}

// containsAll reports whether every item is already in the listing.
func (l *Listing) containsAll(items []jsontext.Value) bool {
	listed := map[string]bool{}
	for _, item := range l.Items {
		listed[string(item)] = true
	}
	return !slices.ContainsFunc(items, func(item jsontext.Value) bool { return !listed[string(item)] })
}

func (l *Listing) texts() []string {
	texts := make([]string, len(l.Items))
	for i, item := range l.Items {
		texts[i] = string(item)
	}
	return texts
}

// SameOrder reports whether two listings are the same, byte for byte.
func (l *Listing) SameOrder(other *Listing) bool {
	return slices.EqualFunc(l.Items, other.Items, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) })
}

// SameSet reports whether two listings contain the same items in any order.
func (l *Listing) SameSet(other *Listing) bool {
	return slices.Equal(slices.Sorted(slices.Values(l.texts())), slices.Sorted(slices.Values(other.texts())))
}
