// Package install puts a server from a registry or a source folder into the cache, and says how each launcher starts it there.
package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"cmp"

	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// Package is a server to install: from a registry by name and version, or built from source.
type Package struct {
	Ecosystem     string
	Name, Version string
	// Archive is the path of a .tgz, .whl or .mcpb file that holds it, and digest the sum of what is in that.
	Archive string
	digest  string
	// sizes has each file of an archive by its name.
	sizes map[string]int64
	// Source holds the files of a server that is in no registry.
	Source fs.FS
	// Counted names the files of Source that are the server itself.
	Counted []string
	// Bin chooses among several executables.
	Bin  string
	Args []string
	// Env holds K=V pairs for the server.
	Env []string
	// With names further packages to install beside it.
	With []string
	// Before, if set, leaves out every release of any package that was published later.
	Before time.Time
	// Stateless vouches that the server keeps nothing, so that it may be killed, or run beside another.
	Stateless bool
	// IsProgram marks a host's program, whose install scripts are never run. Bytes is about what it takes on disk.
	IsProgram bool
	Bytes     int64
}

// Installer installs each package once, into its own directory in the cache. It is safe for concurrent use.
type Installer struct {
	// Announce is told of each install before it starts, by one goroutine at a time.
	Announce func(string)
	// Progress is told how many MB of a large install are there, by one goroutine at a time.
	Progress func(step string, done, total int)
	// Sandbox, if set, confines a published package's own code while the package is installed.
	Sandbox *sandbox.Sandbox

	cache    string
	cacheErr error
	// answers holds what has been asked of the toolchains, so that each is asked once.
	answers sync.Map
	// builds has a place for each install that may be under way.
	builds     chan struct{}
	announcing sync.Mutex
}

// New uses CacheDir. If there is no such folder, only an install fails.
func New() *Installer {
	in := &Installer{Announce: func(string) {}, Progress: func(string, int, int) {}, builds: make(chan struct{}, max(4, runtime.NumCPU()))}
	in.cache, in.cacheErr = CacheDir()
	return in
}

// job is one package on its way to being launchable.
type job struct {
	ctx context.Context
	*Package
	words    map[string]string // for the braces in a launcher's arguments
	versions map[string]string
	// argv and env are set by a package that says for itself how it is started.
	argv, env []string
	settings  map[string]launcher.BundleSetting
}

var installers = map[string]func(*Installer, *job) error{
	launcher.NPM:   (*Installer).installNPM,
	launcher.PyPI:  (*Installer).installPyPI,
	launcher.MCPB:  (*Installer).installBundle,
	launcher.Go:    (*Installer).installGo,
	launcher.Cargo: (*Installer).installCargo,
	launcher.Maven: (*Installer).installMaven,
}

// Target installs the package if need be and returns it under a launcher. If a toolchain is absent the
// target is skipped, and if an install fails it has an error.
func (in *Installer) Target(ctx context.Context, p *Package, launcherName string) *launcher.Target {
	target := &launcher.Target{Launcher: launcherName}
	j := &job{ctx: ctx, Package: p, words: map[string]string{}, versions: map[string]string{}}
	err := in.resolve(j, target)
	if absent, ok := errors.AsType[missing](err); ok {
		target.Skipped = string(absent)
	} else {
		target.Err = err
	}
	return target
}

func (in *Installer) resolve(j *job, target *launcher.Target) (err error) {
	l := findLauncher(j.Ecosystem, target.Launcher)
	if l == nil {
		return fmt.Errorf("%s cannot start a %s package; use %s", target.Launcher, j.Ecosystem, strings.Join(j.Launchers(true), ", "))
	}
	if err := cmp.Or(in.cacheErr, j.Inspect()); err != nil {
		return err
	}
	if l.network == asksRegistry && (j.Source != nil || j.Version != "" || j.Bin != "") {
		return fmt.Errorf("%s starts the latest release of a published package by its name; give no version and no --bin", l.name)
	}
	if l.network == asksRegistry && in.Sandbox != nil {
		return errors.New(l.name + " asks the registry at every start; choose another launcher")
	}
	j.words["name"] = j.Name
	if program := l.argv[0]; !strings.HasPrefix(program, "{") {
		j.versions[program], err = in.version(j.ctx, program)
		if err != nil {
			return err
		}
	}
	if err := installers[j.Ecosystem](in, j); err != nil {
		return err
	}
	if l.prepare != nil {
		if err := l.prepare(in, j); err != nil {
			return err
		}
	}
	target.Direct = l.direct
	target.Env = slices.Concat(in.toolEnv(), j.expand(l.env), j.env, j.Env)
	// Without this, a machine that forbids bytecode would recompile uv's installs, and not pip's, at every start.
	target.Env = append(target.Env, "PYTHONDONTWRITEBYTECODE=")
	if j.Source != nil {
		// The runtime's defaults are what is measured. Node would parse extra certificates at every start.
		target.Env = append(target.Env, "NODE_EXTRA_CA_CERTS=", "NODE_OPTIONS=", "PYTHONUNBUFFERED=")
	}
	if l.runtime != "node" {
		delete(j.versions, "node")
	}
	target.Argv = j.command(l)
	target.Install = &launcher.Install{
		Name:          j.bareName(),
		Ecosystem:     j.Ecosystem,
		Dir:           j.words["dir"],
		Entry:         j.words["entry"],
		Direct:        j.command(directOf(l)),
		BuildRequires: j.words["requires"],
		Runtime:       strings.TrimSpace(l.runtime + " " + j.versions[l.runtime]),
		Empty:         j.expand(l.empty),
		Versions:      j.versions,
		Stateless:     j.Stateless,
		Network:       l.network,
		Settings:      j.settings,
		Files:         j.sizes,
	}
	j.startByLink(target)
	target.Install.Bin, target.Install.Args = j.words["bin"], j.Args
	if j.Source == nil && forUsers[j.Ecosystem] != nil {
		target.Install.Command = j.expand(forUsers[j.Ecosystem])
	}
	if l.cold != nil {
		target.Install.Cold = slices.Concat(j.expand(l.cold), j.Args)
	}
	return j.countSource(target.Install)
}

