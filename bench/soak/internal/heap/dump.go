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

// Compare takes a heap snapshot after each of three spans of work. The first span only warms the server up, and the processes that
// pids lists after it are the ones that are compared.
func (g *Gauge) Compare(ctx context.Context, span func() error, pids func() []int) (result Growth, err error) {
	const patience = 2 * time.Minute // Node writes a snapshot of a gigabyte in about one
	var totals [3]int64
	lastIDs, grown := map[member][]uint32{}, map[member][]object{}
	for look := range totals {
		if err := span(); err != nil {
			return result, err
		}
		if look == 0 {
			g.Attach(pids())
			if err := g.ask(ctx, "ping", g.patience, workerPatience, ignore); err != nil { // which drops the blocked workers
				return result, err
			}
		}
		err := g.ask(ctx, "dump", patience, patience, func(m member, answer io.Reader) (err error) {
			var c dump
			if m.runtime == python {
				err = json.UnmarshalRead(answer, &c, jsontree.Lenient...)
			} else {
				c, lastIDs[m], err = readSnapshot(answer, lastIDs[m])
			}
			totals[look] += c.Bytes
			grown[m] = c.Objects
			return err
		})
		if err != nil {
			return result, err
		}
	}
	result.Grew = [2]int64{totals[1] - totals[0], totals[2] - totals[1]}
	err = g.ask(ctx, "source", patience, patience, func(m member, source io.Reader) error {
		hideData(grown[m], source)
		result.Holders = append(result.Holders, holdersOf(grown[m])...)
		return nil
	})
	return result, err
}

func ignore(member, io.Reader) error { return nil }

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
	err := g.ask(ctx, "trace", g.patience, g.patience, ignore)
	if err == nil {
		err = work()
	}
	if err == nil {
		err = g.ask(ctx, "sites", g.patience, g.patience, func(_ member, answer io.Reader) error {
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
