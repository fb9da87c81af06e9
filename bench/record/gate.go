package record

// The metrics that are compared or given a budget.
const (
	MetricStartup       = "startup_ms"
	MetricMemory        = "memory_bytes"
	MetricSettledMemory = "settled_memory_bytes"
	MetricKept          = "kept_bytes" // for each call
	MetricTokens        = "tokens"
	MetricModelTokens   = "model_tokens"
	MetricAllTokens     = "tokens_with_instructions"
	MetricToolTokens    = "tool_tokens" // of the heaviest tool
	MetricTools         = "tools"
	MetricInstallSize   = "install_bytes"
	MetricPackages      = "packages"
	MetricCold          = "cold_ms"
	MetricP50           = "p50_ms"
	MetricThroughput    = "per_second"
	MetricP99           = "p99_ms"
	MetricSessionTokens = "session_tokens"
	MetricSessionTime   = "session_ms"
	MetricResultTokens  = "result_tokens" // of the heaviest result
	MetricHostTokens    = "host_tokens"
	MetricErrorRate     = "error_percent"
)

// MetricRendered, followed by the name of a model, is the metric of that model's count.
const MetricRendered = "rendered:"

// MetricStep, followed by a number, a colon and a tool, is the metric of that step's result.
const MetricStep = "step:"

// MetricFirstCall, followed by a tool, is the metric of its first call's time.
const MetricFirstCall = "first_call:"

// MetricOfTool, with MetricP50, MetricP99 or MetricErrorRate before it and a tool after it, is that metric of one tool in a load.
const MetricOfTool = ":"

// Verdicts. A gate or a budget is Pass, Fail or NotMeasured; a change is one of the others.
const (
	Pass        = "pass"
	Fail        = "fail"
	NotMeasured = "not measured"

	Regression   = "regression"
	Improvement  = "improvement"
	WithinLimit  = "within the limit" // a real change, and a small one
	Changed      = "changed"          // of a metric that has no limit
	NoChange     = "no change"
	Inconclusive = "too few runs"
	Unconfirmed  = "not confirmed" // the figures differ by more than the limit, and the rounds do not bear that out
	InDoubt      = "in doubt"      // the same of a difference that is far beyond the limit, which no gate passes
)

// The sides of a comparison.
const (
	Base = "base"
	Head = "head"
)

// Gate is the judgement of a comparison, of budgets, or of both.
type Gate struct {
	Verdict     string        `json:"verdict" mask:"no"`
	Comparisons []Comparison  `json:"comparisons,omitempty"`
	Budgets     []BudgetCheck `json:"budgets,omitempty"`
}

// Commits are the two sides of a comparison with a git ref, as full hashes.
type Commits struct {
	Base string `json:"base"`
	Head string `json:"head"`
	// Ref is what --base-ref named, and Tip its commit, if Base is the merge base and not that commit itself.
	Ref string `json:"ref,omitzero"`
	Tip string `json:"tip,omitzero"`
	// Edited is true if the working tree had changes beyond its commit.
	Edited bool `json:"edited,omitzero"`
}

// Comparison is one target before and after.
type Comparison struct {
	Name string `json:"name"`
	// Base and Head name targets of the run. Base is absent for a new target, and Head for one that vanished.
	Base string `json:"base,omitzero"`
	Head string `json:"head,omitzero"`
	// BaseID and HeadID are the ids of the same two.
	BaseID string `json:"base_id,omitzero" mask:"no"`
	HeadID string `json:"head_id,omitzero" mask:"no"`
	// Problem says why the two cannot be compared.
	Problem string   `json:"problem,omitzero"`
	Changes []Change `json:"changes,omitempty"`
	// Unjudged lists the figures that were to be compared, and could not be.
	Unjudged []Unjudged   `json:"unjudged,omitempty"`
	Tools    []ToolChange `json:"tools,omitempty"`
	// Breaking lists what head breaks for those who use base. It fails the gate only with FailsOnBreaking.
	Breaking        []Breaking `json:"breaking,omitempty"`
	FailsOnBreaking bool       `json:"fail_on_breaking,omitzero"`
	// PossiblyBreaking lists the changes that could be proved neither harmless nor breaking. They fail only with Strict too.
	PossiblyBreaking []Breaking `json:"possibly_breaking,omitempty"`
	Strict           bool       `json:"strict,omitzero"`
	// OtherChanges describes what has changed beside the tools, such as the instructions or a new prompt.
	OtherChanges []string `json:"other_changes,omitempty"`
	// NewNoise has the lines that head writes on stdout, and base does not.
	NewNoise []string `json:"new_noise,omitempty"`
	// Refused lists the faults that head has and base has not. They fail the gate.
	Refused []Refusal `json:"refused,omitempty"`
}

