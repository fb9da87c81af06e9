package plan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mcpfine/mcpfine/bench/record"
)

// ParseShard parses a shard given as I/N.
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

// inShard returns the entries of one shard. Groups of entries are assigned to the shards in turn. An entry's launchers, a built-in
// server's variants and the entries of one group stay together, because times can only be compared within one run.
func inShard(entries []*Entry, shard *record.Shard) []*Entry {
	if shard == nil {
		return entries
	}
	groups := map[string]int{}
	var chosen []*Entry
	for _, e := range entries {
		group := cmp.Or(e.Group, e.Incident, e.Name, e.Package, fmt.Sprint(e.Command, e.Args, e.URL, e.Saved))
		if e.Ready != nil {
			group = e.Ready.Name
		}
		if _, seen := groups[group]; !seen {
			groups[group] = len(groups)
		}
		if groups[group]%shard.Of == shard.Index-1 {
			chosen = append(chosen, e)
		}
	}
	return chosen
}
