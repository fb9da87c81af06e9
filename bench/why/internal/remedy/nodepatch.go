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
	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
)

// nodePatch is the files of one set of nodeChanges.
type nodePatch struct {
	*lab
	nodeChanges
	entry *jssource.Module
	// plan is nil without a bundle.
	plan *bundle.Plan
	// isBuilt is true if the build writes the entry.
	isBuilt bool
	// source takes the entry's own code, bundled is the bundle if there is one, and script is the new step of the build.
	source, bundled, script string
}

// reexports is true if the loader is only an export statement.
func (n nodePatch) reexports() bool {
	return n.isModule() && n.isBuilt && !n.cache && !checksIfMain(n.entry)
}

func (n nodePatch) fromEntry(path string) string {
	name, _ := filepath.Rel(filepath.Dir(n.Entry), path)
	return strconv.Quote("./" + filepath.ToSlash(name))
}

// loader is the new entry.
func (n nodePatch) loader() string {
	code := workshop.Read(n.Entry)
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
	words := inCommonJS
	if n.isModule() {
		words = inAModule
	}
	var body []string
	if n.bundle && !n.isBuilt { // the sources serve until there is a bundle
		body = append(body, fmt.Sprintf("const server = fs.existsSync(%s) ? %s : %s;", fmt.Sprintf(words.pathOf, server), server,
			n.fromEntry(n.source)))
		server = "server"
	}
	load := fmt.Sprintf(words.load, server)
	if checksIfMain(n.entry) {
		load = fmt.Sprintf(words.loadAsMain, server)
	}
	if n.isModule() && len(n.entry.Exports) > 0 {
		load = strings.Replace(load, "await import(", "const loaded = await import(", 1)
		for i, name := range n.entry.Exports {
			load += fmt.Sprintf("\nconst export%d = loaded[%q];\nexport { export%[1]d as %[3]s };", i, strings.Trim(name, `"'`), name)
		}
	}
	if n.cache {
		body = append(body, "modules.enableCompileCache?.();",
			"setTimeout(() => modules.flushCompileCache?.(), 2000).unref(); // in case the server never finishes loading",
			load, "modules.flushCompileCache?.(); // Node writes it only at a clean exit otherwise")
	} else {
		body = append(body, load)
	}
	for _, builtIn := range [][2]string{{"fs", "fs"}, {"modules", "module"}, {"url", "url"}} {
		if strings.Contains(strings.Join(body, " "), builtIn[0]+".") {
			lines = append(lines, fmt.Sprintf(words.builtIn, builtIn[0], builtIn[1]))
		}
	}
	return strings.Join(slices.Concat(lines, []string{""}, body), "\n") + "\n"
}

// dialect is how one kind of module writes the parts of a loader. loadAsMain is for a server that asks whether it is the program.
type dialect struct{ builtIn, pathOf, load, loadAsMain string }

var (
	inAModule = dialect{
		builtIn: `import %s from "node:%s";`, pathOf: "new URL(%s, import.meta.url)", load: "await import(%s);",
		loadAsMain: `const program = fs.existsSync(process.argv[1]) && fs.realpathSync(process.argv[1]);
if (program === url.fileURLToPath(import.meta.url)) process.argv[1] = url.fileURLToPath(new URL(%[1]s, import.meta.url));
await import(%[1]s);`,
	}
	inCommonJS = dialect{
		builtIn: `const %s = require("node:%s");`, pathOf: `__dirname + "/" + %s`, load: "module.exports = require(%s);",
		loadAsMain: `if (require.main === module) modules.runMain((process.argv[1] = require.resolve(%[1]s)));
else module.exports = require(%[1]s);`,
	}
)

func inJavaScript(value any) string {
	text, _ := json.Marshal(value, jsontext.WithIndent("  "))
	return string(text)
}

