package bundle

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

type files = map[string]string

var installed = regexp.MustCompile(`^.*/node_modules/([^/]+)`)

// planOf returns the external imports of a project whose entry point is main.mjs, or the reason why it cannot be bundled.
func planOf(t *testing.T, project files, loaded ...[2]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Check(t, err)
	for name, content := range project {
		testenv.Write(t, root, name, content)
	}
	s := Server{Root: root, Entry: filepath.Join(root, "main.mjs"), IsESM: true, PackageOf: func(file string) (string, string) {
		if match := installed.FindStringSubmatch(file); match != nil {
			return match[1], match[0]
		}
		return "", ""
	}}
	for _, pair := range loaded {
		s.Loaded = append(s.Loaded, [2]string{filepath.Join(root, pair[0]), filepath.Join(root, pair[1])})
	}
	plan, err := New(s)
	if err != nil {
		return err.Error()
	}
	return "external: " + strings.Join(plan.External, " ")
}

func TestLocationDependentModulesStayOutsideWithTheirImports(t *testing.T) {
	const beside = "exports.file = __dirname + '/data';"
	for want, project := range map[string]files{
		"external: ": {
			"main.mjs": `import "./near.mjs"; import("not-installed"); import a from "a";`, "node_modules/a/index.js": "",
			"near.mjs": `export const data = new URL("data", import.meta.url);`,
		},
		"external: ./lib/report.mjs ./store.mjs": {
			"main.mjs": `import {} from "./store.mjs"; import {} from "./lib/report.mjs";`, "store.mjs": "export const rows = [];",
			"lib/report.mjs": `import { rows } from "../store.mjs"; export const data = new URL("data", import.meta.url);`,
		},
		"external: ./reset.mjs": {"main.mjs": `import { x } from "./reset.mjs";`, "reset.mjs": "export const x = import.meta.main;"},
		// Only a needs b, so the bundle cannot count on finding b.
		"external: a": {
			"main.mjs": `import a from "a";`, "node_modules/a/index.js": "require('b')", "node_modules/b/index.js": beside,
		},
		"external: b": {
			"main.mjs": `import a from "a"; import b from "b";`, "node_modules/a/index.js": "require('b')",
			"node_modules/b/index.js": beside,
		},
		"external: a b": {
			"main.mjs": `import a from "a"; import b from "b";`, "node_modules/a/index.js": "require('b')", "node_modules/b/index.js": "",
			"node_modules/a/node_modules/b/index.js": beside,
		},
		"external: native shared": {
			"main.mjs": `import a from "native"; import b from "shared";`, "node_modules/shared/index.js": "",
			"node_modules/native/index.js": "require('./a.node')", "node_modules/native/a.node": "",
			"node_modules/native/package.json": `{"dependencies": {"shared": "1"}}`,
		},
		"external: ./env.mjs late": {
			"main.mjs": `import "./env.mjs"; import late from "late";`, "env.mjs": "process.env.A = 'b';",
			"node_modules/late/index.js": beside,
		},
		"external: ./config.mjs late": {
			"main.mjs":                     `import { url } from "./config.mjs"; import late from "late"; console.log(url);`,
			"node_modules/late/index.js":   beside,
			"config.mjs":                   `import dotenv from "dotenv"; export const url = dotenv.config().url;`,
			"node_modules/dotenv/index.js": "exports.config = () => fill(process.env);",
		},
		"external: ./notes.json": {"main.mjs": `import "./store.cjs";`, "store.cjs": `require("./notes.json");`,
			"notes.json": "[]"},
		"plugins.mjs loads modules in a way": {"main.mjs": `import "./plugins.mjs";`, "plugins.mjs": "export const f = (x) => import(x);"},
		"the entry point cannot be bundled, because lib/a.mjs looks for files": {
			"main.mjs": `import("./lib/a.mjs");`, "lib/a.mjs": `import "../main.mjs"; export const dir = import.meta.dirname;`,
		},
		"env.mjs must run before the modules that follow it, and bundling would change": {
			"main.mjs": `import "./env.mjs"; import { a } from "./shared.mjs"; console.log(a); import("./late.mjs");`,
			"env.mjs":  "process.env.A = 'b';", "shared.mjs": "export const a = process.env.A;",
			"late.mjs": `export { a } from "./shared.mjs";`,
		},
	} {
		if got := planOf(t, project); got != want && (strings.HasPrefix(want, "external") || !strings.HasPrefix(got, want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestImportsOfAPreloadedModuleStayOutside(t *testing.T) {
	project := files{"main.mjs": `import a from "a";`, "node_modules/a/index.js": ""}
	testenv.Equal(t, planOf(t, project, [2]string{"tracing.mjs", "node_modules/a/index.js"}), "external: a")
}

func TestThePatchNamesTheBuiltInVersionOfEsbuild(t *testing.T) {
	if !strings.Contains(testenv.Read(t, testenv.Root, "go.mod"), "github.com/evanw/esbuild v"+EsbuildVersion+"\n") {
		t.Error("go.mod has a different esbuild version than EsbuildVersion")
	}
}
