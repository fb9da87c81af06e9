package hostconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joho/godotenv"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

const disabled = "it is disabled in the config"

// entry is a server's config entry while it is being converted to a target.
type entry struct {
	*launcher.Target
	*file
	node  *jsontree.Node
	known map[string]string
}

// target converts one server entry. A problem with the entry sets the target's Skipped or Err.
func (f *file) target(node *jsontree.Node) *launcher.Target {
	e := &entry{&launcher.Target{Name: node.Key}, f, node, maps.Clone(f.known)}
	e.StartAs(f.host)
	address := cmp.Or(node.Get("httpUrl").Str(), node.Get("serverUrl").Str(), node.Get("url").Str(), node.Get("uri").Str())
	command := cmp.Or(node.Get("command"), node.Get("cmd"))
	switch {
	case e.isDisabled():
		e.Skipped = disabled
	case node.Get("type").Str() == "builtin" || node.Get("type").Str() == "platform":
		e.Skipped = "it is built into the host"
	case address == "" && command.Str() == "" && len(command.Items()) == 0:
		e.Skipped = "it has no command or URL"
	case address != "" && f.host.URLNeedsType && node.Get("type") == nil:
		e.Skipped = f.host.Name + ` ignores entries that have a URL but no type; add "type": "http"`
	case address != "":
		e.readEnv()
		e.readRemote(address)
	default:
		e.readEnv()
		e.readCommand(command)
	}
	e.Hosting.Name = node.Key
	if f.plugin != "" {
		e.Hosting.Name = "plugin_" + f.plugin + "_" + node.Key
	}
	e.readTimeout()
	e.readFilters()
	return e.Target
}

// readTimeout reads the entry's timeout, and makes mcpfine wait at least as long as the host would.
func (e *entry) readTimeout() {
	given := at(e.node, e.host.TimeoutKey)
	if given == nil {
		return
	}
	const maxTimeout = 1000 * time.Hour
	if value, _ := strconv.ParseFloat(given.Text, 64); value > 0 {
		e.Hosting.Timeout = time.Duration(min(value*float64(e.host.TimeoutUnit), float64(maxTimeout)))
	}
	if e.Hosting.Timeout > wire.DefaultTimeout {
		e.Client.Timeout = e.Hosting.Timeout
	}
}

func (e *entry) fail(err error) { e.Err = cmp.Or(e.Err, err) }

func (e *entry) inWorkspace(path string) string {
	path = e.expand(path, e.host.Expansion.Command)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.workspace, path)
}

func (e *entry) readEnv() {
	locations := e.locationVariables()
	for _, name := range slices.Sorted(maps.Keys(locations)) {
		e.Env = append(e.Env, name+"="+locations[name])
		e.known[name] = cmp.Or(e.known[name], locations[name])
	}
	env := map[string]string{}
	if path := e.node.Get("envFile").Str(); path != "" {
		text, err := textfile.Read(e.inWorkspace(path))
		e.fail(err)
		pairs, err := godotenv.UnmarshalBytes(text)
		maps.Copy(env, pairs)
		if err != nil { // the parser's own message could quote secrets from the file
			e.fail(fmt.Errorf("cannot parse the envFile %s; each line must have the form NAME=VALUE", path))
		}
	}
	for _, variable := range cmp.Or(e.node.Get("env"), e.node.Get("environment"), e.node.Get("envs"),
		e.node.Get("command", "env")).Items() {
		if !variable.Is('n') {
			env[variable.Key] = e.expand(variable.Text, e.host.Expansion.Env)
		}
	}
	for _, name := range stringsOf(e.node.Get("env_vars")) { // Codex forwards these variables if they are set
		if value, set := e.Lookup(name, e.known); set {
			env[name] = cmp.Or(env[name], value)
		}
	}
	for _, name := range stringsOf(e.node.Get("env_keys")) { // goose reads these from the environment or its keychain
		env[name] = e.required(name)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		e.AddEnv(name + "=" + env[name])
	}
	maps.Copy(e.known, env)
}

// required returns the value of a required secret variable, and sets the target's error if the variable is unset.
func (e *entry) required(name string) string {
	value, set := e.Lookup(name, e.known)
	if !set {
		e.ReportMissing(name)
	}
	e.Secrets = append(e.Secrets, value)
	return value
}

func (e *entry) readCommand(command *jsontree.Node) {
	args := cmp.Or(e.node.Get("args"), command.Get("args"))
	if args != nil && !args.Is('[') && !args.Is('n') {
		e.fail(errors.New(`"args" must be a list, such as ["server.js", "--stdio"]`))
	}
	program := []string{cmp.Or(command.Get("path"), command).Text}
	if command.Is('[') {
		program = stringsOf(command)
	}
	for _, word := range slices.Concat(program, stringsOf(args)) {
		e.Argv = append(e.Argv, e.expand(word, e.host.Expansion.Command))
	}
	e.Dir = e.workDir
	if e.node.Get("cwd").Str() != "" {
		e.Dir = e.inWorkspace(e.node.Get("cwd").Str())
	}
	// A command that contains a space is either the path of a program or a whole command line.
	if !paths.Exists(e.Dir, e.Argv[0]) && strings.Contains(e.Argv[0], " ") {
		line, err := launcher.Split(e.Argv[0])
		e.fail(err)
		e.Argv = append(line, e.Argv[1:]...)
	}
	split, err := launcher.FromArgv(e.Argv)
	e.fail(err)
	if err == nil {
		e.Argv = split.Argv
		e.AddEnv(split.Env...)
	}
}

func (e *entry) readRemote(address string) {
	e.fail(e.SetURL(e.expand(address, e.host.Expansion.URL)))
	if e.node.Get("type").Str() == launcher.SSE {
		e.Transport = launcher.SSE
	}
	for _, header := range cmp.Or(e.node.Get("headers"), e.node.Get("http_headers"), e.node.Get("requestOptions", "headers")).Items() {
		e.fail(e.AddHeader(header.Key, e.expand(header.Text, e.host.Expansion.Headers)))
	}
	for _, header := range e.node.Get("env_http_headers").Items() {
		if value, _ := e.Lookup(header.Text, e.known); strings.TrimSpace(value) != "" {
			e.fail(e.AddHeader(header.Key, value))
		}
	}
	if name := e.node.Get("bearer_token_env_var").Str(); name != "" {
		e.fail(e.AddHeader("Authorization", "Bearer "+e.required(name)))
	}
}
