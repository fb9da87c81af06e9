// Package trace launches a server with its runtime's instruments, and says whose each moment of the start was.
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
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/launcher/server"
)

// The runtimes that have instruments.
const (
	Node   = "node"
	Python = "python"
	Go     = "go"
)

// Survey is what one untimed launch shows of a server.
type Survey struct {
	// Runtime is empty if it has no instruments, and Coarse then says why.
	Runtime, Version, Coarse string
	// Direct starts the server with no launcher. It is the target itself if that has none, and nil if it is unknown.
	Direct *launcher.Target
	// SetByLauncher names the variables that Direct has from the launcher.
	SetByLauncher []string
	// Entry is the file that the runtime was given.
	Entry string
	// Program, with its Flags before the entry and Args after it, ran in Dir. The two lists are known of Node alone.
	Program, Dir string
	Flags, Args  []string
	Imports      []Import
	// Uncompiled lists the Python files that had no bytecode, and UncompiledMS is the time that went into compiling them.
	Uncompiled   []string
	UncompiledMS float64
	// ChangeProcess lists the Python files whose import changed the environment, the working directory, sys.path or the root logger.
	ChangeProcess []string

	target *launcher.Target
	owners *owners
	// bundles are the author's files that hold packages, by their paths.
	bundles map[string]*bundle
	// first has the import that first asked for each file.
	first map[string]Import
	build *debug.BuildInfo
}

// Import is one file asking for another.
type Import struct {
	From, To string
	// Specifier is the name as the importer wrote it, and Line where. A package's lines are not looked up.
	Specifier string
	Line      int
	// Module is true of an import that Node's ES module loader served.
	Module bool
}

// NewSurvey starts the target once.
func NewSurvey(ctx context.Context, target *launcher.Target) (*Survey, error) {
	s := &Survey{target: target, owners: newOwners(&report{})}
	if target.URL != "" {
		s.Coarse = "the server was running already, so only the connection is timed"
		return s, nil
	}
	in, err := newInstruments()
	if err != nil {
		return nil, err
	}
	defer in.Remove()
	var listed time.Time
	var process proc.Server
	hooked := in.attachedTo(target, "MCPFINE_SURVEY=1")
	look := func(launch *connection.Connection, listing *wire.Listing) error {
		listed, process = listing.At(), launch.Process.Server()
		in.askForReports(ctx)
		return nil
	}
	if hook.Listed(ctx, hooked, look) != nil { // which may be the hook's doing, and no fault of the server's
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
	s.keepSettings(handedDown(process.Env, hooked, in.Path()))
	return s, nil
}

// IsLaunched reports whether something stands between the spawn and the runtime.
func (s *Survey) IsLaunched() bool { return s.Direct != s.target }

func (s *Survey) readProcess(process proc.Server) {
	s.setDirect(process.Argv, process.Dir, process.Program, process.Launched)
	build, err := buildinfo.ReadFile(process.Program)
	name := filepath.Base(process.Program)
	switch {
	case process.Elsewhere:
		s.Coarse = server.Elsewhere
	case err == nil:
		s.Runtime, s.Version, s.build = Go, strings.TrimPrefix(build.GoVersion, "go"), build
	case server.RuntimeOf(name).TakesHooks():
		s.Coarse = name + " gave no profile: it ignored the hook or cannot run with it, as with python -I or node --permission, " +
			"or was killed before it could write one"
	default:
		s.Coarse = "mcpfine has instruments for Node, Python and Go, and none for " + name
	}
}

func (s *Survey) readReport(r *report, listed float64) {
	if !server.RuntimeOf(r.Argv[0]).TakesHooks() { // another runtime that reads NODE_OPTIONS
		s.Coarse = "mcpfine has instruments for Node, Python and Go, and none for " + filepath.Base(r.Argv[0])
		s.setDirect(r.Argv, r.Dir, r.Argv[0], !s.startsProgram(r.Argv[0]))
		return
	}
	s.Runtime, s.Version, s.Entry, s.Uncompiled = r.Runtime, r.Version, r.Entry, r.Compiled
	s.ChangeProcess = r.Changing
	s.setDirect(r.Argv, r.Dir, r.Argv[0], !s.startsProgram(r.Argv[0]) || !s.hasArguments(r.Argv))
	s.owners = newOwners(r)
	s.Program, s.Dir = r.Argv[0], r.Dir
	if r.Runtime == Node {
		s.Flags, s.Args = r.Flags, r.Argv[min(len(r.Argv), 2+len(r.Flags)):]
		s.Imports = s.nodeImports(strings.TrimSuffix(r.file, ".json") + ".imports")
	} else {
		s.Imports = withSpecifiers(r.Imports)
	}
	s.Imports = slices.DeleteFunc(s.Imports, func(i Import) bool { return !filepath.IsAbs(i.To) || i.To == i.From })
	s.owners.adopt(s.Imports)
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

// findFirstImports takes only importers that have been reached already, so that the chains have no loop.
func (s *Survey) findFirstImports() {
	s.first = map[string]Import{}
	reached := map[string]bool{s.Entry: true}
	for _, i := range s.Imports {
		reached[i.From] = true
		if !reached[i.To] {
			reached[i.To], s.first[i.To] = true, i
		}
	}
}

// Chain lists the imports that lead from the entry to a file.
func (s *Survey) Chain(file string) (chain []Import) {
	for i, found := s.first[file]; found; i, found = s.first[i.From] {
		chain = append(chain, i)
	}
	slices.Reverse(chain)
	return chain
}

// Files lists all that was loaded.
func (s *Survey) Files() []string {
	files := map[string]bool{s.Entry: true}
	for _, i := range s.Imports {
		files[i.To] = true
	}
	delete(files, "")
	return slices.Sorted(maps.Keys(files))
}

// Via writes the chain to a file from the last of the author's own lines in it, naming each package once.
func (s *Survey) Via(file string) string {
	var steps []string
	for _, i := range s.Chain(file) {
		if s.Owner(i.From).Kind == record.PartOwn {
			steps = []string{s.Place(i.From, i.Line)}
		}
		steps = append(steps, s.Owner(i.To).Name)
	}
	return strings.Join(slices.Compact(steps), " > ")
}

// Owner says whose a file is.
func (s *Survey) Owner(file string) Part { return s.owners.of(file).Part }

// NodePackage returns the name and folder of the package that holds a file. Both are empty for the author's own files.
func (s *Survey) NodePackage(file string) (name, folder string) {
	if s.Owner(file).Kind != record.PartPackage {
		return "", ""
	}
	p := s.owners.nodePackageAt(filepath.Dir(file))
	return p.name, p.root
}

// IsGenerated is true of a console script, which an installer wrote.
func (s *Survey) IsGenerated(file string) bool { return file == s.Entry && s.owners.isConsoleScript() }

// Root is the folder of the author's own code.
func (s *Survey) Root() string { return s.owners.root }

// Place names a file without the folders that only say where it is installed, and its line if that is known.
func (s *Survey) Place(file string, line int) string {
	if line == 0 {
		return s.owners.of(file).file
	}
	return fmt.Sprint(s.owners.of(file).file, ":", line)
}

// UncompiledFolders lists the folders on Python's path, or the author's own packages in them, that hold Uncompiled.
func (s *Survey) UncompiledFolders() []string {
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
