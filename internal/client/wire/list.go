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

// Limits on one listing. The largest real catalogues have a few thousand tools.
const (
	maxPages      = 20_000
	maxListedSize = 8 // times the message size limit
)

// ErrEndless reports pages that loop, or that go on beyond the limits.
var ErrEndless = errors.New("the list does not end")

// ListKeys gives the array that each list method returns.
var ListKeys = map[string]string{
	"tools/list":               "tools",
	"resources/list":           "resources",
	"resources/templates/list": "resourceTemplates",
	"prompts/list":             "prompts",
}

// Listing is every page of a list.
type Listing struct {
	Items []jsontext.Value
	Pages []*Reply
	// FalseCursor is true if the list ended with an empty nextCursor that led to nothing new.
	FalseCursor bool
}

// At is when the last byte of the last page arrived.
func (l *Listing) At() time.Time { return l.Pages[len(l.Pages)-1].At }

// List follows a list to its end. An empty cursor is a real one by the spec, but many servers mean
// "no more" by it, so it is followed and its page is dropped if that is an error or a repeat.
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
		if params["cursor"] == "" && reply != nil && (err != nil || listing.holds(items)) {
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
			const loop = "%w: the pages form a loop, with cursor %q twice; the last must have no nextCursor"
			return nil, &StepError{method, fmt.Errorf(loop, ErrEndless, *cursor)}
		case len(listing.Pages) >= maxPages || size > maxListedSize*c.options.MaxMessage:
			const tooLong = "%w within the limit of %d pages and %d times --max-message; check nextCursor"
			return nil, &StepError{method, fmt.Errorf(tooLong, ErrEndless, maxPages, maxListedSize)}
		}
		followed[*cursor] = true
		params = map[string]any{"cursor": *cursor}
	}
}

func (c *Client) pageRequest(method string, params map[string]any) *Request {
	if a := c.ahead; a != nil && method == a.tools.Method {
		c.ahead = nil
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

// holds reports whether every item has been listed already.
func (l *Listing) holds(items []jsontext.Value) bool {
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

// SameSet reports whether two listings hold the same items in any order.
func (l *Listing) SameSet(other *Listing) bool {
	return slices.Equal(slices.Sorted(slices.Values(l.texts())), slices.Sorted(slices.Values(other.texts())))
}
