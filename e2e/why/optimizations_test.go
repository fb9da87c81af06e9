package why

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func optimizationOf(t *testing.T, why *record.Why, id string) record.Remedy {
	t.Helper()
	i := slices.IndexFunc(why.Remedies, func(r record.Remedy) bool { return r.ID == id })
	if i < 0 {
		t.Fatalf("no %s in %+v", id, why.Remedies)
	}
	return why.Remedies[i]
}

func TestMissingBytecodeIsAWarningAndAnOptimization(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	var large strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&large, "def f%d(a, b):\n    return [a + b * %d, {a: b}, (a, b, a - b)]\n", i, i)
	}
	e2e.Project(t, map[string]string{
		"large.py": large.String(), "rarely.py": testenv.PythonSleep,
		"server.py": "import large\nimport rarely\nlarge.f1(1, 2)\ndef later():\n    rarely.go()\n" +
			testenv.PythonServer + "serve()",
	})
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	before := e2e.Shell(t, e2e.ListFiles)
	why := e2e.Measured(t, 0, "why", "--runs", "1", "python3 server.py").Targets[0].Why
	bytecode, lazy := optimizationOf(t, why, "bytecode"), optimizationOf(t, why, "lazy-imports")
	if bytecode.SavesMS == nil || optimizationOf(t, why, "pause-gc").SavesMS == nil ||
		!strings.Contains(lazy.How, "server.py:2: import rarely") ||
		!strings.Contains(bytecode.How, "PYTHONDONTWRITEBYTECODE") || strings.Contains(lazy.How, "large") ||
		e2e.Shell(t, e2e.ListFiles) != before {
		t.Errorf("%+v", why.Remedies)
	}
	e2e.Run(t, 0, "bench", "--runs", "1", "python3 server.py").Shows("because there is no cached bytecode")
	e2e.Shell(t, strings.Split(bytecode.How, "\n")[1])
	if got := e2e.Warned(e2e.Measured(t, 0, "bench", "--runs", "1", "python3 server.py").Targets[0]); got != "" {
		t.Errorf("after the printed change: %s", got)
	}
	testenv.Check(t, os.RemoveAll("__pycache__"))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "")
	if got := e2e.Warned(e2e.Measured(t, 0, "why", "--runs", "1", "--no-remedies", "python3 server.py").Targets[0]); got != "" {
		t.Errorf("when the first launch can cache its bytecode: %s", got)
	}
}

func TestAWrappersSettingsAreKeptAndItsSecretsMasked(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node", "npm")
	if runtime.GOOS != "linux" {
		t.Skip("reads another process's variables")
	}
	e2e.Project(t, map[string]string{
		"start.sh":       "export MODE=prod; cd app; exec node server.js --api-key k3yInTheWrapper",
		"app/server.js":  testenv.NodeServer + "serve(() => process.env.MODE);",
		"app/bundle.cjs": "// the author's own",
	})
	run := e2e.SavedRun(t, "why", "--runs", "1", "--call", "ask", "sh start.sh")
	why := e2e.ReadRun(t, run).Targets[0].Why
	direct, bundle := optimizationOf(t, why, "direct"), optimizationOf(t, why, "bundle")
	if direct.SavesMS == nil || !strings.Contains(direct.How, "sets MODE") ||
		!strings.Contains(direct.How, "/app && ") || !strings.Contains(bundle.How, "bundle-2.cjs") ||
		strings.Contains(testenv.Read(t, run), "k3yIn") {
		t.Errorf("%+v", why.Remedies)
	}
}

func TestAToolListBuiltFromASetStillGetsOptimizations(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	fromASet := strings.Replace(testenv.PythonServer, `"name": "ask"`, `"name": "ask", "description": " ".join(set("abcdefghijklmn"))`, 1)
	e2e.Project(t, map[string]string{"server.py": "import json\n" + fromASet + "serve()\n"})
	if target := e2e.Measured(t, 0, "why", "--runs", "2", "python3 server.py").Targets[0]; len(target.Why.Remedies) == 0 {
		t.Errorf("%+v", target.Warnings)
	}
}

// manyModules returns a package that spends its load time resolving files. Bundling saves that time.
func manyModules() map[string]string {
	files := map[string]string{"node_modules/many/package.json": `{"name": "many"}`, ".gitignore": "node_modules\ndist\n"}
	for i := range 2500 {
		files["node_modules/many/index.js"] += fmt.Sprintf("require('./m%d');", i)
		files[fmt.Sprintf("node_modules/many/m%d/index.js", i)] = fmt.Sprintf("exports.n = %d;", i)
	}
	return files
}

