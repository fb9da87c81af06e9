package remedy

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/show"
)

// bundler is the bundler that a project's build already uses.
type bundler struct {
	name string
	// config is the file with its options. It may be package.json, or a file that does not exist yet.
	config string
}

var (
	runsScript    = lazy.Regexp(`\b(?:npm|pnpm|yarn|bun)(?: run)? ([\w:.-]+)`)
	runsBundler   = lazy.Regexp(`(?:^|[\s&;(])(tsup|tsdown|vite|esbuild|rollup|rolldown|webpack|ncc|bun build|unbuild)(?:\s|$)([^&;]*)`)
	runsFile      = lazy.Regexp(`[\w./-]+\.[cm]?[jt]s\b`)
	configFlag    = lazy.Regexp(`(?:--config|-c)[ =](\S+)`)
	importEsbuild = lazy.Regexp(`(from|require\()\s*["']esbuild["']`)
)

// findBundler returns the first bundler that the build script runs, or nil.
func (o *optimizer) findBundler() *bundler {
	const mostDepth = 3
	if !o.HasSources() {
		return nil
	}
	scripts := o.Manifest().Get("scripts")
	command := scripts.Get("build").Str()
	for range mostDepth {
		command = runsScript().ReplaceAllStringFunc(command, func(call string) string {
			return cmp.Or(scripts.Get(runsScript().FindStringSubmatch(call)[1]).Str(), call)
		})
	}
	for _, name := range runsFile().FindAllString(command, -1) {
		if file := filepath.Join(o.Root(), name); importEsbuild().MatchString(workcopy.Read(file)) {
			return &bundler{"esbuild", file}
		}
	}
	match := runsBundler().FindStringSubmatch(command)
	if match == nil {
		return nil
	}
	if match[1] == "esbuild" {
		return &bundler{"esbuild", filepath.Join(o.Root(), "package.json")}
	}
	if flag := configFlag().FindStringSubmatch(match[2]); flag != nil {
		return &bundler{match[1], filepath.Join(o.Root(), flag[1])}
	}
	b := &bundler{name: match[1]}
	for _, ending := range []string{"ts", "mts", "cts", "js", "cjs", "mjs"} {
		b.config = filepath.Join(o.Root(), b.name+".config."+ending)
		if paths.Exists(b.config) {
			break
		}
	}
	return b
}

// inlineSlowPackages makes the project's bundler copy the packages that are slow because of their many files. It skips those that the
// moves already keep from loading.
func (o *optimizer) inlineSlowPackages(b *bundler, t *trial, moves []move) error {
	const fewestFiles = 10
	g, err := o.sources()
	if err != nil {
		g = o.graph()
	}
	ms, files, readsNames := map[string]float64{}, map[string]int{}, map[string]bool{}
	for file := range g.reach(g.roots, moves) {
		name, _ := o.NodePackage(file)
		ms[name], files[name] = ms[name]+g.costs[file], files[name]+1
		readsNames[name] = readsNames[name] || readsClassName().MatchString(workcopy.Read(file))
	}
	var wanted []string
	for _, dependency := range o.Manifest().Get("dependencies").Items() {
		if files[dependency.Key] >= fewestFiles && ms[dependency.Key] >= usefulShare*o.StartMS {
			wanted = append(wanted, dependency.Key)
		}
	}
	inlinable, err := bundle.Inlinable(o.bundleServer(), wanted)
	if err != nil {
		return err
	}
	maps.DeleteFunc(inlinable, func(_ string, packages []bundle.Package) bool {
		return noticesFor(packages) == "" || slices.ContainsFunc(packages, func(p bundle.Package) bool { return readsNames[p.Name] })
	})
	switch {
	case len(inlinable) == 0 && moves != nil && o.Chosen == nil:
		return errRedundant
	case len(inlinable) == 0:
		return noGain("no slow dependency can be added to your " + b.name + " bundle safely")
	}
	var packages []bundle.Package
	var names []string
	for _, name := range slices.Sorted(maps.Keys(inlinable)) {
		for _, p := range inlinable[name] {
			if !slices.Contains(names, p.Name) {
				packages, names = append(packages, p), append(names, p.Name)
			}
		}
	}
	var external []string
	for _, section := range []string{"dependencies", "optionalDependencies", "peerDependencies"} {
		for _, dependency := range o.Manifest().Get(section).Items() {
			if !slices.Contains(names, dependency.Key) {
				external = append(external, dependency.Key)
			}
		}
	}
	t.edits[b.config], err = b.inlining(current(t.edits, b.config), names, external)
	if err != nil {
		return notTried(fmt.Sprintf("%v; to bundle %s, change %s by hand", err, show.FirstNames(names, 3), o.FromRoot(b.config)))
	}
	notices, manifest := freePath(filepath.Join(o.Root(), "THIRD_PARTY_NOTICES"), ".txt"), filepath.Join(o.Root(), "package.json")
	t.edits[notices] = noticesFor(packages)
	if o.Manifest().Get("files").Is('[') {
		t.edits[manifest] = withFirstMember(current(t.edits, manifest), filesStart(), strconv.Quote(o.FromRoot(notices)))
	}
	t.how = append(t.how, fmt.Sprintf("%s makes %s copy the code that you use from %s into its output. The licenses ship in %s.",
		o.FromRoot(b.config), b.name, show.FirstNames(names, 6), o.FromRoot(notices)))
	return nil
}

