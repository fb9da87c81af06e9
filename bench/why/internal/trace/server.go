// Package trace launches a server with a profiler attached, and attributes its startup time to the launcher, the runtime,
// dependencies and the server's own code.
package trace

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"fmt"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// The runtimes that mcpfine can profile.
const (
	Node   = "node"
	Python = "python"
	Go     = "go"
)

// Server describes a server as seen in one traced, untimed launch: its runtime, its command line and its imports.
type Server struct {
	// Runtime is empty if the server cannot be profiled. Coarse then explains why.
	Runtime, Version, Coarse string
	// Direct starts the server without a launcher. It is the target itself if there is no launcher, and nil if the command is unknown.
	Direct *launcher.Target
	// Shim names the version manager's shim or the wrapper that the target's command resolves to, such as "pyenv shim". It is empty if
	// there is none.
	Shim string
	// SetByLauncher names the environment variables that Direct inherits from the launcher.
	SetByLauncher []string
	// Entry is the file that the runtime was given.
	Entry string
	// Program ran in Dir, with Flags before the entry point and Args after it. Flags and Args are only known for Node.
	Program, Dir string
	Flags, Args  []string
	Imports      []Import
	// Uncompiled lists the Python files that had no cached bytecode, and UncompiledMS is the time spent compiling them.
	Uncompiled   []string
	UncompiledMS float64
	// ChangeProcess lists the Python files whose import changed the environment, the working directory, sys.path or the root logger.
	ChangeProcess []string

	target *launcher.Target
	owners *owners
	// bundles has the server's own files that contain bundled dependencies, by path.
	bundles map[string]*bundle
	// first maps each file to the import that first loaded it.
	first map[string]Import
	build *debug.BuildInfo
}

// Import is one file importing another.
type Import struct {
	From, To string
	// Specifier is the imported name as written, and Line is its line number. Lines are not looked up inside Node dependencies.
	Specifier string
	Line      int
	// Source is the file and line that a source map gives for the import, if From has a map.
	Source string
	// Module is true if Node's ES module loader handled the import.
	Module bool
}

// Inspect launches the target once with import tracing, and describes the server.
func Inspect(ctx context.Context, target *launcher.Target) (*Server, error) {
	if target.URL != "" {
		const coarse = "the server was already running, so only the connection was timed"
		return &Server{target: target, owners: newOwners(&report{}), Coarse: coarse}, nil
	}
	return InspectStarted(ctx, target)
}

// InspectStarted is like Inspect, but also inspects an HTTP server that mcpfine starts.
func InspectStarted(ctx context.Context, target *launcher.Target) (*Server, error) {
	s := &Server{target: target, owners: newOwners(&report{})}
	in, err := newInstruments()
	if err != nil {
		return nil, err
	}
	defer in.Remove()
	var listed time.Time
	var process proc.Server
	hooked := in.attachedTo(target, "MCPFINE_SURVEY=1")
	look := func(launch *connection.Connection, listing *wire.Listing) error {
		listed, process = listing.At(), launch.Tree().Server()
		in.askForReports(ctx)
		return nil
	}
	if hook.Listed(ctx, hooked, look) != nil { // The hook may have caused the failure, so try again without it.
		if err := hook.Listed(ctx, target, look); err != nil {
			return nil, err
		}
	}
	r, err := in.serverReport(listed)
	switch {
	case err != nil:
		return nil, err
	case r == nil:
		s.readProcess(process)
	default:
		s.readReport(r, r.clockAt(listed))
	}
	s.inheritEnv(addedByLauncher(process.Env, hooked, in.Path()))
	return s, nil
}

// IsLaunched reports whether the target starts its runtime through a launcher or a shim.
func (s *Server) IsLaunched() bool { return s.Direct != s.target }

// readProcess describes a server that wrote no report, using only what the operating system shows of its process.
func (s *Server) readProcess(process proc.Server) {
	s.setDirect(process.Argv, process.Dir, process.Program, process.Launched)
	build, err := buildinfo.ReadFile(process.Program)
	name := filepath.Base(process.Program)
	switch {
	case process.Elsewhere:
		s.Coarse = server.Elsewhere
	case err == nil:
		s.Runtime, s.Version, s.build = Go, strings.TrimPrefix(build.GoVersion, "go"), build
	case server.RuntimeOf(name).TakesHooks():
		s.Coarse = name + " did not write a profile. Either it cannot load mcpfine's hook, as with python -I or node --permission, " +
			"or it was killed first"
	default:
		s.Coarse = label.NoProfiler(name)
	}
}

