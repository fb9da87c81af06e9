package record

import (
	"cmp"
	"fmt"
	"slices"
)

// Shard is one part of a suite that was split with --shard. Index starts at 1.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

// Merge merges runs, such as the shards of one suite, into the first run. Each target records which part it came from,
// because times from different runs cannot be paired. The result has no Verdict; the gate must decide it again.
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
		return fmt.Errorf("the runs use different token encodings, %s and %s; measure them with the same --encoding", r.Encoding,
			run.Encoding)
	}
	isSameShard := func(p Part) bool { return p.Shard != nil && *p.Shard == *run.Shard && p.Date.Equal(run.Date) }
	if run.Shard != nil && slices.ContainsFunc(r.Parts, isSameShard) {
		return fmt.Errorf("shard %d of %d was given twice; give each file once", run.Shard.Index, run.Shard.Of)
	}
	run.keepApartFrom(r)
	r.Parts = append(r.Parts, run.Parts...)
	if len(run.Parts) == 0 {
		r.Parts = append(r.Parts, Part{Date: run.Date, Command: run.Command, Machine: run.Machine, Shard: run.Shard})
	}
	r.Targets = append(r.Targets, run.Targets...)
	r.Runtimes = append(r.Runtimes, run.Runtimes...)
	r.Interrupted = r.Interrupted || run.Interrupted
	if r.Registry == nil {
		r.Registry = run.Registry
	}
	r.Gate = mergeGates(r.Gate, run.Gate)
	if run.Config != r.Config {
		r.Config = ""
	}
	if run.View != r.View {
		r.View = ViewTables
	}
	return nil
}

// keepApartFrom numbers the run's parts after those of the earlier runs, and renames any targets whose names or ids are taken.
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

// follow updates the gate's references after its targets' ids and names have changed.
func (g *Gate) follow(byFormerID map[string]*Target, suffix string) {
	for i := range g.Comparisons {
		c := &g.Comparisons[i]
		t := byFormerID[c.HeadID]
		if t == nil {
			t = byFormerID[c.BaseID]
		}
		if t != nil && t.Name != cmp.Or(c.Head, c.Base) {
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
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	return &Gate{
		Verdict: Worse(a.Verdict, b.Verdict), Comparisons: slices.Concat(a.Comparisons, b.Comparisons),
		Budgets: slices.Concat(a.Budgets, b.Budgets),
	}
}

// Worse returns the worse of two verdicts. NotMeasured is worse than Fail, and Fail is worse than Pass.
func Worse(a, b string) string {
	if order := []string{Pass, Fail, NotMeasured}; slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// MissingShards returns the shards that are missing from a run that was split.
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