// readsClassName matches code that takes a name from its class. A bundler may rename that class.
var readsClassName = lazy.Regexp(`\b(this\.constructor|new\.target)\.name\b`)

var licenseFile = lazy.Regexp(`(?i)^(licen[sc]e|copying|notice)\b`)

// noticesFor returns the license texts of packages, or "" if one of them has none.
func noticesFor(packages []bundle.Package) string {
	var notices []string
	for _, p := range packages {
		entries, _ := os.ReadDir(p.Folder)
		notice := ""
		for _, entry := range entries {
			if licenseFile().MatchString(entry.Name()) {
				notice += strings.TrimSpace(strings.ReplaceAll(workcopy.Read(filepath.Join(p.Folder, entry.Name())), "\r", "")) + "\n"
			}
		}
		if strings.TrimSpace(notice) == "" {
			return ""
		}
		notices = append(notices, "This package includes code from "+p.Name+":\n"+notice)
	}
	return strings.Join(notices, "\n")
}

var (
	optionsStart    = lazy.Regexp(`(?:defineConfig\(|export default |module\.exports = )\{(\s*)`)
	noExternalStart = lazy.Regexp(`\bnoExternal:\s*\[(\s*)`)
	ssrStart        = lazy.Regexp(`\bssr:\s*\{(\s*)`)
	externalList    = lazy.Regexp(`(?s)\bexternal:\s*\[.*?\]`)
	allExternal     = lazy.Regexp(`packages:\s*["']external["']`)
)

// inlining returns the bundler's configuration, changed so that it bundles the named packages. external has the other dependencies.
func (b *bundler) inlining(config string, names, external []string) (string, error) {
	quote := `"`
	if strings.Count(config, "'") > strings.Count(config, `"`) {
		quote = "'"
	}
	list := func(names []string) string { return quote + strings.Join(names, quote+", "+quote) + quote }
	edited := config
	for _, name := range names {
		item := regexp.MustCompile(`(\r?\n[ \t]*)?["']` + regexp.QuoteMeta(name) + `["'](, ?)?`)
		edited = externalList().ReplaceAllStringFunc(edited, func(list string) string { return item.ReplaceAllString(list, "") })
		edited = regexp.MustCompile(` --external:`+regexp.QuoteMeta(name)+`([ "])`).ReplaceAllString(edited, "$1")
	}
	option := "noExternal: [" + list(names) + "]"
	switch {
	case b.name == "esbuild" && strings.Contains(edited, " --packages=external"):
		return strings.Replace(edited, " --packages=external", strings.Join(slices.Insert(external, 0, ""), " --external:"), 1), nil
	case b.name == "esbuild" && allExternal().MatchString(edited) && !externalList().MatchString(edited) && external != nil:
		return allExternal().ReplaceAllLiteralString(edited, "external: ["+list(external)+"]"), nil
	case b.name == "esbuild" && edited != config:
		return edited, nil
	case !slices.Contains([]string{"tsup", "tsdown", "vite"}, b.name):
	case config == "" && b.name != "vite":
		return "export default { " + option + " };\n", nil
	case noExternalStart().MatchString(edited):
		return withFirstMember(edited, noExternalStart(), list(names)), nil
	case b.name == "vite" && ssrStart().MatchString(edited):
		return withFirstMember(edited, ssrStart(), option), nil
	case b.name == "vite" && optionsStart().MatchString(edited):
		return withFirstMember(edited, optionsStart(), "ssr: { "+option+" }"), nil
	case optionsStart().MatchString(edited):
		return withFirstMember(edited, optionsStart(), option), nil
	}
	return config, fmt.Errorf("mcpfine cannot edit this %s configuration", b.name)
}
