// Package hosts describes the applications that start MCP servers: where each keeps its config, how it reads the config, and
// which limits it puts on a server. It also warns when a server exceeds or approaches those limits.
package hosts

import (
	"fmt"
	"regexp"
	"slices"
	"time"
)

// Host describes one MCP host application.
type Host struct {
	// ID is the name used in flags, and Name is the display name.
	ID, Name string

	// Configs lists the host's config files. A path starts with ./ for the project directory, ~/ for the home directory, or
	// $CONFIG/ for the user's config directory.
	Configs []string
	// Shapes lists paths that only this host's config has. In a path, * is any member, [] is any item, and =text requires a value.
	Shapes []string
	// Hints lists words in a file or directory name that identify the host when the path and the shape do not.
	Hints []string
	// URLNeedsType is true if the host skips an entry that has a URL and does not name its transport.
	URLNeedsType bool

	// Inherits reports whether a server gets one of the user's variables; nil means all. Sets has K=V pairs that the host adds.
	Inherits func(name, value string) bool
	Sets     []string
	// Expansion describes how the host expands references to variables.
	Expansion Expansion
	// Switches describes how the config disables servers and tools, apart from the entry keys that most hosts share.
	Switches Switches
	// TimeoutKey is the entry key that sets the server's startup timeout, in units of TimeoutUnit.
	TimeoutKey  string
	TimeoutUnit time.Duration

	// Program describes how to run the host against a scripted model. It is nil if mcpfine cannot run the host.
	Program *Program
	// Loads is how much of the tool list the host sends in its first request. It is only known for hosts with a Program.
	Loads Loading
	// AlwaysLoads is the _meta key that makes the host send a tool's definition up front anyway.
	AlwaysLoads string
	// HidesAppTools is true if the host keeps a tool from the model when the tool is only for an MCP App.
	HidesAppTools bool
	// SearchHint is the _meta key whose text the host's tool search also reads.
	SearchHint string
	// ResultForm is the form of a tool result that the host sends to the model, if known.
	ResultForm string

	// prefix is the format of the text that the host adds before a tool's name. longestLabel truncates the server's name in it.
	prefix       string
	longestLabel int
	limits       []limit
}

// Loading is how much of a server's tool list a host sends to the model up front.
type Loading int

// With NamesAlone or NoTools, the host defers the definitions: the model loads each one when it needs the tool.
const (
	Definitions Loading = iota
	NamesOnly
	NoTools
)

// Expansion has a rule for each part of a config entry.
type Expansion struct{ Command, Env, URL, Headers Rule }

// Rule describes which references are expanded. The zero value leaves text unchanged.
type Rule struct {
	// Pattern matches a reference. Its groups capture NAME or NAME:-default, optionally after "env:" or "input:", or "file:PATH".
	Pattern *regexp.Regexp
	Unset   Unset
	// Tilde is true if a leading ~ expands to the home directory.
	Tilde bool
}

// Unset is how a host treats a reference to an unset variable.
type Unset int

// Fails also covers hosts that prompt the user or read a keychain, because mcpfine cannot get the value that way.
const (
	Fails Unset = iota
	BecomesEmpty
	StaysAsWritten
)

// Switches has the paths of config settings, with dots between the keys.
type Switches struct {
	// Off is the list of disabled servers. On is the list of the only enabled servers, unless that list is empty.
	Off, On string
	// Beside lists other files that may contain Off for a project's config, in the same notation as Configs.
	Beside []string
	// OnlyTools is an entry's key that lists the only tools to offer.
	OnlyTools string
	// ToolGlobs maps patterns of prefixed names to true or false.
	ToolGlobs string
}

// Any is used when the host is unknown. It reads the config syntax of most hosts, and has the limits of all hosts.
var Any = Host{Expansion: everywhere(braces), prefix: "mcp__%s__"}

// ByID returns the host with the given id, or Any if there is none.
func ByID(id string) Host {
	if i := slices.IndexFunc(All, func(h Host) bool { return h.ID == id }); i >= 0 {
		return All[i]
	}
	return Any
}

// IDs returns the id of every host.
func IDs() (ids []string) {
	for _, host := range All {
		ids = append(ids, host.ID)
	}
	return ids
}

// Hosting identifies the host that starts a server, and has the config settings that affect the host's limits.
type Hosting struct {
	// Host is a host's ID, or empty if unknown. Name is the server's name in the host's config.
	Host, Name string
	// Timeout, if set, overrides the host's default startup timeout for this server.
	Timeout time.Duration
}

// Prefix returns the text that the host adds before the names of a server's tools.
func (h Host) Prefix(server string) string {
	if h.prefix == "" || server == "" {
		return ""
	}
	if label := []rune(server); h.longestLabel > 0 && len(label) > h.longestLabel {
		server = string(label[:h.longestLabel])
	}
	return fmt.Sprintf(h.prefix, server)
}
