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

	"github.com/mcpfine/mcpfine/bench/why/internal/workshop"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
)

// nodePatch is the files of one set of nodeChanges.
type nodePatch struct {
	*lab
	nodeChanges
	bundling
	// isBuilt is true if the build writes the entry.
	isBuilt bool
	// source takes the entry's own code, bundled is the bundle if there is one, and script is the new step of the build.
	source, bundled, script string
}

func (n nodePatch) loadsStatically() bool { return n.isBuilt && !n.cache }

func (n nodePatch) fromEntry(path string) string {
	name, _ := filepath.Rel(filepath.Dir(n.Entry), path)
	return strconv.Quote("./" + filepath.ToSlash(name))
}

// loader is the new entry. In a project that is not built, it starts the sources until there is a bundle.
func (n nodePatch) loader() string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	code, target := workshop.Read(n.Entry), n.fromEntry(cmp.Or(n.bundled, n.source))
	if shebang, _, _ := strings.Cut(code, "\n"); strings.HasPrefix(shebang, "#!") {
		add("%s", strings.TrimSpace(shebang))
	}
	add("// The server's code is in %s.", filepath.Base(n.source))
	checksIfMain := strings.Contains(code, "process.argv[1]") || strings.Contains(code, "require.main")
	if n.isModule() && n.loadsStatically() && !checksIfMain {
		add("export * from %s;", target)
		if strings.Contains(code, "export default") || strings.Contains(code, " as default") {
			add("export { default } from %s;", target)
		}
		return strings.Join(lines, "\n") + "\n"
	}
	builtIn, here, load := `const %s = require("node:%[1]s");`, "__filename", "module.exports = require(server);"
	modules := `const modules = require("node:module");`
	if n.isModule() {
		builtIn, here, load = `import %s from "node:%[1]s";`, "url.fileURLToPath(import.meta.url)", "await import(url.pathToFileURL(server).href);"
		modules = `import modules from "node:module";`
		add(builtIn, "url")
	} else if checksIfMain {
		load = "modules.runMain(server);"
	}
	add(builtIn, "fs")
	add(builtIn, "path")
	if strings.Contains(load, "modules.") || n.cache {
		add("%s", modules)
	}
	add("\nconst here = %s;", here)
	candidates := target
	if n.bundle && !n.isBuilt {
		candidates += ", " + n.fromEntry(n.source)
	}
	add("const server = [%s].map((name) => path.join(path.dirname(here), name)).find((file) => fs.existsSync(file));", candidates)
	if checksIfMain {
		add("if (process.argv[1] && fs.realpathSync(process.argv[1]) === here) process.argv[1] = server;")
	}
	if n.cache {
		add("modules.enableCompileCache?.();")
		add("setTimeout(() => modules.flushCompileCache?.(), 2000).unref(); // in case the server never finishes loading")
	}
	add("%s", load)
	if n.cache {
		add("modules.flushCompileCache?.(); // Node writes it only at a clean exit otherwise")
	}
	return strings.Join(lines, "\n") + "\n"
}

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
	flags := slices.Concat([]string{n.fromRoot(n.source)}, n.esbuildFlags(n.external), []string{
		"--sourcemap", "--outdir=" + n.fromRoot(n.folder), "--entry-names=" + name, "--chunk-names=" + name + "-part-[hash]",
		"--out-extension:.js=" + ending,
	})
	esbuild := "npx --yes esbuild@" + esbuildVersion
	if cmp.Or(n.manifest().Get("devDependencies", "esbuild"), n.manifest().Get("dependencies", "esbuild")) != nil {
		esbuild = "npx esbuild"
	}
	return text + fmt.Sprintf(`
const folder = %q;
for (const old of fs.readdirSync(folder).filter((file) => file.startsWith(%q))) fs.rmSync(folder + "/" + old);

// A package that has native code, or that reads files beside itself, must stay external.
const flags = %s;
execSync([process.env.ESBUILD ?? %q, ...flags.map((flag) => JSON.stringify(flag))].join(" "), { stdio: "inherit" });
`, n.fromRoot(n.folder), name+"-part-", inJavaScript(flags), esbuild)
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
	if len(n.external) > 0 {
		how = append(how, "Outside the bundle: "+show.FirstFew(n.external, 6)+".")
	}
	return how
}
