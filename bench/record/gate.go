package record

// The metrics that are compared or given a budget.
const (
	MetricStartup       = "startup_ms"
	MetricMemory        = "memory_bytes"
	MetricSettledMemory = "settled_memory_bytes"
	MetricKept          = "kept_bytes" // retained per call
	MetricTokens        = "tokens"
	MetricModelTokens   = "model_tokens"
	MetricAllTokens     = "tokens_with_instructions"
	MetricToolTokens    = "tool_tokens" // of the largest tool
	MetricTools         = "tools"
	MetricInstallSize   = "install_bytes"
	MetricPackages      = "packages"
	MetricCold          = "cold_ms"
	MetricP50           = "p50_ms"
	MetricThroughput    = "per_second"
	MetricP99           = "p99_ms"
	MetricSessionTokens = "session_tokens"
	MetricSessionTime   = "session_ms"
	MetricResultTokens  = "result_tokens" // of the largest result
	MetricHostTokens    = "host_tokens"
	MetricErrorRate     = "error_percent"
)

// MetricRendered is a prefix. Followed by a model's name, it is the token count for that model.
const MetricRendered = "rendered:"

// MetricStep is a prefix. Followed by a step number, a colon and a tool's name, it is the token count of that step's result.
const MetricStep = "step:"

// MetricRequests is a prefix. Followed by a step number, a colon and a tool's name, it is the number of requests that the step sends.
const MetricRequests = "requests:"

// MetricFirstCall is a prefix. Followed by a tool's name, it is the latency of that tool's first call.
const MetricFirstCall = "first_call:"

// MetricOfTool joins MetricP50, MetricP99 or MetricErrorRate to a tool's name, for that metric of one tool in a load test.
const MetricOfTool = ":"

// The verdicts. A gate or a budget has Pass, Fail or NotMeasured, and a Change has one of the others.
const (
	Pass        = "pass"
	Fail        = "fail"
	NotMeasured = "not measured"

	Regression   = "regression"
	Improvement  = "improvement"
	WithinLimit  = "within the limit" // a real change that is below the threshold
	Changed      = "changed"          // a change in a metric that has no threshold
	NoChange     = "no change"
	Inconclusive = "too few runs"
	Unconfirmed  = "not confirmed" // the figures differ by more than the threshold, but the difference is not significant
	InDoubt      = "in doubt"      // like Unconfirmed, but so far beyond the threshold that the gate does not pass
)

// The sides of a comparison.
const (
	Base = "base"
	Head = "head"
)

// Gate is the result of a comparison, of budget checks, or of both.
type Gate struct {
	Verdict     string        `json:"verdict" mask:"no"`
	Comparisons []Comparison  `json:"comparisons,omitempty"`
	Budgets     []BudgetCheck `json:"budgets,omitempty"`
}

// Commits are the two sides of a comparison with a git ref, as full hashes.
type Commits struct {
	Base string `json:"base"`
	Head string `json:"head"`
	// Ref is the value of --base-ref, and Tip is its commit. They are only set if Base is a merge base other than Tip.
	Ref string `json:"ref,omitzero"`
	Tip string `json:"tip,omitzero"`
	// Edited is true if the working tree had uncommitted changes.
	Edited bool `json:"edited,omitzero"`
}

// Comparison compares one target before and after a change.
type Comparison struct {
	Name string `json:"name"`
	// Base and Head are names of targets in the run. Base is absent for a new target, and Head is absent for a removed one.
	Base string `json:"base,omitzero"`
	Head string `json:"head,omitzero"`
	// BaseID and HeadID are the ids of those targets.
	BaseID string `json:"base_id,omitzero" mask:"no"`
	HeadID string `json:"head_id,omitzero" mask:"no"`
	// Problem says why the two cannot be compared.
	Problem string   `json:"problem,omitzero"`
	Changes []Change `json:"changes,omitempty"`
	// Unjudged lists the metrics that should have been compared, but could not be.
	Unjudged []Unjudged   `json:"unjudged,omitempty"`
	Tools    []ToolChange `json:"tools,omitempty"`
	// Breaking lists the changes that break clients of base. They only fail the gate with FailsOnBreaking.
	Breaking        []Breaking `json:"breaking,omitempty"`
	FailsOnBreaking bool       `json:"fail_on_breaking,omitzero"`
	// PossiblyBreaking lists the changes that could not be shown to be harmless or breaking. They only fail if Strict is also set.
	PossiblyBreaking []Breaking `json:"possibly_breaking,omitempty"`
	Strict           bool       `json:"strict,omitzero"`
	// OtherChanges describes changes other than to tools, such as new instructions or a new prompt.
	OtherChanges []string `json:"other_changes,omitempty"`
	// NewNoise has the non-MCP lines that head writes to stdout and base does not.
	NewNoise []string `json:"new_noise,omitempty"`
	// Refused lists the new problems for which a provider or client would reject a tool. They fail the gate.
	Refused []Refusal `json:"refused,omitempty"`
}

