package safety

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// The test passes no --call, so these tools only keep working if the bundle is planned correctly.
func TestEveryToolReturnsTheSameResultInABundle(t *testing.T) {
	needSandbox(t, "node", "npm")
	testenv.Installs(t)
	const store = "node_modules/.pnpm/"
	project := files{
		"package.json": `{"name": "mine", "type": "module", "dependencies": {"many": "1", "outer": "1"}}`, "serve.cjs": nodeServer,
		"server.js": `import "./env.js"; import { f1 } from "many"; import serve from "./serve.cjs"; import { rows } from "./store.js";
			import { report } from "./tools/report.js"; import { later } from "outer";
			class Queue { static create() { return new Queue() } static first = Queue.create() }
			serve({ state: () => (rows.push(f1), report().rows), order: () => report().mode,
				pnpm: later, name: () => Queue.first.constructor.name });`,
		"env.js":   `process.env.MODE = "set first";`,
		"store.js": "export const rows = [];",
		"tools/report.js": `import { rows } from "../store.js"; const mode = process.env.MODE;
			export const report = () => ({ rows: rows.length + " row", mode, template: new URL("report.txt", import.meta.url) });`,
		store + "outer/node_modules/outer/index.js": `exports.later = async () => (await import("inner")).default;`,
		store + "inner/node_modules/inner/index.js": `module.exports = "found in " + require("path").basename(__dirname);`,
		"node_modules/many/package.json":            `{"name": "many"}`,
	}
	for i := range 1500 {
		project["node_modules/many/index.js"] += fmt.Sprintf("exports.f%d = require('./m%[1]d');", i)
		project[fmt.Sprintf("node_modules/many/m%d/index.js", i)] = "module.exports = 1;"
	}
	e2e.Repository(t, project)
	e2e.Shell(t, "ln -s .pnpm/outer/node_modules/outer node_modules/outer")
	e2e.Shell(t, "ln -s ../../inner/node_modules/inner "+store+"outer/node_modules/inner")
	e2e.Run(t, 0, "why", "--patch=p.diff", "node server.js").Shows("Wrote the patch")
	e2e.Shell(t, "git apply p.diff && npm run build && rm -r node_modules/many")
	for tool, answer := range map[string]string{"state": "1 row", "order": "set first", "pnpm": "found in inner", "name": `"Queue"`} {
		t.Run(tool, func(t *testing.T) {
			e2e.Run(t, 0, "tokens", "--format=json", "--call", tool, "node server.js").Shows(answer)
		})
	}
}

func TestABundleIsDeclinedWhereItCouldChangeBehavior(t *testing.T) {
	needSandbox(t, "node", "npm")
	for reason, project := range map[string]files{
		"tools/render.mjs loads modules in a way that a bundler cannot follow": {
			"server.mjs":       `import serve from "./serve.cjs"; import { render } from "./tools/render.mjs"; serve({ render });`,
			"tools/render.mjs": `export const render = (file = "./csv.mjs") => import(file);`, "tools/csv.mjs": "",
		},
		"server.mjs may read import.meta.main": {
			"server.mjs": `import serve from "./serve.cjs"; if (import.meta.main !== false) serve({});`,
		},
	} {
		project["serve.cjs"] = nodeServer
		e2e.Project(t, project)
		if bundle := tried(t, "bundle", "node server.mjs"); bundle.Outcome != record.RemedyNotTried ||
			!strings.Contains(bundle.Reason, reason) {
			t.Errorf("%+v", bundle)
		}
	}
}

func TestAnImportStaysIfItHasSideEffectsOrATestPatchesIt(t *testing.T) {
	needSandbox(t, "python3")
	const setsAVariable = testenv.PythonSleep + "import os\nos.environ.setdefault('API_URL', 'x')\nNAME = 1"
	for reason, project := range map[string]files{
		"settings.py may have side effects":          {"settings.py": setsAVariable},
		"settings/__init__.py may have side effects": {"site-packages/settings/__init__.py": setsAVariable},
		"links.py uses xml.dom without importing it": {
			"settings.py": testenv.PythonSleep + "import xml.dom\nNAME = 1", "links.py": "import xml\ndef f():\n    return xml.dom.Node",
			"serve.py": "import links\n" + pythonServer,
		},
		"main.py:1 may rely on catching an error from it": {
			"settings.py": testenv.PythonSleep + "NAME = 1",
			"main.py":     "try:\n    import server\nexcept ImportError:\n    pass\nimport serve\nserve.serve()",
		},
		"test_status.py may use or patch": {
			"settings.py":          testenv.PythonSleep + "NAME = 1",
			"tests/test_status.py": "import server as module\ndef test(monkeypatch):\n    monkeypatch.setattr(module, 'NAME', 2)",
		},
	} {
		t.Run(reason, func(t *testing.T) {
			dir := e2e.Repository(t, bench.Layered(files{
				"serve.py": pythonServer, "server.py": "import serve\nfrom settings import NAME\ndef status():\n    return NAME",
				"main.py": "import serve\nimport server\nserve.serve(status=server.status)",
			}, project))
			lazy := tried(t, "lazy-imports", "--env=PYTHONPATH="+dir+"/site-packages", "python3 main.py")
			want := "the import at server.py:2 cannot be made lazy, because " + reason
			if lazy.Outcome != record.RemedyNotTried || !strings.Contains(lazy.Reason, want) {
				t.Errorf("%+v", lazy)
			}
		})
	}
}

