package plan

import "slices"

// StopAt lets a comparison stop after any of these numbers of rounds, and gives the noisy measurements the most of them.
// It returns how often each of those measurements may be judged.
func (p *Plan) StopAt(rounds []int, runsAreFixed bool) map[string]int {
	outline, most, looks := p.Outline(), slices.Max(rounds), map[string]int{}
	for _, measurement := range []string{MeasureStartup, MeasureSession} {
		if outline.Measures(measurement) && runsAreFixed {
			looks[measurement] = 1
		} else if outline.Measures(measurement) {
			looks[measurement], p.Runs = len(rounds), most
		}
	}
	if outline.Measures(MeasureLoad) {
		looks[MeasureLoad], p.LoadRounds = len(rounds), most
	}
	p.Looks = rounds
	return looks
}
