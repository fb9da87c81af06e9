package record

// Load is the result of a load test. Latency covers the requests that succeeded or timed out.
type Load struct {
	// Requests is the number of requests sent after the first, and Errors is how many of them failed.
	Requests     int            `json:"requests"`
	Errors       int            `json:"errors"`
	ErrorsByKind map[string]int `json:"errors_by_kind,omitempty"`
	// Unsent is the number of requests that were due at a fixed rate, but were still queued when the test ended.
	Unsent int      `json:"unsent,omitzero"`
	Asked  []string `json:"asked"`
	// NeverAnswered names the requests in Asked that failed every time.
	NeverAnswered []string `json:"never_answered,omitempty"`
	Seconds       float64  `json:"seconds"`
	Concurrency   int      `json:"concurrency"`
	Rate          float64  `json:"rate,omitzero"`
	// PerSecond is the rate of successful requests.
	PerSecond float64  `json:"per_second"`
	FirstMS   *float64 `json:"first_ms,omitzero"`
	// TimeoutsTimed is true if Latency includes timeouts. The first release excluded them.
	TimeoutsTimed bool `json:"timeouts_timed,omitzero"`
	// Latency is absent if no request was timed.
	*Latency
	// TokensPerResult is the mean over a sample of the results.
	TokensPerResult *float64 `json:"tokens_per_result,omitzero"`
	// ServerCPUMS is the server's CPU time during the test, minus what it would have used when idle. It is absent if idle use is
	// too high to subtract reliably. IdleCPUPercent is a share of one core. All three fields need a server that mcpfine started.
	ServerCPUMS       *float64 `json:"server_cpu_ms,omitzero"`
	IdleCPUPercent    *float64 `json:"idle_cpu_percent,omitzero"`
	MemoryGrowthBytes *int64   `json:"memory_growth_bytes,omitzero"`
	// Stall is the longest period without any response, if it was unusually long.
	Stall *Stall `json:"stall,omitzero"`
	// ParallelFailure describes what went wrong with concurrent calls, if the same calls work one at a time.
	ParallelFailure string `json:"parallel_failure,omitzero"`
	// Slices splits the test by time. They are the samples that compare uses.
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
	// Slices is absent if the test called only one tool, because it would equal Load.Slices.
	Slices []Slice `json:"slices,omitempty"`
}

// SeveralTools returns ByTool if more than one tool was called, and otherwise nil. The receiver may be nil.
func (l *Load) SeveralTools() []ToolLoad {
	if l == nil || len(l.ByTool) < 2 {
		return nil
	}
	return l.ByTool
}

// Stall is a period in which requests were waiting and none was answered.
type Stall struct {
	MS float64 `json:"ms"`
	// TimedOut is true if the stall lasted until the client gave up.
	TimedOut bool `json:"timed_out,omitzero"`
}

// Slice covers the requests that were due in one period of a load test.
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

// Tap summarizes the traffic between hosts and one server.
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

// Received summarizes the messages with one method that the server received.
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
	// TokensIn counts the arguments of all calls, and TokensOut counts the text of all results.
	TokensIn  int `json:"tokens_in"`
	TokensOut int `json:"tokens_out"`
	// DefinitionTokens is the part of the definition that is sent to the model. It is absent if no tools/list included the tool.
	DefinitionTokens *int `json:"definition_tokens,omitzero"`
}
