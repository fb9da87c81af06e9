package record

// Load is a server under repeated requests. Requests that succeeded or timed out are timed.
type Load struct {
	// Requests counts all that were sent after the first, and Errors those of them that failed.
	Requests     int            `json:"requests"`
	Errors       int            `json:"errors"`
	ErrorsByKind map[string]int `json:"errors_by_kind,omitempty"`
	// Unsent counts requests that were due at a fixed rate and were still waiting when the time was up.
	Unsent int      `json:"unsent,omitzero"`
	Asked  []string `json:"asked"`
	// NeverAnswered names those of Asked that failed every time.
	NeverAnswered []string `json:"never_answered,omitempty"`
	Seconds       float64  `json:"seconds"`
	Concurrency   int      `json:"concurrency"`
	Rate          float64  `json:"rate,omitzero"`
	// PerSecond counts successes.
	PerSecond float64  `json:"per_second"`
	FirstMS   *float64 `json:"first_ms,omitzero"`
	// TimeoutsTimed is true if Latency holds time-outs. The first release left them out.
	TimeoutsTimed bool `json:"timeouts_timed,omitzero"`
	// Latency is absent if no request was timed.
	*Latency
	// TokensPerResult is the mean over a sample of the results.
	TokensPerResult *float64 `json:"tokens_per_result,omitzero"`
	// ServerCPUMS is what the server used during the load, less what it uses in as long a time when idle. It is absent
	// where that hides it. The idle share is of one core. All three are absent for a server that mcpfine did not start.
	ServerCPUMS       *float64 `json:"server_cpu_ms,omitzero"`
	IdleCPUPercent    *float64 `json:"idle_cpu_percent,omitzero"`
	MemoryGrowthBytes *int64   `json:"memory_growth_bytes,omitzero"`
	// Stall is the longest time in which the server answered nothing, if that stands out.
	Stall *Stall `json:"stall,omitzero"`
	// ParallelFailure says what went wrong with several calls in flight, if calls work one at a time.
	ParallelFailure string `json:"parallel_failure,omitzero"`
	// Slices cut the load by time, and are the samples that compare judges.
	Slices []Slice `json:"slices,omitempty"`
	// ByTool has each tool that was called, in the order of the calls.
	ByTool []ToolLoad `json:"by_tool,omitempty"`
}

// ToolLoad is one tool's part of a load.
type ToolLoad struct {
	Tool         string         `json:"tool"`
	Requests     int            `json:"requests"`
	Errors       int            `json:"errors"`
	ErrorsByKind map[string]int `json:"errors_by_kind,omitempty"`
	// Latency is absent if no call was timed.
	*Latency
	// Slices are absent for the only tool of a load, since they are the load's own.
	Slices []Slice `json:"slices,omitempty"`
}

// SeveralTools is ByTool, unless that says no more than the whole does. It may be called on nil.
func (l *Load) SeveralTools() []ToolLoad {
	if l == nil || len(l.ByTool) < 2 {
		return nil
	}
	return l.ByTool
}

// Stall is a time in which requests were waiting and none was answered.
type Stall struct {
	MS float64 `json:"ms"`
	// TimedOut is true if it did not end before the client gave up.
	TimedOut bool `json:"timed_out,omitzero"`
}

// Slice is the requests that were due in one stretch of a load.
type Slice struct {
	Requests int     `json:"requests"`
	Errors   int     `json:"errors"`
	Seconds  float64 `json:"seconds"`
	// P50MS and P99MS are absent if no request was timed.
	P50MS *float64 `json:"p50_ms,omitzero"`
	P99MS *float64 `json:"p99_ms,omitzero"`
}

// Latency is read from an HDR histogram of three significant figures.
type Latency struct {
	P50MS float64 `json:"p50_ms"`
	P90MS float64 `json:"p90_ms"`
	P99MS float64 `json:"p99_ms"`
	MaxMS float64 `json:"max_ms"`
	// BucketsMS and Counts are the histogram, rounded to two figures.
	BucketsMS []float64 `json:"buckets_ms"`
	Counts    []int64   `json:"counts"`
}

// Tap is what passed between hosts and one server.
type Tap struct {
	Clients  []Client   `json:"clients"`
	Received []Received `json:"received"`
	Tools    []ToolUse  `json:"tools"`
}

// Client is one kind of host that connected.
type Client struct {
	Name     string `json:"name"`
	Era      string `json:"era" mask:"no"`
	Version  string `json:"version"`
	Sessions int    `json:"sessions"`
}

// Received is the messages of one method that the server was sent.
type Received struct {
	Method string `json:"method"`
	Count  int    `json:"count"`
	Tokens int    `json:"tokens"`
	// Sample is the start of the first one's params.
	Sample string `json:"sample,omitzero"`
}

// ToolUse is one tool that was listed or called.
type ToolUse struct {
	Name  string `json:"name"`
	Calls int    `json:"calls"`
	// Errors counts calls that failed, and Unanswered those with no reply in the log. Neither is timed.
	Errors     int     `json:"errors"`
	Unanswered int     `json:"unanswered,omitzero"`
	Latency    *Timing `json:"latency,omitzero"`
	// TokensIn counts the arguments of all calls, and TokensOut the text of all replies.
	TokensIn  int `json:"tokens_in"`
	TokensOut int `json:"tokens_out"`
	// DefinitionTokens is what the model reads of its definition. It is absent if no listing had the tool.
	DefinitionTokens *int `json:"definition_tokens,omitzero"`
}
