package remedy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/install"
)

const esbuildVersion = "0.28.2"

// CommonJS packages inside an ES module still call require.
const requireBanner = `const require=(await import("node:module")).createRequire(import.meta.url);`

var (
	moduleSyntax = lazy.Regexp(`(^|[;\n])\s*import\s*[\w{*"']|import\.meta`)
	ownLocation  = lazy.Regexp(`__dirname|__filename|import\.meta\.(url|dirname|filename)|require\.resolve`)
	unresolved   = lazy.Regexp(`Could not resolve "([^".][^"]*)"`)
	esbuildError = lazy.Regexp(`\[ERROR\] (.*)`)
)

func holds(file string, pattern *regexp.Regexp) bool {
	source, _ := os.ReadFile(file)
	return pattern.Match(source)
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

func (l *lab) bundle(context.Context) (trial, error) { return l.bundled() }

// makeBundle tries the places where the author's code looks for files beside itself. If none works, it leaves
// outside the packages that do the same.
func (l *lab) makeBundle(ctx context.Context) (t trial, err error) {
	esbuild, err := l.findEsbuild(ctx)
	if err != nil {
		return t, err
	}
	folders, native, rooted := l.whatLooksBesideItself()
	var firstFailure error
	for _, external := range slices.CompactFunc([][]string{native, rooted}, slices.Equal) {
		for _, folder := range folders {
			t, err = l.bundleInto(ctx, esbuild, folder, external)
			if err != nil {
				return t, err
			}
			err = l.check(ctx, t.target, l.Calls)
			if err == nil {
				return t, nil
			}
			firstFailure = cmp.Or(firstFailure, err)
		}
	}
	return t, firstFailure
}

// whatLooksBesideItself gives the folders for a bundle, the packages with native code, and all that depend on where they are.
func (l *lab) whatLooksBesideItself() (folders, native, rooted []string) {
	const mostFolders = 3
	add := func(list *[]string, item string) {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
	for _, file := range l.Files() {
		owner, isNative := l.Owner(file), filepath.Ext(file) == ".node"
		switch {
		case !isNative && !holds(file, ownLocation()):
		case owner.Kind == record.PartOwn:
			add(&folders, filepath.Dir(file))
		case isNative:
			add(&native, owner.Name)
			add(&rooted, owner.Name)
		default:
			add(&rooted, owner.Name)
		}
	}
	folders = folders[:min(len(folders), mostFolders)]
	add(&folders, filepath.Dir(l.Entry))
	return folders, native, rooted
}

// bundleInto splits an ES module's bundle at each import(), so that what the server loads late is not read at the start.
func (l *lab) bundleInto(ctx context.Context, esbuild []string, folder string, external []string) (trial, error) {
	entry, _ := filepath.Rel(l.Root(), l.Entry)
	name := freeBundleName(folder)
	args, ending := []string{entry, "--bundle", "--platform=node", "--entry-names=" + name}, ".cjs"
	if filepath.Ext(entry) == ".mjs" || holds(l.Entry, moduleSyntax()) {
		args, ending = append(args, "--format=esm", "--splitting", "--banner:js="+requireBanner), ".mjs"
	}
	built, err := os.MkdirTemp(l.Path(), "bundle")
	if err != nil {
		return trial{}, err
	}
	args, err = l.runEsbuild(ctx, esbuild, append(args, "--out-extension:.js="+ending), external, built)
	outdir, _ := filepath.Rel(l.Root(), folder)
	t := trial{how: []string{
		"Build a bundle, test it, and start that:",
		launcher.Join([]string{"cd", l.Root()}),
		launcher.Join(slices.Concat([]string{"npx", "esbuild@" + esbuildVersion}, args, []string{"--outdir=" + outdir})),
		launcher.Join(slices.Concat([]string{"node"}, l.flagsWithoutLoaders(), []string{filepath.Join(outdir, name+ending)}, l.Args)),
	}}
	if err != nil {
		return t, err
	}
	s, err := l.newShadow()
	if err != nil {
		return t, err
	}
	t.target = l.starting(l.flagsWithoutLoaders(), s.path(filepath.Join(folder, name+ending)))
	return t, s.putAll(built, folder)
}

// freeBundleName keeps the printed command from writing over a file of the author's.
func freeBundleName(folder string) string {
	name := "bundle"
	for n := 2; exists(filepath.Join(folder, name+".cjs")) || exists(filepath.Join(folder, name+".mjs")); n++ {
		name = fmt.Sprint("bundle-", n)
	}
	return name
}

// runEsbuild returns the arguments that made the bundle. An optional package that is not installed stays outside.
func (l *lab) runEsbuild(ctx context.Context, esbuild, args, external []string, outdir string) (used []string, err error) {
	for range 2 {
		used = slices.Clone(args)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(external))) {
			used = append(used, "--external:"+name)
		}
		argv := slices.Concat(esbuild, used, []string{"--log-level=error", "--outdir=" + outdir})
		_, runErr := proc.Run(ctx, proc.Command{Argv: argv, Dir: l.Root()})
		if runErr == nil {
			return used, nil
		}
		_, output := proc.AsRunError(runErr)
		err = runErr
		if match := esbuildError().FindStringSubmatch(output); match != nil {
			err = errors.New("esbuild failed: " + match[1])
		}
		for _, match := range unresolved().FindAllStringSubmatch(output, -1) {
			external = append(slices.Clone(external), match[1])
		}
	}
	return used, err
}

// flagsWithoutLoaders drops what TypeScript's runners add, which a bundle does not need.
func (l *lab) flagsWithoutLoaders() []string {
	if strings.HasSuffix(l.Entry, "ts") {
		return nil
	}
	return l.Flags
}

// starting is the direct launch with another entry.
func (l *lab) starting(flags []string, entry string) *launcher.Target {
	target := *l.Direct
	target.Argv, target.Dir = slices.Concat([]string{l.Program}, flags, []string{entry}, l.Args), l.Dir
	return &target
}
