package remedy

import (
	"context"
	"errors"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

const esbuildVersion = "0.28.2"

var (
	ownLocation  = lazy.Regexp(`__dirname|__filename|import\.meta\.(url|dirname|filename|resolve)|require\.resolve`)
	unresolved   = lazy.Regexp(`Could not resolve "([^".][^"]*)"`)
	nativeFile   = lazy.Regexp(`No loader is configured for "\.node" files: (\S+)`)
	esbuildError = lazy.Regexp(`\[ERROR\] (.*)`)
)

// bundling is how a server can be bundled without moving what it looks for beside itself.
type bundling struct {
	esbuild []string
	// folder is where the bundle goes. What is external stays outside it.
	folder   string
	external []string
}

// findEsbuild prefers the project's own, and then one on PATH.
func (l *lab) findEsbuild(ctx context.Context) ([]string, error) {
	for _, name := range []string{filepath.Join(l.Root(), "node_modules", ".bin", "esbuild"), "esbuild"} {
		if path, err := exec.LookPath(name); err == nil {
			return []string{path}, nil
		}
	}
	const patience = 40 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the registry did not answer"))
	defer cancel()
	fetched := l.Installer.Target(ctx, &install.Package{Ecosystem: launcher.NPM, Name: "esbuild", Version: esbuildVersion}, "node")
	if fetched.Err != nil || fetched.Skipped != "" {
		return nil, notTried("esbuild could not be fetched; put it on PATH, or try again with a network")
	}
	return fetched.Argv, nil
}

// planBundle looks at all that a bundle would hold, and not only at what the start loads, since a call may need the rest.
func (l *lab) planBundle(ctx context.Context) (b bundling, err error) {
	b.esbuild, err = l.findEsbuild(ctx)
	if err != nil {
		return b, err
	}
	inputs, err := l.inputsOfABundle(ctx, &b)
	if err != nil {
		return b, err
	}
	rooted := map[string][]string{} // the author's files that look beside themselves, by folder
	for _, file := range inputs {
		owner, looks := l.Owner(file), looksBesideItself(workshop.Read(file))
		if owner.Kind == record.PartOwn && looks {
			rooted[filepath.Dir(file)] = append(rooted[filepath.Dir(file)], file)
		} else if owner.Kind != record.PartOwn && (looks || l.hasNativeCode(file)) {
			b.external = append(b.external, owner.Name)
		}
	}
	b.folder = filepath.Dir(l.Entry)
	if folders := slices.Sorted(maps.Keys(rooted)); len(folders) > 0 && rooted[b.folder] == nil {
		b.folder = folders[0]
	}
	delete(rooted, b.folder)
	for _, files := range rooted {
		for _, file := range files {
			b.external = append(b.external, "./"+l.fromRoot(file))
		}
	}
	slices.Sort(b.external)
	b.external = slices.Compact(b.external)
	return b, nil
}

// harmless matches a line of a comment, one that asks first whether the name exists, and a require that only loads a package.
var harmless = lazy.Regexp(`^\s*(//|/?\*)|typeof __(dir|file)name|createRequire\(\s*import\.meta\.url\s*\)\(\s*["'][\w@]`)

func looksBesideItself(code string) bool {
	const minified = 500 // a line that is so long has more in it than the harmless part
	for line := range strings.Lines(code) {
		mayLook := strings.Contains(line, "name") || strings.Contains(line, "import.meta") || strings.Contains(line, ".resolve")
		if mayLook && ownLocation().MatchString(line) && (len(line) > minified || !harmless().MatchString(line)) {
			return true
		}
	}
	return false
}

var packageFolder = lazy.Regexp(`^.*[/\\]node_modules[/\\](@[^/\\]+[/\\])?[^/\\]+`)

func (l *lab) hasNativeCode(file string) bool {
	folder := packageFolder().FindString(file)
	return folder != "" && slices.ContainsFunc([]string{"binding.gyp", "prebuilds"}, func(name string) bool {
		return paths.Exists(folder, name)
	})
}

// inputsOfABundle makes one in the scratch folder. A package that is not installed, or that loads native code, becomes external.
func (l *lab) inputsOfABundle(ctx context.Context, b *bundling) (files []string, err error) {
	listed := l.Scratch("inputs.json")
	for range 3 {
		argv := slices.Concat(b.esbuild, []string{l.Entry, "--outdir=" + l.Scratch("first"), "--metafile=" + listed, "--log-limit=0"},
			l.esbuildFlags(b.external))
		_, err = proc.Run(ctx, proc.Command{Argv: argv, Dir: l.Root()})
		_, output := proc.AsRunError(err)
		if err == nil {
			break
		}
		if match := esbuildError().FindStringSubmatch(output); match != nil {
			err = errors.New("esbuild failed: " + match[1])
		}
		for _, match := range unresolved().FindAllStringSubmatch(output, -1) {
			b.external = append(b.external, match[1])
		}
		for _, match := range nativeFile().FindAllStringSubmatch(output, -1) {
			b.external = append(b.external, l.Owner(filepath.Join(l.Root(), match[1])).Name)
		}
	}
	metafile, _ := jsontree.Parse([]byte(workshop.Read(listed)))
	for _, input := range metafile.Get("inputs").Items() {
		files = append(files, filepath.Join(l.Root(), input.Key))
	}
	return files, err
}

// CommonJS packages inside an ES module still call require.
const requireBanner = `var require = (await import('node:module')).createRequire(import.meta.url);`

// esbuildFlags split an ES module's bundle at each import(), so that what the server loads late is not read at the start.
func (l *lab) esbuildFlags(external []string) []string {
	flags := []string{"--bundle", "--platform=node", "--log-level=error"}
	if l.isModule() {
		flags = append(flags, "--format=esm", "--splitting", "--define:import.meta.main=true", "--banner:js="+requireBanner)
	}
	for _, name := range external {
		flags = append(flags, "--external:"+name)
	}
	return flags
}
