package heap

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/stat"
)

// Growth is what a heap gained in two spans of the same work, one after the other.
type Growth struct {
	// Grew is the net growth of all that is live, but for compiled code.
	Grew    [2]int64
	Holders []Holder
}

// dump is one look at one process. Only the last of the three has objects.
type dump struct {
	Bytes   int64    `json:"bytes"`
	Objects []object `json:"objects"`
}

// Compare looks at the heap after each of three spans of work. The first span only warms the server up.
func (g *Gauge) Compare(ctx context.Context, span func() error) (result Growth, err error) {
	const patience = 2 * time.Minute // Node writes a snapshot of a gigabyte in about one
	var totals [3]int64
	lastIDs, grown := map[int][]uint32{}, map[int][]object{}
	for look := range totals {
		if err := span(); err != nil {
			return result, err
		}
		err := g.ask(ctx, "dump", patience, func(pid int, answer io.Reader) (err error) {
			var c dump
			if g.runtimes[pid] == python {
				err = json.UnmarshalRead(answer, &c, jsontree.Lenient...)
			} else {
				c, lastIDs[pid], err = readSnapshot(answer, lastIDs[pid])
			}
			totals[look] += c.Bytes
			grown[pid] = c.Objects
			return err
		})
		if err != nil {
			return result, err
		}
	}
	result.Grew = [2]int64{totals[1] - totals[0], totals[2] - totals[1]}
	err = g.ask(ctx, "source", patience, func(pid int, source io.Reader) error {
		hideData(grown[pid], source)
		result.Holders = append(result.Holders, holdersOf(grown[pid])...)
		return nil
	})
	return result, err
}

// readSnapshot takes the highest ids of the earlier snapshots, and adds its own. V8 numbers objects in the order that it first sees them.
func readSnapshot(file io.Reader, lastIDs []uint32) (dump, []uint32, error) {
	s, err := parseSnapshot(file)
	if err != nil {
		return dump{}, nil, fmt.Errorf("its heap snapshot cannot be read: %w", err)
	}
	held := s.retainers()
	c := dump{Bytes: s.dataBytes(held)}
	if len(lastIDs) == 2 {
		c.Objects = s.newSince(held, lastIDs[0], lastIDs[1])
	}
	return c, append(lastIDs, s.lastID()), nil
}

// Site names the line of Python that allocates most of what some work keeps, if that is about so many bytes.
func (g *Gauge) Site(ctx context.Context, work func() error, bytes float64) (string, error) {
	if g.Runtime() != python {
		return "", nil
	}
	live := map[string]int64{}
	err := g.ask(ctx, "trace", g.patience, func(int, io.Reader) error { return nil })
	if err == nil {
		err = work()
	}
	if err == nil {
		err = g.ask(ctx, "sites", g.patience, func(_ int, answer io.Reader) error {
			return json.UnmarshalRead(answer, &live, jsontree.Lenient...)
		})
	}
	for _, site := range stat.LargestFirst(live) {
		if share := float64(live[site]) / bytes; share < 2 && share > 0.02 {
			return site, err
		}
	}
	return "", err
}
