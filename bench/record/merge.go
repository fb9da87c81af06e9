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
// since times from different runs are not paired. The result has no Verdict, which is for the gate to give anew.
func Merge(runs ...*Run) (*Run, error) {
	if len(runs) == 1 {
		return runs[0], nil
	}
	merged := *runs[0]
	merged.Targets, merged.Runtimes, merged.Parts = []*Target{}, nil, nil
	merged.Shard, merged.Machine, merged.Command = nil, nil, ""
	merged.Gate, merged.Verdict, merged.Precision, merged.History = nil, nil, nil, nil
	for _, run := range runs {
		if err := merged.add(run); err != nil {
			return nil, err
		}
	}
	*runs[0] = merged
	return runs[0], nil
}

func (r *Run) add(run *Run) error {
	r.Encoding = cmp.Or(r.Encoding, run.Encoding)
	if run.Encoding != "" && run.Encoding != r.Encoding {
		return fmt.Errorf("the runs count tokens in %s and in %s; measure them with the same --encoding", r.Encoding, run.Encoding)
	}
	isSameShard := func(p Part) bool { return p.Shard != nil && *p.Shard == *run.Shard && p.Date.Equal(run.Date) }
	if run.Shard != nil && slices.ContainsFunc(r.Parts, isSameShard) {
		return fmt.Errorf("shard %d of %d is given twice; name each file once", run.Shard.Index, run.Shard.Of)
	}
	run.keepApartFrom(r)
	r.Parts = append(r.Parts, run.Parts...)
	if len(run.Parts) == 0 {
		r.Parts = append(r.Parts, Part{Date: run.Date, Command: run.Command, Machine: run.Machine, Shard: run.Shard})
	}
	r.Targets = append(r.Targets, run.Targets...)
	r.Runtimes = append(r.Runtimes, run.Runtimes...)
	r.Interrupted = r.Interrupted || run.Interrupted
	r.Registry = cmp.Or(r.Registry, run.Registry)
	r.Gate = mergeGates(r.Gate, run.Gate)
	if run.Config != r.Config {
		r.Config = ""
	}
	if run.View != r.View {
		r.View = ViewTables
	}
	return nil
}

// keepApartFrom numbers the run's parts after those of earlier runs, and changes the names and ids that they have taken.
func (r *Run) keepApartFrom(earlier *Run) {
	r.Identify()
	names, ids := map[string]bool{}, IDs{}
	for _, t := range earlier.Targets {
		names[t.Name] = true
		ids[t.ID] = true
	}
	suffix := fmt.Sprintf(" (run %d)", len(earlier.Parts)+1)
	byFormerID := map[string]*Target{}
	for _, t := range r.Targets {
		byFormerID[t.ID] = t
		t.ID = ids.claim(t.ID)
		t.Part = len(earlier.Parts) + max(1, t.Part)
		if names[t.Name] {
			t.Name += suffix
			if t.Server != "" {
				t.Server += suffix
			}
		}
		if t.Runtime != "" {
			t.Runtime += suffix
		}
	}
	for _, t := range r.Targets {
		for _, versus := range []*Versus{t.Versus, t.VersusDirect} {
			if versus != nil && byFormerID[versus.Reference] != nil {
				versus.Reference = byFormerID[versus.Reference].ID
			}
		}
	}
	for _, runtime := range r.Runtimes {
		runtime.Name += suffix
	}
	if r.Gate != nil {
		r.Gate.follow(byFormerID, suffix)
	}
}

// follow points the gate at its targets again, after their ids and names have changed.
func (g *Gate) follow(byFormerID map[string]*Target, suffix string) {
	for i := range g.Comparisons {
		c := &g.Comparisons[i]
		if t := cmp.Or(byFormerID[c.HeadID], byFormerID[c.BaseID]); t != nil && t.Name != cmp.Or(c.Head, c.Base) {
			c.Name += suffix
		}
	}
	for _, to := range g.references() {
		if t := byFormerID[*to.id]; t != nil {
			*to.id, *to.name = t.ID, t.Name
		}
	}
}

func mergeGates(a, b *Gate) *Gate {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &Gate{
		Verdict: Worse(a.Verdict, b.Verdict), Comparisons: slices.Concat(a.Comparisons, b.Comparisons),
		Budgets: slices.Concat(a.Budgets, b.Budgets),
	}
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