// Unjudged is a metric that one side lacks, or that the two sides measured in different ways.
type Unjudged struct {
	Metric string `json:"metric" mask:"no"`
	Reason string `json:"reason"`
	// Advisory is true if the metric would not have affected the verdict.
	Advisory bool `json:"advisory,omitzero"`
}

// Change is one metric before and after.
type Change struct {
	Metric  string  `json:"metric" mask:"no"`
	Verdict string  `json:"verdict" mask:"no"`
	Base    float64 `json:"base"`
	Head    float64 `json:"head"`
	// Percent is absent if the metric grew from zero. For paired rounds it is the typical change
	// within a round, which can differ from the ratio of the two medians.
	Percent *float64 `json:"percent,omitzero"`
	// LimitPercent is the threshold. It is absent for a metric that is shown but cannot fail the gate.
	LimitPercent *float64 `json:"limit_percent,omitzero"`

	// The remaining fields are for metrics that vary between rounds.
	IntervalPercent []float64 `json:"interval_percent,omitempty"`
	P               *float64  `json:"p,omitzero"`
	Rounds          int       `json:"rounds,omitzero"`
	// DetectablePercent is the smallest change that would have been reported as a regression.
	DetectablePercent float64 `json:"detectable_percent,omitzero"`
	// Note says why a decrease is not an improvement.
	Note string `json:"note,omitzero" mask:"no"`
	// Advisory is true if the samples are not from the same rounds, and so do not affect the verdict.
	Advisory bool `json:"advisory,omitzero"`
}

// ToolChange is one tool that was added, removed or changed.
type ToolChange struct {
	Name   string `json:"name"`
	Change string `json:"change"`
	// Tokens is head minus base. ByKey is the same difference for each key whose value or token count changed.
	Tokens int            `json:"tokens"`
	ByKey  map[string]int `json:"by_key,omitempty"`
	// Details describe changed hints, defaults, arguments and descriptions.
	Details []string `json:"details,omitempty"`
	// Destructive is set for an added tool, unless its annotations say that it is read-only or not destructive.
	Destructive string `json:"destructive,omitzero" mask:"no"`
	// Only names the kind of client that is affected, if the client that was measured is not.
	Only string `json:"only,omitzero" mask:"no"`
}

// The values of ToolChange.Destructive. The specification treats a tool without annotations as destructive.
const (
	DestructiveByHint    = "by hint"
	DestructiveByDefault = "by default"
)

// PercentOfFigures returns the change from Base to Head in percent, or nil for growth from zero.
func (c Change) PercentOfFigures() *float64 {
	if c.Base == 0 || c.Percent == nil {
		return c.Percent
	}
	return new(100 * (c.Head - c.Base) / c.Base)
}

// BudgetCheck is the result of checking one budget for one target.
type BudgetCheck struct {
	Target   string   `json:"target"`
	TargetID string   `json:"target_id,omitzero" mask:"no"`
	Metric   string   `json:"metric"`
	Verdict  string   `json:"verdict"`
	Limit    float64  `json:"limit"`
	Value    *float64 `json:"value,omitzero"`
	// Basis describes Value if it is a worst case rather than the typical figure.
	Basis string `json:"basis,omitzero" mask:"no"`
	// Tools names the tools that exceed a per-tool budget, largest first.
	Tools []string `json:"tools,omitempty"`
	// Cause names the largest contributor to a figure that exceeds its budget.
	Cause string `json:"cause,omitzero"`
}