// readReport describes a server from its hook's report. listed is when the tool list arrived, on the report's clock.
func (s *Server) readReport(r *report, listed float64) {
	if !server.RuntimeOf(r.Argv[0]).TakesHooks() { // Some other runtimes also read NODE_OPTIONS.
		s.Coarse = label.NoProfiler(filepath.Base(r.Argv[0]))
		s.setDirect(r.Argv, r.Dir, r.Argv[0], !s.startsProgram(r.Argv[0]))
		return
	}
	s.Runtime, s.Version, s.Entry, s.Uncompiled = r.Runtime, r.Version, r.Entry, r.Compiled
	s.ChangeProcess = r.Changing
	s.setDirect(r.Argv, r.Dir, r.Argv[0], !s.startsProgram(r.Argv[0]) || !s.hasArguments(r.Argv))
	s.Shim = s.findShim(r.Argv)
	s.owners = newOwners(r)
	s.Program, s.Dir = r.Argv[0], r.Dir
	if r.Runtime == Node {
		s.Flags, s.Args = r.Flags, r.Argv[min(len(r.Argv), 2+len(r.Flags)):]
		s.Imports = s.nodeImports(strings.TrimSuffix(r.file, ".json") + ".imports")
	} else {
		s.Imports = withSpecifiers(r.Imports)
	}
	s.Imports = slices.DeleteFunc(s.Imports, func(i Import) bool { return !filepath.IsAbs(i.To) || i.To == i.From })
	s.owners.findOwnPackage(s.Imports)
	s.findFirstImports()
	if r.Runtime == Node {
		s.findBundles()
	}
	for _, step := range r.Spans {
		if step.Step == Compiling && step.To != 0 && step.To < listed {
			s.UncompiledMS += step.To - step.From
		}
	}
}

// findFirstImports records the import that first loaded each file. A file that has already been seen is skipped, so chains cannot loop.
func (s *Server) findFirstImports() {
	s.first = map[string]Import{}
	reached := map[string]bool{s.Entry: true}
	for _, i := range s.Imports {
		reached[i.From] = true
		if !reached[i.To] {
			reached[i.To], s.first[i.To] = true, i
		}
	}
}

// Chain returns the imports that lead from the entry point to a file.
func (s *Server) Chain(file string) (chain []Import) {
	for i, found := s.first[file]; found; i, found = s.first[i.From] {
		chain = append(chain, i)
	}
	slices.Reverse(chain)
	return chain
}

// Files returns every file that was loaded.
func (s *Server) Files() []string {
	files := map[string]bool{s.Entry: true}
	for _, i := range s.Imports {
		files[i.To] = true
	}
	delete(files, "")
	return slices.Sorted(maps.Keys(files))
}

// Via formats the import chain to a file. It starts at the last line of the server's own code, and names each dependency once.
func (s *Server) Via(file string) string {
	var steps []string
	for _, i := range s.Chain(file) {
		if s.Owner(i.From).Kind == record.PartOwn {
			steps = []string{cmp.Or(i.Source, s.Place(i.From, i.Line))}
		}
		steps = append(steps, s.Owner(i.To).Name)
	}
	return strings.Join(slices.Compact(steps), " > ")
}

// Owner returns the part that a file belongs to.
func (s *Server) Owner(file string) Part { return s.owners.of(file).Part }

// NodePackage returns the name and folder of the package that contains a file. Both are empty for the server's own files.
func (s *Server) NodePackage(file string) (name, folder string) {
	if s.Owner(file).Kind != record.PartPackage {
		return "", ""
	}
	p := s.owners.nodePackageAt(filepath.Dir(file))
	return p.name, p.root
}

// IsGenerated reports whether a file is a console script that an installer generated.
func (s *Server) IsGenerated(file string) bool { return file == s.Entry && s.owners.isConsoleScript() }

// Root returns the folder of the server's own code.
func (s *Server) Root() string { return s.owners.root }

// Place formats a file's name without its install location, followed by the line number if that is known.
func (s *Server) Place(file string, line int) string {
	if line == 0 {
		return s.owners.of(file).file
	}
	return fmt.Sprint(s.owners.of(file).file, ":", line)
}

// UncompiledFolders returns the folders to compile so that the Uncompiled files get bytecode. Each is an entry of sys.path or, for the
// server's own code, a top-level package or module in such an entry.
func (s *Server) UncompiledFolders() []string {
	folders := map[string]bool{}
	for _, file := range s.Uncompiled {
		root, name := s.owners.importRoot(file)
		top, _, _ := strings.Cut(name, "/")
		if root != "" && !isSiteFolder(root) && root != s.owners.library {
			root = filepath.Join(root, top)
		}
		folders[cmp.Or(root, file)] = true
	}
	return slices.Sorted(maps.Keys(folders))
}
