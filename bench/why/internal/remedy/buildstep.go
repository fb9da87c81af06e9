package remedy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
)

// nodePatch generates the files for one set of nodeChanges.
type nodePatch struct {
	*optimizer
	nodeChanges
	entry *jssource.Module
	// plan is nil without a bundle.
	plan *bundle.Plan
	// source is where the entry point's code moves to, bundled is the bundle if there is one, and script is the new build step.
	source, bundled, script string
}

// reexports reports whether the loader can consist of export statements only.
func (n nodePatch) reexports() bool {
	return n.isModule() && n.IsBuilt && !n.cache && !checksIfMain(n.entry)
}

func (n nodePatch) fromEntry(path string) string {
	name, _ := filepath.Rel(filepath.Dir(n.Entry), path)
	return strconv.Quote("./" + filepath.ToSlash(name))
}

// loader returns the code of the new entry point.
func (n nodePatch) loader() string {
	code := workcopy.Read(n.Entry)
	lines := []string{"// The server's code is in " + filepath.Base(n.source) + "."}
	if shebang, _, _ := strings.Cut(code, "\n"); strings.HasPrefix(shebang, "#!") {
		lines = slices.Insert(lines, 0, strings.TrimSpace(shebang))
	}
	server := n.fromEntry(cmp.Or(n.bundled, n.source))
	if n.reexports() {
		lines = append(lines, "export * from "+server+";")
		if slices.Contains(n.entry.Exports, "default") {
			lines = append(lines, "export { default } from "+server+";")
		}
		return strings.Join(lines, "\n") + "\n"
	}
	syntax := commonJSSyntax
	if n.isModule() {
		syntax = esmSyntax
	}
	var body []string
	if n.bundle && !n.IsBuilt { // Fall back to the source until the bundle has been built.
		body = append(body, fmt.Sprintf("const server = fs.existsSync(%s) ? %s : %s;", fmt.Sprintf(syntax.pathOf, server), server,
			n.fromEntry(n.source)))
		server = "server"
	}
	load := fmt.Sprintf(syntax.load, server)
	if checksIfMain(n.entry) {
		load = fmt.Sprintf(syntax.loadAsMain, server)
	}
	if n.isModule() && len(n.entry.Exports) > 0 {
		load = strings.Replace(load, "await import(", "const loaded = await import(", 1)
		for i, name := range n.entry.Exports {
			load += fmt.Sprintf("\nconst export%d = loaded[%q];\nexport { export%[1]d as %[3]s };", i, strings.Trim(name, `"'`), name)
		}
	}
	if n.cache {
		body = append(body, "modules.enableCompileCache?.();",
			"setTimeout(() => modules.flushCompileCache?.(), 2000).unref(); // Save the cache even if loading never finishes.",
			load, "modules.flushCompileCache?.(); // Without this, Node only saves the cache on a clean exit.")
	} else {
		body = append(body, load)
	}
	for _, builtIn := range [][2]string{{"fs", "fs"}, {"modules", "module"}, {"url", "url"}} {
		if strings.Contains(strings.Join(body, " "), builtIn[0]+".") {
			lines = append(lines, fmt.Sprintf(syntax.builtIn, builtIn[0], builtIn[1]))
		}
	}
	return strings.Join(slices.Concat(lines, []string{""}, body), "\n") + "\n"
}

// loaderSyntax has the code templates of a loader for one module system. loadAsMain is for a server that checks whether it is the
// main module.
type loaderSyntax struct{ builtIn, pathOf, load, loadAsMain string }

var (
	esmSyntax = loaderSyntax{
		builtIn: `import %s from "node:%s";`, pathOf: "new URL(%s, import.meta.url)", load: "await import(%s);",
		loadAsMain: `const program = fs.existsSync(process.argv[1]) && fs.realpathSync(process.argv[1]);
if (program === url.fileURLToPath(import.meta.url)) process.argv[1] = url.fileURLToPath(new URL(%[1]s, import.meta.url));
await import(%[1]s);`,
	}
	commonJSSyntax = loaderSyntax{
		builtIn: `const %s = require("node:%s");`, pathOf: `__dirname + "/" + %s`, load: "module.exports = require(%s);",
		loadAsMain: `if (require.main === module) modules.runMain((process.argv[1] = require.resolve(%[1]s)));
else module.exports = require(%[1]s);`,
	}
)

func jsLiteral(value any) string {
	text, _ := json.Marshal(value, jsontext.WithIndent("  "))
	return string(text)
}

