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

// Growth is how much a heap grew in each of two consecutive spans of the same workload.
type Growth struct {
	// Grew is the net growth of all live objects, except compiled code.
	Grew      [2]int64
	Retainers []Retainer
}

// summary is the result of one heap snapshot of one process. Only the last of the three snapshots has Objects.
type summary struct {
	Bytes   int64    `json:"bytes"`
	Objects []object `json:"objects"`
}

// Compare calls span three times and takes a heap snapshot after each call. The first span only warms up the server. The processes
// that pids returns after it are the ones that are compared.
func (g *Inspector) Compare(ctx context.Context, span func() error, pids func() []int) (result Growth, err error) {
	const timeout = 2 * time.Minute // Node takes about a minute to write a 1 GB snapshot
	var totals [3]int64
	lastIDs, grown := map[member][]uint32{}, map[member][]object{}
	for round := range totals {
		if err := span(); err != nil {
			return result, err
		}
		if round == 0 {
			g.Attach(pids())
			if err := g.ask(ctx, "ping", g.timeout, workerTimeout, ignore); err != nil { // this drops blocked workers
				return result, err
			}
		}
		err := g.ask(ctx, "snapshot", timeout, timeout, func(m member, answer io.Reader) (err error) {
			var c summary
			if m.runtime == python {
				err = json.UnmarshalRead(answer, &c, jsontree.Lenient...)
			} else {
				c, lastIDs[m], err = readSnapshot(answer, lastIDs[m])
			}
			totals[round] += c.Bytes
			grown[m] = c.Objects
			return err
		})
		if err != nil {
			return result, err
		}
	}
	result.Grew = [2]int64{totals[1] - totals[0], totals[2] - totals[1]}
	err = g.ask(ctx, "source", timeout, timeout, func(m member, source io.Reader) error {
		hideData(grown[m], source)
		result.Retainers = append(result.Retainers, retainersOf(grown[m])...)
		return nil
	})
	return result, err
}

func ignore(member, io.Reader) error { return nil }

// readSnapshot summarizes a V8 heap snapshot. lastIDs contains the highest object ID of each earlier snapshot, and is returned with
// this snapshot's appended. V8 numbers objects in the order in which it first sees them, so these IDs show which objects are new.
func readSnapshot(file io.Reader, lastIDs []uint32) (summary, []uint32, error) {
	s, err := parseSnapshot(file)
	if err != nil {
		return summary{}, nil, fmt.Errorf("cannot read the heap snapshot: %w", err)
	}
	tree := s.retainerTree()
	c := summary{Bytes: s.dataBytes(tree)}
	if len(lastIDs) == 2 {
		c.Objects = s.newSince(tree, lastIDs[0], lastIDs[1])
	}
	return c, append(lastIDs, s.lastID()), nil
}

// Site runs work and returns the line of Python code that allocates most of the retained memory. It considers only lines whose total
// is plausible for a leak of the given size, and returns "" for other runtimes.
func (g *Inspector) Site(ctx context.Context, work func() error, bytes float64) (string, error) {
	if g.Runtime() != python {
		return "", nil
	}
	live := map[string]int64{}
	err := g.ask(ctx, "trace", g.timeout, g.timeout, ignore)
	if err == nil {
		err = work()
	}
	if err == nil {
		err = g.ask(ctx, "sites", g.timeout, g.timeout, func(_ member, answer io.Reader) error {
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
