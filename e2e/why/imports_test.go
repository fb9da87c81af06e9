package why

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// twoSlowPackages creates a project with two dependencies that each take 200 ms to load. The server needs one fast module of "dates" at
// startup, and only needs "images" in a function.
func twoSlowPackages(t *testing.T, more map[string]string) {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "node")
	e2e.NeedPrivateNetwork(t)
	e2e.Repository(t, bench.Layered(map[string]string{
		".gitignore":   "node_modules\n",
		"package.json": `{"name": "mine", "type": "module", "dependencies": {"dates": "1", "images": "1"}}`,
		"server.js": `import { format } from "dates";
import { resize } from "images";
const today = format(1);
export async function shrink(image) {
  return resize(image);
}
` + testenv.NodeServer + "serve(() => today);\n",
		"node_modules/dates/package.json": `{"type": "module", "sideEffects": false,
			"exports": {".": "./index.js", "./format": "./format.js"}}`,
		"node_modules/dates/index.js":      `export * from "./format.js"; export * from "./locales.js";`,
		"node_modules/dates/format.js":     `export function format(day) { return "day " + day }`,
		"node_modules/dates/locales.js":    testenv.NodeSleep + "export const locales = [];",
		"node_modules/images/package.json": `{"type": "module", "exports": "./index.js"}`,
		"node_modules/images/index.js":     testenv.NodeSleep + "export const resize = (image) => image;",
	}, more))
}

func TestTheDefaultPatchOnlyEditsImportsAndIsFormatted(t *testing.T) {
	twoSlowPackages(t, map[string]string{"node_modules/.bin/prettier": "#!/bin/sh\nsed 's/await import(/await import( /'"})
	testenv.Check(t, os.Chmod("node_modules/.bin/prettier", 0o700))
	e2e.Run(t, 0, "why", "--patch=p.diff", "node server.js").Shows("server.js:1", "server.js:2", "1 of 1 tool")
	testenv.Equal(t, e2e.Shell(t, "git apply p.diff && rm p.diff && git status --short"), " M server.js\n")
	edited := testenv.Read(t, "server.js")
	if !strings.HasPrefix(edited, "import { format } from \"dates/format\";\nconst today") ||
		!strings.Contains(edited, "{\n  const { resize } = await import( \"images\");\n") {
		t.Error(edited)
	}
}

func TestTheAuthorCanChooseAnOptimization(t *testing.T) {
	twoSlowPackages(t, nil)
	e2e.Run(t, 2, "why", "--remedy=faster", "node server.js").Shows("subpath-imports")
	e2e.Run(t, 0, "why", "--remedy=subpath-imports", "--patch=p.diff", "node server.js").Shows("Wrote the patch")
	if diff := testenv.Read(t, "p.diff"); !strings.Contains(diff, `"dates/format"`) || strings.Contains(diff, "await import") {
		t.Error(diff)
	}
}

// No --call names the tool, so only the generated calls can reveal the difference.
func TestAnImportStaysIfMovingItChangesAnyTool(t *testing.T) {
	twoSlowPackages(t, map[string]string{
		"node_modules/images/index.js": testenv.NodeSleep + "globalThis.unit = 'px'; export const resize = (image) => image;",
		"node_modules/dates/format.js": `export function format(day) { return day + globalThis.unit }`,
	})
	why := e2e.Measured(t, 0, "why", "--remedy=lazy-imports", "--patch=p.diff", "node server.js").Targets[0].Why
	testenv.Equal(t, optimizationOf(t, why, "lazy-imports").Reason, "the result of ask changed")
	if _, err := os.Stat("p.diff"); err == nil {
		t.Error("a patch was written")
	}
}

func TestImportsStayIfAnEditWouldSkipASideEffectOrMissAnUpdate(t *testing.T) {
	twoSlowPackages(t, map[string]string{
		"node_modules/dates/package.json": `{"type": "module", "exports": {".": "./index.js", "./format": "./format.js"}}`,
		"node_modules/images/index.js":    testenv.NodeSleep + "\nexport let resize = (image) => image;",
	})
	e2e.Run(t, 0, "why", "--remedy=subpath-imports,lazy-imports", "--patch=p.diff", "node server.js").Shows("No patch was written")
}

// If the import fails, the server continues, and a pause in the imported file would never end.
func TestGCIsNotPausedInAFileThatIsImportedInATryBlock(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	e2e.NeedPrivateNetwork(t)
	e2e.Repository(t, map[string]string{
		"server.py":   "import json\ntry:\n    import optional\nexcept ImportError:\n    pass\n" + testenv.PythonServer + "\nserve()\n",
		"optional.py": "import tables\n",
		"tables.py":   "ROWS = [[[] for _ in range(9)] for _ in range(150_000)]\n",
	})
	e2e.Run(t, 0, "why", "--remedy=pause-gc", "--patch=p.diff", "python3 server.py")
	if diff, _ := os.ReadFile("p.diff"); strings.Contains(string(diff), "optional.py") {
		t.Error(string(diff))
	}
}