// mcpfine does not look for this kind of side effect, so only a call to a fresh process reveals it.
func TestEachCallIsVerifiedOnAFreshProcess(t *testing.T) {
	needSandbox(t, "python3")
	dir := e2e.Project(t, files{
		"serve.py": pythonServer, "site-packages/plugin.py": testenv.PythonSleep + "import json\njson.registered = 1",
		"server.py": "import json\nimport serve\nimport plugin\ndef first():\n    return plugin.__name__\n" +
			"serve.serve(first=first, second=lambda: json.registered)",
	})
	lazy := tried(t, "lazy-imports", "--call=first", "--call=second", "--env=PYTHONPATH="+dir+"/site-packages", "python3 server.py")
	testenv.Equal(t, lazy.Reason, "the result of second changed")
}

func TestDeferredBuildsNeedAPydanticThatSerializesThem(t *testing.T) {
	needSandbox(t, "python3")
	for version, isSafe := range map[string]bool{"2.12.5": false, "2.13.5": false, "2.14.0": true} {
		dir := e2e.Project(t, files{
			"serve.py": pythonServer, "server.py": "import pydantic\nimport serve\nserve.serve()",
			"site-packages/pydantic/__init__.py": "from .version import VERSION\nclass BaseModel:\n    model_config = {}",
			"site-packages/pydantic/version.py":  "VERSION = '" + version + "'",
		})
		deferred := tried(t, "pause-gc+defer-build", "--env=PYTHONPATH="+dir+"/site-packages", "python3 server.py")
		if isTimed := deferred.SavesMS != nil; isTimed != isSafe || !isSafe &&
			!strings.Contains(deferred.Reason, "requires pydantic 2.14 or later (found "+version+")") {
			t.Errorf("%s: %+v", version, deferred)
		}
	}
}

func TestATokenPatchChangesOnlyTheMCPServerAndNoData(t *testing.T) {
	needSandbox(t, "node", "npm", "python3")
	testenv.Installs(t)
	const data = `{"query": {"title": "Query"}, "required": [], "additionalProperties": true}`
	modules := filepath.Join(e2e.InstalledIncident(t, "ts-v1"), "node_modules")
	python := filepath.Join(e2e.InstalledIncident(t, "python"), "venv/bin/python")
	for file, c := range map[string]struct{ runtime, code string }{
		"server.mjs": {"node", `import http from "node:http";
import { z } from "zod";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "s", version: "1" });
const inputSchema = z.object({ template: z.any().default(` + data + `) }).passthrough();
const preview = () => ({ content: [{ type: "text", text: "has " + typeof new http.Server().listen }] });
for (let i = 0; i < 40; i++) server.registerTool("preview" + (i || ""), { inputSchema }, preview);
await server.connect(new StdioServerTransport());`},
		"server.py": {python, `from mcp.server import MCPServer
server = MCPServer("s")
@server.tool()
def preview(template: dict = ` + strings.Replace(data, "true", "True", 1) + `) -> str:
    return "has function"
for i in range(1, 40):
    server.tool(name=f"preview{i}")(preview)
server.run()`},
	} {
		t.Run(file, func(t *testing.T) {
			e2e.Repository(t, files{file: c.code})
			testenv.Check(t, os.Symlink(modules, "node_modules"))
			target := c.runtime + " " + file
			before := e2e.Run(t, 0, "tokens", "--call=preview", "--patch=p.diff", target)
			e2e.Shell(t, "git apply p.diff")
			after := e2e.Measured(t, 0, "tokens", "--call=preview", "--expect=has function", target).Targets[0]
			definition := string(after.Tools.Items[0].Definition)
			definition = strings.Join(strings.Fields(definition), "")
			for _, kept := range []string{`"title":"Query"`, `"required":[]`, `"additionalProperties":true`} {
				if strings.Count(definition, kept) != 1 {
					t.Errorf("the default value must keep %s, and the schema must not: %s", kept, definition)
				}
			}
			before.Shows("Results were compared for 40 of 40 tools, and are unchanged.")
		})
	}
}

func TestATokenPatchIsDeclinedIfTheServerReadsItsOwnToolList(t *testing.T) {
	needSandbox(t, "python3")
	python := filepath.Join(e2e.InstalledIncident(t, "python"), "venv/bin/python")
	e2e.Project(t, files{"server.py": `from mcp.server import MCPServer
server = MCPServer("s")
@server.tool()
async def help(topic: str = "") -> str:
    return str(await server.list_tools())
server.run()`})
	e2e.Run(t, 0, "tokens", "--patch=p.diff", python+" server.py").Shows("No patch was written: server.py calls list_tools itself")
}
