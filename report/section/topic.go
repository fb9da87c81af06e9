package section

// Topic is what a group of tables is about.
type Topic struct {
	// Heading is the heading of the page section that has the tables.
	Heading string
	Method  Method
	// needs lists measurements and commands. A run can only have the topic's tables if it includes one of them.
	needs   []string
	caveats func(*Run) []string
}

// Topics is a list of topics.
type Topics []*Topic

// AtAGlance is the heading of the tables that open a page.
const AtAGlance = "At a glance"

const startupHeading = "Startup and memory"

// The topics. Any run can have the tables of Notes.
var (
	Review      = &Topic{AtAGlance, ofAnyFigure, []string{"review"}, timingCaveats}
	Compare     = &Topic{"What changed", ofAnyFigure, []string{"compare"}, timingCaveats}
	History     = &Topic{"What changed", ofAnyFigure, []string{"history"}, nil}
	Registry    = &Topic{"The registry", 0, []string{"registry"}, nil}
	Tap         = &Topic{"Calls", OfTokens, []string{"tap"}, nil}
	Session     = &Topic{"Calls", OfSessions | OfTokens, []string{"session"}, timingCaveats}
	Calls       = &Topic{"Calls", OfTokens, []string{"calls"}, nil}
	CallProfile = &Topic{"Calls", OfCallProfiles, []string{"profile"}, timingCaveats}
	Load        = &Topic{"Calls", OfLoad, []string{"load"}, timingCaveats}
	Startup     = &Topic{startupHeading, OfStartup | OfIntervals, []string{"startup"}, timingCaveats}
	Cold        = &Topic{startupHeading, OfStartup, []string{"cold"}, nil}
	Profile     = &Topic{startupHeading, OfStartup | OfParts, []string{"profile"}, timingCaveats}
	Why         = &Topic{startupHeading, OfStartup | OfParts | OfDifferences, []string{"why"}, timingCaveats}
	Hosts       = &Topic{"Hosts", OfTokens | OfHosts, []string{"hosts"}, nil}
	Footprint   = &Topic{"Install size", OfInstall, []string{"footprint"}, nil}
	Tools       = &Topic{"Tokens", OfTokens, []string{"tools"}, tokenCaveats}
	Tokens      = &Topic{"Tokens", OfTokens, []string{"tokens"}, tokenCaveats}
	Soak        = &Topic{"Leaks and long-running behavior", OfSoak, []string{"soak", "kept"}, nil}
	Smoke       = &Topic{"When the backend fails", OfSmoke, []string{"smoke"}, nil}
	Check       = &Topic{"Checks", OfProtocolVersions, []string{"check"}, nil}
	Notes       = &Topic{Heading: "Notes on the run"}
)

// Method is a set of the passages that describe how a run was measured.
type Method uint

// The passages.
const (
	OfPlace Method = 1 << iota
	OfServers
	OfStartup
	OfIntervals
	OfDifferences
	OfParts
	OfMemory
	OfInstall
	OfTokens
	OfHosts
	OfSessions
	OfCallProfiles
	OfLoad
	OfSoak
	OfSmoke
	OfProtocolVersions

	ofAnyFigure = OfStartup | OfDifferences | OfMemory | OfInstall | OfTokens | OfSessions | OfLoad
)
