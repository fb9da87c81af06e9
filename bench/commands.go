package bench

// Commands is a set of mcpfine's commands. Each flag names the set of commands that accept it.
type Commands uint

// The commands that have the shared flags.
const (
	InReview Commands = 1 << iota
	InBench
	InWhy
	InTokens
	InSession
	InFootprint
	InCheck
	InLoad
	InSoak
	InSmoke
	InHosts
	InSuite
	InCompare
	InHistory
	InReport
	InRegistry
)

// Sets of commands that have something in common.
const (
	// Standalone commands evaluate each target by itself, and can take their targets from a host's config.
	Standalone  = InReview | InBench | InWhy | InTokens | InSession | InFootprint | InCheck | InLoad | InSoak | InSmoke | InHosts
	Comparisons = InCompare | InHistory
	// TypedTargets take their targets from the command line.
	TypedTargets = Standalone | Comparisons
	OnServers    = TypedTargets | InSuite
	// NamedCalls make the tool calls given with --call.
	NamedCalls = TypedTargets &^ (InReview | InBench | InFootprint)
	// Benchmarks time their targets without a pass or fail comparison.
	Benchmarks = InBench | InSuite
	// Budgets have a verdict that a budget can fail.
	Budgets = OnServers &^ InHistory
	// InRounds launch their targets in timed rounds.
	InRounds = InReview | InBench | InWhy | InSession | InSuite | Comparisons
	// Listing commands count the tokens of the tool list.
	Listing = InReview | InBench | InTokens | InSession | InHosts | InSuite | Comparisons
	// Connecting commands can reach a URL.
	Connecting = OnServers &^ (InFootprint | InSmoke)
)
