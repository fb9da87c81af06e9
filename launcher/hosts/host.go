// Package hosts describes the programs that start MCP servers: where each keeps its config, how it reads that,
// and the limits that it puts on a server. It warns of those that a server nears.
package hosts

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// Host is one such program.
type Host struct {
	// ID is its name in flags, and Name its name for people.
	ID, Name string

	// Configs are its config files. A path starts with ./ for a project's, ~/ for the home folder, or
	// $CONFIG/ for the user's folder of settings.
	Configs []string
	// Shapes are paths that its config alone has. A step * is any member, [] is any item, and =text asks for a value.
	Shapes []string
	// Hints are words in the name of a file or its folder that point to it, where path and shape do not.
	Hints []string
	// URLNeedsType is true if the host skips an entry that has a URL and does not name its transport.
	URLNeedsType bool

	// Inherits says which of the user's variables a server gets, and is nil for all. Sets holds K=V pairs that it adds.
	Inherits func(name, value string) bool
	Sets     []string
	// Expansion says what becomes of references to variables.
	Expansion Expansion
	// Switches say how servers and tools are turned off, besides the keys in an entry that most hosts have.
	Switches Switches
	// TimeoutKey is the key by which an entry changes how long the host waits for it to start, in TimeoutUnit.
	TimeoutKey  string
	TimeoutUnit time.Duration

	// Program says how to run it against a scripted model. It is nil for a host that cannot be run so.
	Program *Program
	// Loads is what it puts into its first request. That is known of those with a Program.
	Loads Loading
	// AlwaysLoads is the key in _meta by which a tool has its definition loaded all the same.
	AlwaysLoads string
	// ResultForm is the form of a result that it gives the model, if that is known.
	ResultForm string

	// prefix is the format of what it puts before a tool's name, and longestLabel cuts the server's name in that.
	prefix       string
	longestLabel int
	limits       []limit
}

// Loading is how much of a server's tools a host gives the model before that asks for any.
type Loading int

// A host that loads less than the definitions defers them: the model fetches one when it needs it.
const (
	Definitions Loading = iota
	NamesAlone
	NoTools
)

// Expansion holds a rule for each part of an entry.
type Expansion struct{ Command, Env, URL, Headers Rule }

// Rule says which references are filled in. The zero value leaves text as it is.
type Rule struct {
	// Pattern matches a reference. Its groups hold NAME or NAME:-default, perhaps after "env:" or "input:", or "file:PATH".
	Pattern *regexp.Regexp
	Unset   Unset
	// Tilde is true if a leading ~ is the home folder.
	Tilde bool
}

// Unset is what becomes of a reference to a variable that is not set.
type Unset int

// A host that asks the user or looks in a keychain has a value that mcpfine lacks, so there the server Fails.
const (
	Fails Unset = iota
	BecomesEmpty
	StaysAsWritten
)

// Switches are paths in a config, with their steps joined by dots.
type Switches struct {
	// Off lists servers that are not started, and On, unless it is empty, the only ones that are.
	Off, On string
	// Beside names other files, written as Configs are, that may hold Off for a project's config.
	Beside []string
	// OnlyTools is an entry's key that lists the only tools to offer.
	OnlyTools string
	// ToolGlobs maps patterns of prefixed names to true or false.
	ToolGlobs string
}

// Any stands in for a host that could not be told. It reads what most hosts do, and has the limits of all.
var Any = Host{Expansion: everywhere(braces), prefix: "mcp__%s__"}

// ByID returns Any for an id that is no host's.
func ByID(id string) Host {
	if i := slices.IndexFunc(All, func(h Host) bool { return h.ID == id }); i >= 0 {
		return All[i]
	}
	return Any
}

// IDs names every host.
func IDs() (ids []string) {
	for _, host := range All {
		ids = append(ids, host.ID)
	}
	return ids
}

// Hosting says which host starts a server, and what its config says that bears on the host's limits.
type Hosting struct {
	// Host is an ID, or empty if it is not known. Name is what the host calls the server.
	Host, Name string
	// Timeout, if set, is how long the host waits for this server in place of its default.
	Timeout time.Duration
}

// Prefix is what the host puts before the names of a server's tools.
func (h Host) Prefix(server string) string {
	if h.prefix == "" || server == "" {
		return ""
	}
	if label := []rune(server); h.longestLabel > 0 && len(label) > h.longestLabel {
		server = string(label[:h.longestLabel])
	}
	return fmt.Sprintf(h.prefix, server)
}