// Unjudged is a metric that a side lacks, or that the two sides measured in unlike ways.
type Unjudged struct {
	Metric string `json:"metric" mask:"no"`
	Reason string `json:"reason"`
	// Advisory marks one that would not have decided the gate.
	Advisory bool `json:"advisory,omitzero"`
}

// Change is one metric before and after.
type Change struct {
	Metric  string  `json:"metric" mask:"no"`
	Verdict string  `json:"verdict" mask:"no"`
	Base    float64 `json:"base"`
	Head    float64 `json:"head"`
	// Percent is absent when something grew from zero. For paired rounds it is the typical change
	// within a round, which need not be the ratio of the two medians.
	Percent *float64 `json:"percent,omitzero"`
	// LimitPercent is absent for a metric that is shown and never gated.
	LimitPercent *float64 `json:"limit_percent,omitzero"`

	// The rest is for noisy metrics.
	IntervalPercent []float64 `json:"interval_percent,omitempty"`
	P               *float64  `json:"p,omitzero"`
	Rounds          int       `json:"rounds,omitzero"`
	// DetectablePercent is the smallest change that would have been called a regression.
	DetectablePercent float64 `json:"detectable_percent,omitzero"`
	// Note says why a figure that fell is no improvement.
	Note string `json:"note,omitzero" mask:"no"`
	// Advisory marks samples that are unpaired, and so do not decide the gate.
	Advisory bool `json:"advisory,omitzero"`
}

// ToolChange is one tool that was added, removed or changed.
type ToolChange struct {
	Name   string `json:"name"`
	Change string `json:"change"`
	// Tokens is head less base, and ByKey the same for each key whose value or weight differs.
	Tokens int            `json:"tokens"`
	ByKey  map[string]int `json:"by_key,omitempty"`
	// Details describe changed hints, defaults, arguments and descriptions.
	Details []string `json:"details,omitempty"`
	// Destructive is set on an added tool, unless its hints say that it is read-only or not destructive.
	Destructive string `json:"destructive,omitzero" mask:"no"`
	// Only names the kind of client that sees the change, unless the client that was measured does.
	Only string `json:"only,omitzero" mask:"no"`
}

// The values of ToolChange.Destructive. By the specification, a tool without hints counts as destructive.
const (
	DestructiveByHint    = "by hint"
	DestructiveByDefault = "by default"
)

// PercentOfFigures is the change from Base to Head. It is nil for a growth from zero.
func (c Change) PercentOfFigures() *float64 {
	if c.Base == 0 || c.Percent == nil {
		return c.Percent
	}
	return new(100 * (c.Head - c.Base) / c.Base)
}

// BudgetCheck is one limit on one target.
type BudgetCheck struct {
	Target   string   `json:"target"`
	TargetID string   `json:"target_id,omitzero" mask:"no"`
	Metric   string   `json:"metric"`
	Verdict  string   `json:"verdict"`
	Limit    float64  `json:"limit"`
	Value    *float64 `json:"value,omitzero"`
	// Basis says what Value is, if it is the worst case and not the usual figure.
	Basis string `json:"basis,omitzero" mask:"no"`
	// Tools names the tools that are over a budget for each tool, from the heaviest.
	Tools []string `json:"tools,omitempty"`
	// Cause names the largest part of a figure that is over its budget.
	Cause string `json:"cause,omitzero"`
}
