package record

// Soak is a server's long life. Each thing that was looked for is in one of the four lists.
type Soak struct {
	Findings []SoakFinding `json:"findings"`
	// Inconclusive has memory growth that could be a leak or a cache, because the work was too slow to fill a cache.
	Inconclusive []SoakFinding `json:"inconclusive,omitempty"`
	// Clear is what was looked for and not found, and Unseen what could not be looked for.
	Clear  []SoakFinding `json:"clear,omitempty"`
	Unseen []SoakFinding `json:"unseen,omitempty"`
	// Repetitions has one element for each kind of work that was repeated.
	Repetitions []Repetition `json:"repetitions,omitempty"`
}

// SoakFinding is what was seen of one fault.
type SoakFinding struct {
	ID      string `json:"id" mask:"no"`
	Message string `json:"message"`
	// Holder names what keeps the memory, or the file or program that piles up. Path leads to it from a variable.
	Holder string `json:"holder,omitzero"`
	Path   string `json:"path,omitzero"`
	// Site is the file and line that allocate it.
	Site string `json:"site,omitzero"`
	// Allowed marks a finding on the allow-list, and Old one that the base of a comparison has too. Neither fails.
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

// Repetition is one kind of work, done again and again in one launch.
type Repetition struct {
	Of      string  `json:"of" mask:"no"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	// Calls splits the count by tool.
	Calls map[string]int `json:"calls,omitempty"`
	// Runtime is the one whose heap was read. Without it, the server was seen from outside alone.
	Runtime string       `json:"runtime,omitzero" mask:"no"`
	Samples []SoakSample `json:"samples"`
	// Heap and Allocated are absent if the work was done too few times.
	Heap      *Kept `json:"heap,omitzero"`
	Allocated *Kept `json:"allocated,omitzero"`
}

// SoakSample is what a server held after some of the work.
type SoakSample struct {
	Count int `json:"count"`
	// HeapBytes is what is live after a collection. Python's counts from the first sample.
	HeapBytes *int64 `json:"heap_bytes,omitzero"`
	// AllocatedBytes is the memory that the system has given to the server's long-lived processes.
	AllocatedBytes int64 `json:"allocated_bytes"`
	Descriptors    *int  `json:"descriptors,omitzero"`
	Processes      int   `json:"processes"`
}

// Kept is the memory that stays for each piece of work, through the later spans of a repetition.
type Kept struct {
	Bytes         float64   `json:"bytes"`
	IntervalBytes []float64 `json:"interval_bytes"`
	// IsLeak is true if it is a finding. If not, SmallestBytes is the least leak that would have been one.
	IsLeak        bool    `json:"leak,omitzero"`
	SmallestBytes float64 `json:"smallest_bytes,omitzero"`
	// IsUndecided is true of steady growth that a cache could still explain.
	IsUndecided bool `json:"undecided,omitzero"`
}

// Telling is the heap's figure, unless there is none, or the leak lies outside the heap.
func (r Repetition) Telling() *Kept {
	if r.Heap == nil || r.Allocated != nil && !r.Heap.IsLeak && (r.Allocated.IsLeak || r.Allocated.IsUndecided && !r.Heap.IsUndecided) {
		return r.Allocated
	}
	return r.Heap
}
