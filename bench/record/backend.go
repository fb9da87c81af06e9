package record

// Request is an HTTP request that a server sent to its backend.
type Request struct {
	Method string `json:"method"`
	// URL has no query, because a query can contain credentials.
	URL string `json:"url"`
	// MS is the time from the request to the end of its response. It is absent if there was no response.
	MS *float64 `json:"ms,omitzero"`
	// StartMS is the time from the start of the call to the request. Only the profile of a call has it.
	StartMS *float64 `json:"start_ms,omitzero"`
}

func (r Request) String() string { return r.Method + " " + r.URL }

// Replay is set for a target whose backend was answered from a recording.
type Replay struct {
	File string `json:"file"`
	// Hosts lists the hosts that were sent a request. NewHosts has those that the base of a comparison did not contact.
	Hosts    []string `json:"hosts,omitempty"`
	NewHosts []string `json:"new_hosts,omitempty"`
	// Unanswered has the first requests for which the recording has no answer. A run with any does not pass.
	Unanswered []Request `json:"unanswered,omitempty"`
	// CompleteForBase is true if the recording answered all requests of the comparison's base.
	CompleteForBase bool `json:"complete_for_base,omitzero"`
}

// The kinds of part in a call, in addition to PartOwn, PartPackage, PartRuntime and PartWaiting.
const (
	PartRequest = "request"
	PartChild   = "child"
	PartSDK     = "sdk"
	PartGC      = "gc"
	// PartCPU is all the work of a server whose runtime has no profiler.
	PartCPU = "cpu"
)

// CallPartKinds returns the kinds of part in a call.
func CallPartKinds() []string {
	return []string{PartRequest, PartRuntime, PartPackage, PartOwn, PartWaiting, PartSDK, PartChild, PartGC, PartCPU}
}

// CallProfile is the breakdown of one named call's time.
type CallProfile struct {
	Tool string `json:"tool"`
	// MedianMS is the median of the calls after the first, without a profiler. Calls is their number.
	MedianMS float64 `json:"median_ms"`
	Calls    int     `json:"calls"`
	// Parts add up to MedianMS, and are sorted with the slowest first. Flame has the same time, broken down by call stack.
	Parts []CallPart `json:"parts"`
	Flame []Frame    `json:"flame,omitempty"`
	// Requests has the requests of a typical call.
	Requests []Request   `json:"requests,omitempty"`
	Causes   []CallCause `json:"causes,omitempty"`
	// FirstMS is the time of the first call after startup, and FirstParts add up to it.
	FirstMS    float64    `json:"first_ms"`
	FirstParts []CallPart `json:"first_parts"`
}

// CallPart is one part of a call's time.
type CallPart struct {
	Kind string  `json:"kind" mask:"no"`
	Name string  `json:"name"`
	MS   float64 `json:"ms"`
	// Via is the server's own function that spends most of the time in a dependency.
	Via string `json:"via,omitzero"`
}

// The usual causes of a slow call.
const (
	CauseRebuilt         = "rebuilt-server"
	CauseNewConnection   = "new-connection"
	CauseRepeatedRequest = "repeated-request"
	CauseRequestPerRow   = "request-per-row"
	CauseSubprocess      = "subprocess"
)

// CallCause is a recognized pattern in a call. MS is the part of the call's time that it takes.
type CallCause struct {
	ID      string  `json:"id" mask:"no"`
	MS      float64 `json:"ms"`
	Message string  `json:"message"`
	Fix     string  `json:"fix"`
}
