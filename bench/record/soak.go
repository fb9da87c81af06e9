package record

// Soak is the result of a soak test. Each problem that was looked for appears in exactly one of the four lists.
type Soak struct {
	Findings []SoakFinding `json:"findings"`
	// Inconclusive has memory growth that could be a leak or a cache, because the work was too slow to fill a cache.
	Inconclusive []SoakFinding `json:"inconclusive,omitempty"`
	// Clear has the tests that passed, and Unseen has those that could not be run.
	Clear  []SoakFinding `json:"clear,omitempty"`
	Unseen []SoakFinding `json:"unseen,omitempty"`
	// Repetitions has one element for each kind of work that was repeated.
	Repetitions []Repetition `json:"repetitions,omitempty"`
}

// SoakFinding is the result of looking for one kind of problem.
type SoakFinding struct {
	ID      string `json:"id" mask:"no"`
	Message string `json:"message"`
	// Holder names the object that retains the memory, or the file or program that accumulates. Path leads to it from a variable.
	Holder string `json:"holder,omitzero"`
	Path   string `json:"path,omitzero"`
	// Site is the file and line that allocate the memory.
	Site string `json:"site,omitzero"`
	// Allowed marks a finding that --allow accepts, and Old marks one that the base of a comparison also has. Neither fails the run.
	Allowed bool `json:"allowed,omitzero"`
	Old     bool `json:"old,omitzero"`
}

// The kinds of work that a soak repeats.
const (
	OfCall      = "call"
	OfSession   = "session"
	OfAbandoned = "abandoned session"
	OfRejected  = "rejected request"
)

// Repetition is one kind of work, repeated many times in one launch.
type Repetition struct {
	Of      string  `json:"of" mask:"no"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	// Calls splits the count by tool.
	Calls map[string]int `json:"calls,omitempty"`
	// Runtime is the runtime whose heap was measured. If it is absent, only the process's total memory was measured.
	Runtime string       `json:"runtime,omitzero" mask:"no"`
	Samples []SoakSample `json:"samples"`
	// Heap and Allocated are absent if the work was done too few times.
	Heap      *Kept `json:"heap,omitzero"`
	Allocated *Kept `json:"allocated,omitzero"`
}

// SoakSample is the server's resource use after Count repetitions.
type SoakSample struct {
	Count int `json:"count"`
	// HeapBytes is the live heap after a GC. For Python, it is relative to the first sample.
	HeapBytes *int64 `json:"heap_bytes,omitzero"`
	// AllocatedBytes is the memory that the OS has allocated to the server's long-lived processes.
	AllocatedBytes int64 `json:"allocated_bytes"`
	Descriptors    *int  `json:"descriptors,omitzero"`
	Processes      int   `json:"processes"`
}

// Kept is the memory retained per repetition, measured over the later part of the test.
type Kept struct {
	Bytes         float64   `json:"bytes"`
	IntervalBytes []float64 `json:"interval_bytes"`
	// IsLeak is true if the growth is reported as a leak. Otherwise SmallestBytes is the smallest leak that would have been detected.
	IsLeak        bool    `json:"leak,omitzero"`
	SmallestBytes float64 `json:"smallest_bytes,omitzero"`
	// IsUndecided is true for steady growth that a cache could still explain.
	IsUndecided bool `json:"undecided,omitzero"`
}

// Telling returns the more informative figure: the heap's, unless there is none or the growth is outside the heap.
func (r Repetition) Telling() *Kept {
	if r.Heap == nil || r.Allocated != nil && !r.Heap.IsLeak && (r.Allocated.IsLeak || r.Allocated.IsUndecided && !r.Heap.IsUndecided) {
		return r.Allocated
	}
	return r.Heap
}