func TestAPatchAppliesAndKeepsTheStartCommand(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node", "npm")
	server := "import { text } from './lib/read.js';\nimport 'many';\n" + testenv.NodeServer + "serve(() => text);"
	for name, c := range map[string]struct{ scripts, entry, build string }{
		"a built entry":   {`"build": "rm -rf dist && cp -R src dist"`, "dist/server.js", "npm run build"},
		"a written entry": {``, "src/server.js", ""},
	} {
		t.Run(name, func(t *testing.T) {
			e2e.Repository(t, bench.Layered(manyModules(), map[string]string{
				"package.json":       `{"name": "mine", "type": "module", "scripts": {` + c.scripts + `}}`,
				"src/lib/beside.txt": "read from beside the module", "src/server.js": server,
				"src/lib/read.js": `import fs from "fs"; 
					export const text = fs.readFileSync(new URL("beside.txt", import.meta.url), "utf8");`,
			}))
			e2e.Shell(t, c.build)
			before, patch, out := e2e.Shell(t, e2e.ListFiles), filepath.Join(t.TempDir(), "p.diff"), t.TempDir()
			e2e.Run(t, 0, "why", "--call=ask", "--patch", patch, "--build", c.build, "--out", out, "node "+c.entry).
				Shows("Best optimization: Bundle the server", "Results were compared for 1 of 1 tool, and are unchanged.", "git apply")
			if e2e.Shell(t, e2e.ListFiles) != before || strings.Contains(testenv.Read(t, out, "run.json"), "diff --git") {
				t.Error("the project was written to, or its source is in the record")
			}
			e2e.Shell(t, "git apply "+patch+" && npm run build && node scripts/optimize-startup.mjs && rm -r node_modules")
			e2e.Run(t, 0, "tokens", "--call=ask", "--expect=read from beside", "node "+c.entry)
			if top := e2e.Shell(t, "go tool pprof -top "+filepath.Join(out, "startup.pprof")); !strings.Contains(top, "many/") {
				t.Error(top)
			}
		})
	}
}

func TestAServerThatChecksIfItIsTheMainModuleStillStarts(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node", "npm")
	for name, test := range map[string]string{
		"server.cjs": "require.main === module", "server.mjs": "import.meta.url === `file://${process.argv[1]}`",
	} {
		e2e.Project(t, map[string]string{name: testenv.NodeServer + "if (" + test + ") serve();"})
		why := e2e.Measured(t, 0, "why", "--runs=1", "node "+name).Targets[0].Why
		if bundle := optimizationOf(t, why, "bundle"); bundle.SavesMS == nil {
			t.Errorf("%s: %+v", name, bundle)
		}
	}
}

func TestAnEditThatChangesAResultIsRejected(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node", "npm")
	e2e.Project(t, map[string]string{"server.mjs": testenv.NodeServer + "serve(() => import.meta.url.slice(-10));"})
	why := e2e.Measured(t, 0, "why", "--runs=1", "--call=ask", "node server.mjs").Targets[0].Why
	testenv.Equal(t, optimizationOf(t, why, "bundle").Reason, "the result of ask changed")
}

// A copy that lost the preloaded module, or that had a link in place of a file, would start faster without any real saving.
func TestCopyingTheProjectDoesNotCreateAFalseSaving(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node", "npm")
	e2e.Project(t, map[string]string{
		"otel.js": testenv.NodeSleep, "data.txt": "", "notes.diff": "my notes",
		"mcp-charts": `const entries = require("fs").readdirSync(__dirname, { withFileTypes: true });
			if (entries.some((entry) => entry.name === "data.txt" &&
				entry.isFile())) {` + testenv.NodeSleep + "}" + testenv.NodeServer + "serve();",
	})
	const target = "node -r ./otel.js mcp-charts"
	e2e.Run(t, 2, "why", "--patch=notes.diff", target).Shows("which is not a diff")
	bundle := optimizationOf(t, e2e.Measured(t, 0, "why", "--runs=3", "--patch=p.diff", target).Targets[0].Why, "bundle")
	if _, err := os.Stat("p.diff"); err == nil || bundle.Outcome != record.RemedyInconclusive || bundle.After.MinMS < 400 {
		t.Errorf("%+v, and a patch: %v", bundle, err == nil)
	}
}

func TestAPythonPatchEditsTheSourcesAndNotTheInstalledCopy(t *testing.T) {
	script := pythonProject(t)
	sites, _ := filepath.Glob(".venv/lib/*/site-packages")
	code := "from __future__ import annotations\nimport outer\nimport decimal\ndef rarely():\n    return outer\n" +
		"def main():\n    decimal.Decimal()\n    serve()\n" + testenv.PythonServer
	testenv.Write(t, sites[0], "mine/cli.py", code)
	e2e.Shell(t, "mkdir src && cp -R "+sites[0]+"/mine src && git init -q")
	e2e.Run(t, 0, "why", "--patch=p.diff", script).
		Shows("mine/cli.py:2: import outer", "into the functions that use them, which adds up to", "to the first calls")
	e2e.Shell(t, "git apply p.diff && python3 -m py_compile src/mine/cli.py")
	if edited := testenv.Read(t, "src/mine/cli.py"); !strings.Contains(edited, "def rarely():\n    import outer\n") ||
		strings.Contains(edited, "    import decimal") {
		t.Error(edited)
	}
	testenv.Equal(t, testenv.Read(t, sites[0], "mine/cli.py"), code)
}

func TestAServerThatCannotLoadTheHookStillGetsABreakdown(t *testing.T) {
	testenv.Need(t, "node")
	flag := "--permission"
	if strings.HasPrefix(e2e.Shell(t, "node --version"), "v20.") {
		flag = "--experimental-permission"
	}
	dir := e2e.Project(t, map[string]string{"server.cjs": testenv.NodeServer + "serve();"})
	if why := split(t, "sh -c 'exec node "+flag+" --allow-fs-read="+dir+"/* server.cjs'"); !strings.Contains(why.Coarse,
		"cannot load mcpfine's hook") {
		t.Errorf("%+v", why)
	}
}