// buildStep returns the script that the patch adds to the build. It is safe to rerun, whether or not the entry point was recompiled.
func (n nodePatch) buildStep() string {
	text := `// Runs as the last step of the build, to make the server start faster.
import fs from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
`
	if n.bundle {
		text += "import { execSync } from \"node:child_process\";\n"
	}
	text += "\nprocess.chdir(fileURLToPath(new URL(\"..\", import.meta.url)));\n"
	if n.IsBuilt {
		text += fmt.Sprintf(`
const entry = %q;
const loader = %s.join("\n");
if (fs.readFileSync(entry, "utf8") !== loader) fs.copyFileSync(entry, %q);
fs.writeFileSync(entry, loader);
`, n.FromRoot(n.Entry), jsLiteral(strings.Split(n.loader(), "\n")), n.FromRoot(n.source))
	}
	if !n.bundle {
		return text
	}
	ending := filepath.Ext(n.bundled)
	name := strings.TrimSuffix(filepath.Base(n.bundled), ending)
	flags := slices.Concat([]string{n.FromRoot(n.source)}, n.plan.Flags, []string{
		"--sourcemap", "--sources-content=false", "--outdir=" + n.FromRoot(filepath.Dir(n.Entry)), "--entry-names=" + name,
		"--chunk-names=" + name + "-part-[hash]", "--out-extension:.js=" + ending, "--metafile=" + n.FromRoot(n.notices()),
	})
	esbuild := "npx --yes esbuild@" + bundle.EsbuildVersion
	if n.Manifest().Get("devDependencies", "esbuild") != nil || n.Manifest().Get("dependencies", "esbuild") != nil {
		esbuild = "npx esbuild"
	}
	return text + fmt.Sprintf(`
const folder = %q;
for (const old of fs.readdirSync(folder).filter((file) => file.startsWith(%q))) fs.rmSync(folder + "/" + old);

// A module that has native code or depends on its own path must stay external, and so must everything that it imports.
const flags = %s;
execSync([process.env.ESBUILD ?? %q, ...flags.map((flag) => JSON.stringify(flag))].join(" "), { stdio: "inherit" });

// Replace esbuild's list of the bundled files with the licenses of their packages.
const notices = %q;
const inputs = Object.keys(JSON.parse(fs.readFileSync(notices, "utf8")).inputs);
const packages = new Set(inputs.flatMap((file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+\//) ?? []));
const isLicense = (file) => /^(licen[sc]e|copying|notice)\b/i.test(file);
const licenses = (dir) => fs.readdirSync(dir).filter(isLicense).map((file) => fs.readFileSync(dir + file, "utf8"));
fs.writeFileSync(notices, [...packages].flatMap((dir) => [dir.split("node_modules/").at(-1), ...licenses(dir)]).join("\n\n"));
`, n.FromRoot(filepath.Dir(n.Entry)), name+"-part-", jsLiteral(flags), esbuild, n.FromRoot(n.notices()))
}

// notices returns the file in which the build step collects the licenses of the bundled packages.
func (n nodePatch) notices() string {
	return strings.TrimSuffix(n.bundled, filepath.Ext(n.bundled)) + ".licenses.txt"
}

func (n nodePatch) addTo(edits workcopy.Edits) {
	if !n.IsBuilt {
		edits[n.source], edits[n.Entry] = current(edits, n.Entry), n.loader()
	}
	if n.IsBuilt || n.bundle {
		edits[n.script] = n.buildStep()
	}
	path := filepath.Join(n.Root(), "package.json")
	if text := current(edits, path); text != "" && n.editedManifest(text) != text {
		edits[path] = n.editedManifest(text)
	}
}

var (
	buildScript  = lazy.Regexp(`(?s)"scripts"\s*:\s*\{.*?"build"\s*:\s*"(?:[^"\\]|\\.)*`)
	scriptsStart = lazy.Regexp(`"scripts"\s*:\s*\{(\s*)`)
	filesStart   = lazy.Regexp(`"files"\s*:\s*\[(\s*)`)
	objectStart  = lazy.Regexp(`\{(\s*)`)
)

// withFirstMember inserts a member at the start of a JSON object or array, with the same whitespace as the member that follows.
func withFirstMember(text string, start *regexp.Regexp, member string) string {
	at := start.FindStringSubmatchIndex(text)
	if !strings.ContainsAny(text[at[1]:at[1]+1], "]}") {
		member += "," + cmp.Or(text[at[2]:at[3]], " ")
	}
	return text[:at[1]] + member + text[at[1]:]
}

// editedManifest returns the patched package.json. It edits the text directly, to preserve the file's formatting.
func (n nodePatch) editedManifest(text string) string {
	manifest, step := n.Manifest(), "node "+n.FromRoot(n.script)
	switch {
	case manifest == nil:
		return text
	case !n.IsBuilt && !n.bundle:
	case manifest.Get("scripts", "build") != nil:
		end := buildScript().FindStringIndex(text)[1]
		text = text[:end] + " && " + step + text[end:]
	case manifest.Get("scripts").Is('{'):
		text = withFirstMember(text, scriptsStart(), `"build": "`+step+`"`)
	default:
		text = withFirstMember(text, objectStart(), `"scripts": { "build": "`+step+`" }`)
	}
	for _, path := range []string{n.source, n.bundled} { // If package.json has a "files" list, it must include the new files.
		name := n.FromRoot(path)
		ships := func(entry *jsontree.Node) bool {
			return strings.HasPrefix(name, strings.TrimRight(strings.TrimPrefix(entry.Str(), "./"), "/*")+"/")
		}
		if path != "" && manifest.Get("files").Is('[') && !slices.ContainsFunc(manifest.Get("files").Items(), ships) {
			text = withFirstMember(text, filesStart(), strconv.Quote(strings.TrimSuffix(name, filepath.Ext(name))+"*"))
		}
	}
	return text
}

func (n nodePatch) describe() []string {
	entry := n.FromRoot(n.Entry)
	how := []string{fmt.Sprintf("%s becomes a small loader, and its code moves to %s.", entry, filepath.Base(n.source))}
	if n.cache {
		how = append(how, "The loader enables Node's compile cache, and saves the cache once the server has loaded.")
	}
	if n.bundle {
		how = append(how, fmt.Sprintf("A new last step in npm run build bundles the server into %s, and collects the licenses in %s.",
			n.FromRoot(n.bundled), n.FromRoot(n.notices())))
	}
	if n.bundle && !n.IsBuilt {
		how = append(how, "Run npm run build after every change and in CI, and add the bundle to .gitignore.")
	}
	if !n.bundle || len(n.plan.External) == 0 {
		return how
	}
	how = append(how, "Not safe to bundle, and so left out: "+strings.ReplaceAll(show.FirstFew(n.plan.External, 6), ";", ",")+".")
	for _, reason := range n.plan.Reasons[:min(3, len(n.plan.Reasons))] {
		how = append(how, "  "+reason+".")
	}
	return how
}
