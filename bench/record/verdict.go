package record

// The outcomes of a run, in addition to Pass and Fail.
const (
	Unmeasured  = "unmeasured"
	Interrupted = "interrupted"
)

// Verdict is the result of a whole run. It decides the exit code, the headline and the JUnit result.
type Verdict struct {
	// Outcome is Pass, Fail, Unmeasured or Interrupted, for the exit statuses 0, 1, 3 and 130.
	Outcome string `json:"outcome" mask:"no"`
	// Headline is absent if everything was measured and the run had nothing that could pass or fail.
	Headline string `json:"headline,omitzero" mask:"no"`
	// Reasons are sentences that say what failed, what was not measured, and what a pass does not cover.
	Reasons []string `json:"reasons"`
}

// Passed reports whether everything was measured and nothing failed.
func (v *Verdict) Passed() bool { return v != nil && v.Outcome == Pass }