// buildStep can be run again, whether or not the compiler has rewritten the entry since.
func (n nodePatch) buildStep() string {
	text := `// The last step of the build, which makes the server start sooner.
import fs from "node:fs";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";
`
	if n.bundle {
		text += "import { execSync } from \"node:child_process\";\n"
	}
	text += "\nprocess.chdir(fileURLToPath(new URL(\"..\", import.meta.url)));\n"
	if n.isBuilt {
		text += fmt.Sprintf(`
const entry = %q;
const loader = %s.join("\n");
if (fs.readFileSync(entry, "utf8") !== loader) fs.copyFileSync(entry, %q);
fs.writeFileSync(entry, loader);
`, n.fromRoot(n.Entry), inJavaScript(strings.Split(n.loader(), "\n")), n.fromRoot(n.source))
	}
	if !n.bundle {
		return text
	}
	ending := filepath.Ext(n.bundled)
	name := strings.TrimSuffix(filepath.Base(n.bundled), ending)
	flags := slices.Concat([]string{n.fromRoot(n.source)}, n.plan.Flags, []string{
		"--sourcemap", "--outdir=" + n.fromRoot(filepath.Dir(n.Entry)), "--entry-names=" + name, "--chunk-names=" + name + "-part-[hash]",
		"--out-extension:.js=" + ending,
	})
	esbuild := "npx --yes esbuild@" + bundle.EsbuildVersion
	if cmp.Or(n.manifest().Get("devDependencies", "esbuild"), n.manifest().Get("dependencies", "esbuild")) != nil {
		esbuild = "npx esbuild"
	}
	return text + fmt.Sprintf(`
const folder = %q;
for (const old of fs.readdirSync(folder).filter((file) => file.startsWith(%q))) fs.rmSync(folder + "/" + old);

// A module that has native code or depends on its own path must stay external, and so must everything that it imports.
const flags = %s;
execSync([process.env.ESBUILD ?? %q, ...flags.map((flag) => JSON.stringify(flag))].join(" "), { stdio: "inherit" });
`, n.fromRoot(filepath.Dir(n.Entry)), name+"-part-", inJavaScript(flags), esbuild)
}

func (n nodePatch) edits() workshop.Edits {
	edits := workshop.Edits{}
	if !n.isBuilt {
		edits[n.source], edits[n.Entry] = workshop.Read(n.Entry), n.loader()
	}
	if n.isBuilt || n.bundle {
		edits[n.script] = n.buildStep()
	}
	path := filepath.Join(n.Root(), "package.json")
	if text := workshop.Read(path); text != "" && n.editedManifest(text) != text {
		edits[path] = n.editedManifest(text)
	}
	return edits
}

var (
	buildScript  = lazy.Regexp(`(?s)"scripts"\s*:\s*\{.*?"build"\s*:\s*"(?:[^"\\]|\\.)*`)
	scriptsStart = lazy.Regexp(`"scripts"\s*:\s*\{(\s*)`)
	filesStart   = lazy.Regexp(`"files"\s*:\s*\[(\s*)`)
	objectStart  = lazy.Regexp(`\{(\s*)`)
)

// withFirstMember puts one at the start of an object or array, laid out as the next is.
func withFirstMember(text string, start *regexp.Regexp, member string) string {
	at := start.FindStringSubmatchIndex(text)
	if !strings.ContainsAny(text[at[1]:at[1]+1], "]}") {
		member += "," + cmp.Or(text[at[2]:at[3]], " ")
	}
	return text[:at[1]] + member + text[at[1]:]
}

// editedManifest changes the text, so that the rest of it stays as the author has laid it out.
func (n nodePatch) editedManifest(text string) string {
	manifest, step := n.manifest(), "node "+n.fromRoot(n.script)
	switch {
	case manifest == nil:
		return text
	case !n.isBuilt && !n.bundle:
	case manifest.Get("scripts", "build") != nil:
		end := buildScript().FindStringIndex(text)[1]
		text = text[:end] + " && " + step + text[end:]
	case manifest.Get("scripts").Is('{'):
		text = withFirstMember(text, scriptsStart(), `"build": "`+step+`"`)
	default:
		text = withFirstMember(text, objectStart(), `"scripts": { "build": "`+step+`" }`)
	}
	for _, path := range []string{n.source, n.bundled} { // a list of files must ship the new ones
		name := n.fromRoot(path)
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
	entry := n.fromRoot(n.Entry)
	how := []string{fmt.Sprintf("%s becomes a small loader, and its code moves to %s.", entry, filepath.Base(n.source))}
	if n.cache {
		how = append(how, "The loader turns on Node's compile cache, and flushes it.")
	}
	if n.bundle {
		how = append(how, fmt.Sprintf("A last step of npm run build bundles the server into %s, with a source map.", n.fromRoot(n.bundled)))
	}
	if n.bundle && !n.isBuilt {
		how = append(how, "Run that build after each change, and have git ignore the bundle.")
	}
	if !n.bundle || len(n.plan.External) == 0 {
		return how
	}
	how = append(how, "Outside the bundle: "+strings.ReplaceAll(show.FirstFew(n.plan.External, 6), ";", ",")+".")
	for _, reason := range n.plan.Reasons[:min(3, len(n.plan.Reasons))] {
		how = append(how, "  "+reason+".")
	}
	return how
}
