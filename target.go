package mcpfine

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/hostconfig"
	"github.com/mcpfine/mcpfine/launcher/install"
	"github.com/mcpfine/mcpfine/launcher/project"
	"github.com/mcpfine/mcpfine/run/compare"
	"github.com/mcpfine/mcpfine/run/plan"
	"github.com/mcpfine/mcpfine/run/suite"
)

// Target is something to measure. Create one with Command, URL, Package or a similar function. It can be reused.
type Target struct {
	// Name, if set, names the target in the record and the report. A suite's entries keep their own.
	Name string
	// Labels are copied into the record, in addition to mcpfine's own.
	Labels map[string]string
	// Dir is where a command starts. The default is the current directory.
	Dir string
	// Variant, if set, makes the target one of several that differ by parameters.
	Variant *Variant

	entry  *plan.Entry
	config string
	suite  func() (plan.Source, error)
	// found is set by Find, if the folder has no mcpfine.yaml.
	found *project.Server
}

// Variant is one combination of parameter values. Targets with the same Of and numeric Parameters are charted as a line.
type Variant = plan.Variant

// Command is a server that uses stdio. It runs without a shell. Leading K=V arguments set its environment.
func Command(program string, args ...string) Target {
	return Target{entry: &plan.Entry{Command: append([]string{program}, args...)}}
}

// URL is a server that is already running.
func URL(address string) Target { return Target{entry: &plan.Entry{URL: address}} }

// Package is "npm:NAME@VERSION" or "pypi:NAME@VERSION", or a .tgz, .whl or .mcpb file, with arguments for the server.
// It is installed once.
func Package(spec string, args ...string) Target {
	return Target{entry: &plan.Entry{Package: spec, Args: args}}
}

// Saved is a file that contains a tools/list response or, for Compare, a run record.
func Saved(path string) Target { return Target{entry: &plan.Entry{Saved: path}} }

// Project is a folder whose installed dependencies are to be counted.
func Project(dir string) Target { return Target{entry: &plan.Entry{Project: dir}} }

// Suite is everything that a suite file lists.
func Suite(path string) Target {
	return Target{suite: func() (plan.Source, error) { return suite.Read(path) }}
}

// BuiltInSuite is one small server, written for each SDK, under every launcher.
func BuiltInSuite() Target { return Target{suite: suite.BuiltIn} }

// Named returns the target with a name.
func (t Target) Named(name string) Target {
	t.Name = name
	return t
}

// Folder returns the path of a target created with Project, or "" for any other target.
func (t Target) Folder() string {
	if t.entry == nil {
		return ""
	}
	return t.entry.Project
}

// File returns the path of a target created with Saved, or "" for any other target.
func (t Target) File() string {
	if t.entry == nil {
		return ""
	}
	return t.entry.Saved
}

var webAddress = regexp.MustCompile(`^(?i)https?://`)

// ParseTarget reads a target as the command does: a command line, a script, a URL, a package, a file or a folder.
// For a folder it returns Project. Use Find to start the server in a folder.
func ParseTarget(text string) (Target, error) {
	if webAddress.MatchString(text) {
		return URL(text), nil
	}
	words, err := launcher.Split(text)
	if err != nil {
		return Target{}, err
	}
	return TargetOf(words...), nil
}

// TargetOf is like ParseTarget, for a line that has already been split into words.
func TargetOf(words ...string) Target {
	if len(words) == 0 {
		return Target{}
	}
	first, extension := words[0], strings.ToLower(filepath.Ext(words[0]))
	switch {
	case install.IsPackage(first) || install.IsArchive(first):
		return Package(first, words[1:]...)
	case !webAddress.MatchString(first) && !isFolder(first) && project.ScriptCommand(first) != nil:
		command := append(project.ScriptCommand(first), words[1:]...)
		return Command(command[0], command[1:]...)
	case len(words) > 1:
		return Command(first, words[1:]...)
	case webAddress.MatchString(first):
		return URL(first)
	case isFolder(first):
		return Project(first)
	case extension == ".json" || extension == ".jsonl":
		return Saved(first)
	case extension == ".yaml" || extension == ".yml":
		return Suite(first)
	}
	return Command(first)
}

// isFolder reports whether word names a folder. A program on PATH with the same name takes precedence.
func isFolder(word string) bool {
	info, err := os.Stat(word)
	_, notProgram := exec.LookPath(word)
	return err == nil && info.IsDir() && notProgram != nil
}

// ConfigOptions controls how a host's config is read.
type ConfigOptions struct {
	// Servers, if set, names the only servers to return.
	Servers []string
	// Env holds K=V pairs for the config's variables, which are otherwise looked up in the environment.
	Env []string
	// Host, if set, is the id of the host whose rules apply. Otherwise the host is detected from the file's path or contents.
	Host string
}

// ReadConfig returns a target for each server in a host's config.
func ReadConfig(path string, options ConfigOptions) (targets []Target, err error) {
	servers, err := hostconfig.ReadAs(options.Host, path, options.Env)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, server := range servers {
		names := []string{server.Name}
		if server.Server != "" { // the server's name without its project prefix
			names = append(names, server.Server)
			server.Server = ""
		}
		known = append(known, names...)
		isAsked := func(name string) bool { return slices.Contains(options.Servers, name) }
		if len(options.Servers) == 0 || slices.ContainsFunc(names, isAsked) {
			targets = append(targets, Target{entry: &plan.Entry{Ready: server}, config: path})
		}
	}
	return targets, input.OneOf("--server", known, options.Servers...)
}

// source returns the target's plan entries, as copies that the caller may modify.
func (t Target) source() (plan.Source, error) {
	if t.suite != nil {
		source, err := t.suite()
		for i := range source.Entries {
			source.Entries[i].Labels = bench.Layered(t.Labels, source.Entries[i].Labels)
			source.Entries[i].Variant = t.Variant
		}
		return source, err
	}
	if t.entry == nil {
		return plan.Source{}, errors.New("the target is empty; give a command such as 'node server.js'")
	}
	if t.found != nil && t.found.NotReady != "" {
		return plan.Source{}, notReady(*t.found)
	}
	entry := *t.entry
	entry.Name, entry.Labels, entry.Dir, entry.Variant = t.Name, t.Labels, t.Dir, t.Variant
	return plan.Source{Entries: []plan.Entry{entry}, Config: t.config}, nil
}

func (t Target) side() (compare.Side, error) {
	source, err := t.source()
	if err != nil {
		return compare.Side{}, err
	}
	return compare.NewSide(source)
}
