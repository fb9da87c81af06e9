package record

import (
	"cmp"
	"fmt"
	"slices"
)

// Shard is one part, counted from 1, of a suite that was split.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

// Merge joins runs, such as the shards of one suite, into the first. Each target remembers its part,
// since times from different runs are not paired.
func Merge(runs ...*Run) (*Run, error) {
	merged := runs[0]
	if len(runs) == 1 {
		return merged, nil
	}
	parts, names := slices.Clone(merged.Parts), map[string]bool{}
	var targets []*Target
	var runtimes []*Runtime
	for i, run := range runs {
		if run.Encoding != "" && cmp.Or(merged.Encoding, run.Encoding) != run.Encoding {
			return nil, fmt.Errorf("the runs count tokens in %s and in %s; measure them with the same --encoding", merged.Encoding, run.Encoding)
		}
		if run.Shard != nil && slices.ContainsFunc(parts, func(p Part) bool { return p.Shard != nil && *p.Shard == *run.Shard && p.Date.Equal(run.Date) }) {
			return nil, fmt.Errorf("shard %d of %d is given twice; name each file once", run.Shard.Index, run.Shard.Of)
		}
		if i > 0 {
			parts = append(parts, run.Parts...)
		}
		if len(run.Parts) == 0 {
			parts = append(parts, Part{Date: run.Date, Command: run.Command, Machine: run.Machine, Shard: run.Shard})
		}
		run.markPart(len(parts)-max(1, len(run.Parts)), names)
		targets, runtimes = append(targets, run.Targets...), append(runtimes, run.Runtimes...)
		merged.Encoding, merged.Interrupted = cmp.Or(merged.Encoding, run.Encoding), merged.Interrupted || run.Interrupted
		merged.Registry = cmp.Or(merged.Registry, run.Registry)
		if run.Config != merged.Config {
			merged.Config = ""
		}
		if i > 0 {
			merged.Gate = mergeGates(merged.Gate, run.Gate)
		}
	}
	merged.Targets, merged.Runtimes, merged.Parts = append([]*Target{}, targets...), runtimes, parts
	merged.Shard, merged.Machine, merged.Command = nil, nil, ""
	return merged, nil
}

// markPart keeps a run's names apart from those that are taken.
func (r *Run) markPart(partsBefore int, taken map[string]bool) {
	suffix := fmt.Sprintf(" (run %d)", partsBefore+1)
	for _, t := range r.Targets {
		if t.Part = partsBefore + max(1, t.Part); taken[t.Name] {
			if t.Name += suffix; t.Server != "" {
				t.Server += suffix
			}
		}
		if taken[t.Name] = true; t.Runtime != "" {
			t.Runtime += suffix
		}
	}
	for _, runtime := range r.Runtimes {
		runtime.Name += suffix
	}
}

func mergeGates(a, b *Gate) *Gate {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &Gate{Verdict: Worse(a.Verdict, b.Verdict), Comparisons: slices.Concat(a.Comparisons, b.Comparisons), Budgets: slices.Concat(a.Budgets, b.Budgets)}
}

// Worse orders Pass, Fail and NotMeasured.
func Worse(a, b string) string {
	if order := []string{Pass, Fail, NotMeasured}; slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// MissingShards lists the shards that the run lacks, if it was split.
func (r *Run) MissingShards() (missing []Shard) {
	const most = 1000
	present, of := map[int]bool{}, 0
	for _, part := range append([]Part{{Shard: r.Shard}}, r.Parts...) {
		if part.Shard != nil {
			present[part.Shard.Index], of = true, max(of, part.Shard.Of)
		}
	}
	for index := 1; index <= min(of, most); index++ {
		if !present[index] {
			missing = append(missing, Shard{index, of})
		}
	}
	return missing
}
