// Package launcher turns what a user names into something to start: arguments, an environment, and
// the installs that they need.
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
	// Inherits, if set, says which of mcpfine's own variables the server gets.
	Inherits func(name, value string) bool
	Dir      string
	// URL makes it an HTTP server; with Argv too, one that mcpfine starts and stops.
	URL    string
	Header http.Header
	// Login, if set, supplies the Authorization header where Header has none.
	Login Login
	// Sandbox, if set, confines the command.
	Sandbox *sandbox.Sandbox
	// Transport is HTTP or SSE for a URL. Left empty, it is found out.
	Transport string
	// Only, unless it is nil, and Exclude are patterns of tool names that choose what is weighed.
	Only, Exclude []string
	// Saved is a file holding a tools/list reply, which stands in for a server.
	Saved string
	// Project is a folder whose installed dependencies stand in for a server.
	Project string

	// Skipped says why the target is left out, and Err why it cannot be started.
	Skipped string
	Err     error
	// Secrets are masked in all output, beside those that are recognized in Argv.
	Secrets []string
	Client  Client
	// MaxMessage is in bytes, and Roots, if set, are the certificate authorities to trust.
	MaxMessage int
	Roots      *x509.CertPool
	// Install is set for a server that mcpfine installed.
	Install *Install
	Hosting hosts.Hosting

	settings []setting
}

// Login is a source of bearer tokens.
type Login = wire.Login

// StartAs has the target start with the environment that a host gives its servers.
func (t *Target) StartAs(host hosts.Host) {
	t.Hosting.Host = host.ID
	t.Inherits = host.Inherits
	t.Env = slices.Concat(host.Sets, t.Env)
}

// Client says how a server is spoken to. The zero value gives the defaults.
type Client struct {
	// Era is auto, legacy or modern.
	Era string `yaml:"era"`
	// Timeout bounds each step.
	Timeout time.Duration `yaml:"timeout"`
	// ClientCapabilities are any of roots, sampling and elicitation.
	ClientCapabilities []string `yaml:"client_capabilities"`
}

// OverriddenBy lets what other settings give win over these.
func (c Client) OverriddenBy(other Client) Client {
	c.Era, c.Timeout = cmp.Or(other.Era, c.Era), cmp.Or(other.Timeout, c.Timeout)
	if len(other.ClientCapabilities) > 0 {
		c.ClientCapabilities = other.ClientCapabilities
	}
	return c
}

// Validate checks the values that have a fixed set.
func (c Client) Validate() error {
	return errors.Join(
		input.AtLeast("a timeout", c.Timeout, 0),
		input.OneOf("era", []string{"auto", "legacy", "modern"}, c.Era),
		input.OneOf("a client capability", ClientCapabilities, c.ClientCapabilities...))
}

// String is the command line, URL or file, with its secrets still in it.
func (t *Target) String() string {
	return cmp.Or(t.Saved, t.Project, Join(t.Argv), t.URL)
}

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// FromArgv makes a target of a command's words. Leading K=V words set its environment.
func FromArgv(argv []string) (*Target, error) {
	target := &Target{}
	for len(argv) > 0 && assignment.MatchString(argv[0]) {
		target.AddEnv(argv[0])
		argv = argv[1:]
	}
	if len(argv) == 0 || argv[0] == "" {
		return nil, errors.New("the command is empty; give one such as 'node server.js'")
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

// Split cuts a command line into words as a shell would, with quotes, ~ and $VARIABLE.
func Split(line string) ([]string, error) {
	if info, err := os.Stat(line); err == nil && (!info.IsDir() || strings.Contains(line, " ")) {
		return []string{line}, nil
	}
	if runtime.GOOS == "windows" {
		line = strings.ReplaceAll(line, `\`, `/`)
	}
	words, err := shell.Fields(line, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot split the command (%w); it runs without a shell, so for pipes or && write: sh -c '...'", err)
	}
	return words, nil
}

// Join writes words as a command line that a shell would split into the same words.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = show.ShellWord(word)
	}
	return strings.Join(quoted, " ")
}

// IsRemote reports whether the target's URL names another machine.
func (t *Target) IsRemote() bool {
	address, err := url.Parse(strings.ReplaceAll(t.URL, Port, "0"))
	return t.URL != "" && (err != nil || !origin.IsLoopback(address))
}

// ClientCapabilities are those that mcpfine's client can declare.
var ClientCapabilities = []string{"roots", "sampling", "elicitation"}
