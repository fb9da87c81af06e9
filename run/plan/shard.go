package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// ParseShard reads I/N.
func ParseShard(text string) (*record.Shard, error) {
	var shard record.Shard
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &shard.Index, &shard.Of); err != nil {
		return nil, errShard
	}
	return &shard, validateShard(&shard)
}

var errShard = errors.New("--shard needs the form I/N, with I from 1 to N, such as 2/4")

func validateShard(shard *record.Shard) error {
	if shard != nil && (shard.Index < 1 || shard.Index > shard.Of) {
		return errShard
	}
	return nil
}

// inShard deals out groups of entries in turn. An entry's launchers, an incident server's variants
// and the entries of one group stay together, since times compare only within one run.
func inShard(entries []*Entry, shard *record.Shard) []*Entry {
	if shard == nil {
		return entries
	}
	turns := map[string]int{}
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		group := cmp.Or(e.Group, e.Incident, e.Name, e.Package, fmt.Sprint(e.Command, e.Args, e.URL, e.Saved))
		if e.Ready != nil {
			group = e.Ready.Name
		}
		if _, dealt := turns[group]; !dealt {
			turns[group] = len(turns)
		}
		return turns[group]%shard.Of != shard.Index-1
	})
}
