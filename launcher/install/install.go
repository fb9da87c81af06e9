// Package install installs servers into the cache from a registry, an archive or source, and builds each launcher's command.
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
	// Archive is the path of a .tgz, .whl or .mcpb file, and digest is the hash of its contents.
	Archive string
	digest  string
	// sizes has the size of each file in the archive, keyed by name.
	sizes map[string]int64
	// Source contains the files of a server that is not published to a registry.
	Source fs.FS
	// Counted lists the files in Source that count as the server's source code.
	Counted []string
	// Bin selects the executable if the package has several.
	Bin  string
	Args []string
	// Env contains K=V pairs for the server.
	Env []string
	// With lists more packages to install alongside the server.
	With []string
	// Before, if set, excludes releases published after that time, for dependencies too.
	Before time.Time
	// Stateless declares that the server stores no data, so it is safe to kill it or to run several copies.
	Stateless bool
	// IsProgram marks a host application, whose install scripts are never run. Bytes is its approximate size on disk.
	IsProgram bool
	Bytes     int64
}

// Installer installs each package once, into its own directory in the cache. It is safe for concurrent use.
type Installer struct {
	// Announce is called before each install starts. Calls are never concurrent.
	Announce func(string)
	// Progress is called with the number of MB installed so far during a large install. Calls are never concurrent.
	Progress func(step string, done, total int)
	// Sandbox, if set, confines a published package's own code while the package is installed.
	Sandbox *sandbox.Sandbox

	cache    string
	cacheErr error
	// queries caches the output of toolchain commands, so that each runs once.
	queries sync.Map
	// builds is a semaphore that limits the number of concurrent installs.
	builds     chan struct{}
	announcing sync.Mutex
}

// New returns an Installer that uses CacheDir. If CacheDir fails, the error is reported only when something is installed.
func New() *Installer {
	in := &Installer{Announce: func(string) {}, Progress: func(string, int, int) {}, builds: make(chan struct{}, max(4, runtime.NumCPU()))}
	in.cache, in.cacheErr = CacheDir()
	return in
}

// job is the state of one package while it is installed and prepared for a launcher.
type job struct {
	ctx context.Context
	*Package
	placeholders map[string]string // values for the {placeholders} in a launcher's arguments
	versions     map[string]string
	// argv and env are set for a bundle, whose manifest specifies its own command.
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

// Target installs the package if needed, and returns a target that starts it with the named launcher. A missing toolchain sets
// the target's Skipped, and a failed install sets its Err.
func (in *Installer) Target(ctx context.Context, p *Package, launcherName string) *launcher.Target {
	target := &launcher.Target{Launcher: launcherName}
	j := &job{ctx: ctx, Package: p, placeholders: map[string]string{}, versions: map[string]string{}}
	err := in.resolve(j, target)
	if absent, ok := errors.AsType[missingToolError](err); ok {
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
	if l.network == usesRegistry && (j.Source != nil || j.Version != "" || j.Bin != "") {
		return fmt.Errorf("%s always starts the latest published release of a package; omit the version and --bin", l.name)
	}
	if l.network == usesRegistry && in.Sandbox != nil {
		return errors.New(l.name + " contacts the registry on every launch, but the sandbox has no network; choose another launcher")
	}
	j.placeholders["name"] = j.Name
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
	// If the user's environment disables bytecode, packages installed by uv (but not by pip) would be recompiled on every launch.
	target.Env = append(target.Env, "PYTHONDONTWRITEBYTECODE=")
	if j.Source != nil {
		// Measure the runtime with its default settings. For example, Node would parse extra certificates on every launch.
		target.Env = append(target.Env, "NODE_EXTRA_CA_CERTS=", "NODE_OPTIONS=", "PYTHONUNBUFFERED=")
	}
	if l.runtime != "node" {
		delete(j.versions, "node")
	}
	target.Argv = j.command(l)
	target.Install = &launcher.Install{
		Name:          j.bareName(),
		Ecosystem:     j.Ecosystem,
		Dir:           j.placeholders["dir"],
		Entry:         j.placeholders["entry"],
		Direct:        j.command(directOf(l)),
		BuildRequires: j.placeholders["requires"],
		Runtime:       strings.TrimSpace(l.runtime + " " + j.versions[l.runtime]),
		Empty:         j.expand(l.empty),
		Versions:      j.versions,
		Stateless:     j.Stateless,
		Network:       l.network,
		Settings:      j.settings,
		Files:         j.sizes,
	}
	j.startByLink(target)
	target.Install.Bin, target.Install.Args = j.placeholders["bin"], j.Args
	if j.Source == nil && userInstallCommands[j.Ecosystem] != nil {
		target.Install.Command = j.expand(userInstallCommands[j.Ecosystem])
	}
	if l.cold != nil {
		target.Install.Cold = slices.Concat(j.expand(l.cold), j.Args)
	}
	return j.countSource(target.Install)
}

// userInstallCommands has the command that a user would run to install a published package permanently.
var userInstallCommands = map[string][]string{
	launcher.NPM:  {"npm", "install", "--global", "{spec}"},
	launcher.PyPI: {"uv", "tool", "install", "--compile-bytecode", "{spec}"},
}

func (j *job) command(l *launch) []string {
	if j.argv != nil {
		return slices.Concat(j.argv, j.Args)
	}
	if l.direct && !isScript(j.placeholders["entry"]) {
		return slices.Concat([]string{j.placeholders["entry"]}, j.Args)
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
	lookUp := func(braced string) string { return j.placeholders[strings.Trim(braced, "{}")] }
	for _, word := range template {
		argv = append(argv, placeholder().ReplaceAllStringFunc(word, lookUp))
	}
	return argv
}

// isScript reports whether a file is text for an interpreter. Some packages ship a native executable instead.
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

// chooseBin picks the executable as npx does: the requested one, the only one, or the one named after the package.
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
		return fmt.Errorf("cannot tell which executable of %s to run; choose one with --bin: %s", j.Name, strings.Join(names, ", "))
	}
	j.placeholders["bin"] = name
	j.placeholders["entry"] = files[name]
	return nil
}

var sdkName = lazy.Regexp(`modelcontextprotocol|^(mcp|mcp-core|fastmcp|rmcp|zod|pydantic)$|/mcp-go$`)

// noteVersion records a package's version if it helps to explain a result, that is, if the package is the server or its SDK.
func (j *job) noteVersion(name, version string) {
	isServer := j.Source == nil && strings.EqualFold(name, j.bareName())
	if version != "" && (isServer || sdkName().MatchString(name)) {
		j.versions[name] = version
	}
}

func (j *job) before() string { return j.Before.UTC().Format(time.RFC3339) }

// bareName returns the package name without PyPI extras such as "[cli]".
func (j *job) bareName() string {
	name, _, _ := strings.Cut(j.Name, "[")
	return name
}

// key returns the cache key for Installer.once: everything that the install depends on.
func (j *job) key(more ...string) []string {
	if !j.Before.IsZero() {
		more = append(more, j.before())
	}
	return append([]string{j.Ecosystem, j.Name, j.Version, j.freshness(), fingerprint(j.Source) + j.digest}, more...)
}

// setBinaryPaths records the paths of a native build, whose bin folder contains the server and the empty program.
func (j *job) setBinaryPaths(dir string) {
	j.placeholders["dir"] = dir
	j.placeholders["bin"] = j.Bin
	j.placeholders["entry"] = filepath.Join(dir, "bin", executable(j.Bin))
	j.placeholders["empty"] = filepath.Join(dir, "bin", executable("empty"))
}