var forUsers = map[string][]string{
	launcher.NPM:  {"npm", "install", "--global", "{spec}"},
	launcher.PyPI: {"uv", "tool", "install", "--compile-bytecode", "{spec}"},
}

func (j *job) command(l *launch) []string {
	if j.argv != nil {
		return slices.Concat(j.argv, j.Args)
	}
	if l.direct && !isScript(j.words["entry"]) {
		return slices.Concat([]string{j.words["entry"]}, j.Args)
	}
	return slices.Concat(j.expand(l.argv), j.Args)
}

func (j *job) countSource(install *launcher.Install) error {
	for _, name := range j.Counted {
		text, err := fs.ReadFile(j.Source, name)
		if err != nil {
			return err
		}
		install.SourceBytes += len(text)
		for line := range bytes.Lines(text) {
			if len(bytes.TrimSpace(line)) > 0 {
				install.SourceLines++
			}
		}
	}
	return nil
}

var placeholder = lazy.Regexp(`\{\w+\}`)

func (j *job) expand(template []string) (argv []string) {
	lookUp := func(braced string) string { return j.words[strings.Trim(braced, "{}")] }
	for _, word := range template {
		argv = append(argv, placeholder().ReplaceAllStringFunc(word, lookUp))
	}
	return argv
}

// isScript tells an interpreter's input from the native executables that some packages ship.
func isScript(entry string) bool {
	file, err := os.Open(entry)
	if err != nil {
		return true
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	return !slices.Contains(head[:n], 0)
}

// chooseBin picks the executable as npx does: the one asked for, the only one, or the one named like the package.
func (j *job) chooseBin(files map[string]string) error {
	names := slices.Sorted(maps.Keys(files))
	name := j.Bin
	if name == "" {
		name = path.Base(j.bareName())
		distinctFiles := slices.Compact(slices.Sorted(maps.Values(files)))
		if files[name] == "" && len(distinctFiles) == 1 {
			name = names[0]
		}
	}
	switch {
	case len(files) == 0:
		return fmt.Errorf("%s has no executable, so it cannot be started as a server; check the name", j.Name)
	case files[name] == "":
		return fmt.Errorf("choose one of the executables of %s with --bin: %s", j.Name, strings.Join(names, ", "))
	}
	j.words["bin"] = name
	j.words["entry"] = files[name]
	return nil
}

var sdkName = lazy.Regexp(`modelcontextprotocol|^(mcp|mcp-core|fastmcp|rmcp|zod|pydantic)$|/mcp-go$`)

// noteVersion keeps the versions that explain a result: the server's own and its SDK's.
func (j *job) noteVersion(name, version string) {
	isServer := j.Source == nil && strings.EqualFold(name, j.bareName())
	if version != "" && (isServer || sdkName().MatchString(name)) {
		j.versions[name] = version
	}
}

func (j *job) before() string { return j.Before.UTC().Format(time.RFC3339) }

// bareName is without the extras that a name on PyPI may have.
func (j *job) bareName() string {
	name, _, _ := strings.Cut(j.Name, "[")
	return name
}

// key is what an install of the package depends on, for once.
func (j *job) key(more ...string) []string {
	if !j.Before.IsZero() {
		more = append(more, j.before())
	}
	return append([]string{j.Ecosystem, j.Name, j.Version, j.freshness(), fingerprint(j.Source) + j.digest}, more...)
}

// foundPrograms notes a native build, which has the server and the empty program in bin.
func (j *job) foundPrograms(dir string) {
	j.words["dir"] = dir
	j.words["bin"] = j.Bin
	j.words["entry"] = filepath.Join(dir, "bin", executable(j.Bin))
	j.words["empty"] = filepath.Join(dir, "bin", executable("empty"))
}
