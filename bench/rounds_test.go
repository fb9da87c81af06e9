package bench

import (
	"context"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type counted struct {
	id               int
	order            *[]int
	kept, summarized int
}

func (c *counted) Sample(_ context.Context, keep bool) {
	*c.order = append(*c.order, c.id)
	if keep {
		c.kept++
	}
}

func (c *counted) Summarize() { c.summarized = c.kept }

func TestEachRoundRunsEverySamplerOnceUntilThereAreEnough(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		enough, size := rapid.IntRange(1, 12).Draw(r, "enough"), rapid.IntRange(1, 5).Draw(r, "samplers")
		rounds := Rounds{
			StoppingRule: StoppingRule{Most: rapid.IntRange(1, 10).Draw(r, "runs"), Looks: []int{enough},
				Enough: func() bool { return true }},
			Warmup: rapid.IntRange(0, 3).Draw(r, "warmup"),
			Seed:   rapid.Uint32().Draw(r, "seed"),
		}
		var order, ids []int
		var samplers []Sampler
		for id := range size {
			samplers = append(samplers, &counted{id: id, order: &order})
			ids = append(ids, id)
		}
		rounds.Run(t.Context(), samplers)
		want := min(enough, rounds.Most)
		if got := samplers[0].(*counted).summarized; got != want || len(order) != size*(want+rounds.Warmup) {
			r.Fatalf("%d samples in %d turns, want %d", got, len(order), want)
		}
		for round := range slices.Chunk(order, size) {
			if !slices.Equal(slices.Sorted(slices.Values(round)), ids) {
				r.Fatalf("a round was %v", round)
			}
		}
	})
}

func TestATimeLimitWaitsForOneRecordedRound(t *testing.T) {
	var order []int
	sampler := &counted{order: &order}
	Rounds{StoppingRule: StoppingRule{Most: 50, Limit: time.Nanosecond}, Warmup: 2}.Run(t.Context(), []Sampler{sampler})
	if sampler.summarized != 1 {
		t.Errorf("%d rounds were recorded, want 1", sampler.summarized)
	}
}

func TestWhichSettingDecidesTheNumberOfRounds(t *testing.T) {
	for _, c := range []struct {
		step Step
		most int
	}{
		{Step{}, DefaultRuns},
		{Step{Options: Options{Runs: 70}}, 70},
		{Step{Options: Options{Runs: 70, Precision: new(3.0)}}, DefaultRuns},
		{Step{Options: Options{Runs: 70}, Imposed: &StoppingRule{Most: 100}}, 100},
		{Step{Imposed: &StoppingRule{Most: 100}}, 100},
	} {
		if rule := c.step.Rule(); rule.Most != c.most {
			t.Errorf("%+v gives %+v", c.step, rule)
		}
	}
}
