// Package launcher defines Target, which describes how to start or connect to a server: its command or URL, its environment,
// and its install.
package launcher

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher/hosts"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Target is one server, started one way.
type Target struct {
	Name string
	// Server is shared by the targets that start the same server under different launchers.
	Server, Launcher string
	// Direct is true when the launcher is the runtime itself.
	Direct bool

	Argv []string
	Env  []string // K=V, added to mcpfine's own environment
	// Inherits, if set, reports whether the server inherits one of mcpfine's own environment variables.
	Inherits func(name, value string) bool
	Dir      string
	// URL is set for an HTTP server. If Argv is also set, mcpfine starts and stops that server.
	URL    string
	Header http.Header
	// Login, if set, supplies the Authorization header unless Header has one.
	Login Login
	// Sandbox, if set, confines the command.
	Sandbox *sandbox.Sandbox
	// Transport is HTTP or SSE for a URL. If empty, it is detected.
	Transport string
	// Only and Exclude are tool name patterns that select the tools whose tokens are counted. A nil Only selects all tools.
	Only, Exclude []string
	// Saved is a file with a saved tools/list response, which is measured instead of a running server.
	Saved string
	// Project is a folder whose installed dependencies are measured without starting a server.
	Project string

	// Skipped is the reason that the target is not measured, and Err is the reason that it cannot be started.
	Skipped string
	Err     error
	// Secrets are masked in all output, in addition to those detected in Argv.
	Secrets []string
	Client  Client
	// MaxMessage is the message size limit in bytes. Roots, if set, are the certificate authorities to trust.
	MaxMessage int
	Roots      *x509.CertPool
	// Install is set for a server that mcpfine installed.
	Install *Install
	Hosting hosts.Hosting

	settings []setting
}

// Login is a source of bearer tokens.
type Login = wire.Login

// StartAs makes the target start with the environment that the host passes to its servers.
func (t *Target) StartAs(host hosts.Host) {
	t.Hosting.Host = host.ID
	t.Inherits = host.Inherits
	t.Env = slices.Concat(host.Sets, t.Env)
}

// Client configures the MCP client that connects to a server. The zero value uses the defaults.
type Client struct {
	// Era selects the protocol version: auto, legacy (2025-11-25 and earlier) or modern (2026-07-28).
	Era string `yaml:"era"`
	// Timeout limits the duration of each step.
	Timeout time.Duration `yaml:"timeout"`
	// ClientCapabilities are any of roots, sampling and elicitation.
	ClientCapabilities []string `yaml:"client_capabilities"`
}

// OverriddenBy returns c with each field replaced by the same field of other, if that is set.
func (c Client) OverriddenBy(other Client) Client {
	c.Era, c.Timeout = cmp.Or(other.Era, c.Era), cmp.Or(other.Timeout, c.Timeout)
	if len(other.ClientCapabilities) > 0 {
		c.ClientCapabilities = other.ClientCapabilities
	}
	return c
}

// Validate returns an error if the timeout is negative, or if the era or a capability is unknown.
func (c Client) Validate() error {
	return errors.Join(
		input.AtLeast("a timeout", c.Timeout, 0),
		input.OneOf("era", []string{"auto", "legacy", "modern"}, c.Era),
		input.OneOf("a client capability", ClientCapabilities, c.ClientCapabilities...))
}

// String returns the command line, URL or path. Secrets are not masked.
func (t *Target) String() string {
	return cmp.Or(t.Saved, t.Project, Join(t.Argv), t.URL)
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// FromArgv returns a target that runs a command. Leading K=V arguments set its environment.
func FromArgv(argv []string) (*Target, error) {
	target := &Target{}
	for len(argv) > 0 && assignment.MatchString(argv[0]) {
		target.AddEnv(argv[0])
		argv = argv[1:]
	}
	if len(argv) == 0 || argv[0] == "" {
		return nil, errors.New("the command is empty; pass one such as 'node server.js'")
	}
	target.Argv = argv
	words := append([]string{shortProgram(argv)}, argv[1:]...)
	target.Name = secret.NewMasker(target.AllSecrets()...).Text(strings.Join(words, " "))
	return target, nil
}

func shortProgram(argv []string) string {
	if len(argv) > 1 && filepath.IsAbs(argv[0]) {
		return filepath.Base(argv[0])
	}
	return argv[0]
}

// Split splits a command line into arguments as a shell would, handling quotes, ~ and $VARIABLE.
func Split(line string) ([]string, error) {
	if info, err := os.Stat(line); err == nil && (!info.IsDir() || strings.Contains(line, " ")) {
		return []string{line}, nil
	}
	if runtime.GOOS == "windows" {
		line = strings.ReplaceAll(line, `\`, `/`)
	}
	words, err := shell.Fields(line, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot parse the command (%w); mcpfine does not use a shell, so for pipes or && write: sh -c '...'", err)
	}
	return words, nil
}

// Join quotes and joins arguments into a command line that a shell would split into the same arguments.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = show.ShellWord(word)
	}
	return strings.Join(quoted, " ")
}

// JoinForReport is like Join, but writes the home folder as an unquoted tilde. Reports abbreviate the home folder that way, and a
// shell does not expand a tilde inside quotes.
func JoinForReport(words ...string) string {
	home, _ := os.UserHomeDir()
	var quoted []string
	for _, word := range words {
		if rest, isAtHome := strings.CutPrefix(word, home+"/"); isAtHome && home != "" {
			quoted = append(quoted, "~/"+show.ShellWord(rest))
		} else {
			quoted = append(quoted, show.ShellWord(word))
		}
	}
	return strings.Join(quoted, " ")
}

// IsRemote reports whether the target's URL points to another machine.
func (t *Target) IsRemote() bool {
	address, err := url.Parse(strings.ReplaceAll(t.URL, Port, "0"))
	return t.URL != "" && (err != nil || !origin.IsLoopback(address))
}

// ClientCapabilities lists the capabilities that mcpfine's client can declare.
var ClientCapabilities = []string{"roots", "sampling", "elicitation"}

var containerEngine = lazy.Regexp(`(^|[\s/])(docker|podman|nerdctl|finch)(-compose|-remote)?\s`)

// StartsContainer reports whether the target's command runs a container engine, which no sandbox of mcpfine's can confine.
func (t *Target) StartsContainer() bool {
	return containerEngine().MatchString(strings.Join(t.Argv, " "))
}
