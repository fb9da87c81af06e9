package tokens

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestATokenPatchIsVerifiedAndTypeChecks(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "node", "npm")
	const query = `query: z.string().describe("Text to look for in incident titles")`
	for sdk, property := range map[string]string{
		"ts-v1": `field%d: z.object({}).passthrough().optional(), `,
		"ts-v2": `field%d: z.string().meta({ title: "Field%[1]d" }).optional(), `,
	} {
		properties := query
		for i := range 60 {
			properties = fmt.Sprintf(property, i) + properties
		}
		wasteful := strings.NewReplacer(query, properties)
		dir := e2e.Project(t, nil)
		e2e.Shell(t, fmt.Sprintf("cp -R %q/servers/%s/. . && git init -q", testenv.Root, sdk))
		testenv.Write(t, dir, "src/server.ts", wasteful.Replace(testenv.Read(t, "src/server.ts")))
		e2e.Shell(t, "npm ci --silent --include=dev && npm run --silent build")
		const target = "node dist/main.js"
		before := e2e.Measured(t, 0, "tokens", "--patch=slim.diff", target).Targets[0]
		e2e.Shell(t, "git apply slim.diff && npm run --silent build")
		after := e2e.Measured(t, 0, "tokens", target).Targets[0].Tools
		testenv.Equal(t, before.Patch.Files, []string{"src/server.ts"})
		testenv.Equal(t, before.Tools.ModelTokens-after.ModelTokens, before.Patch.SavesModelTokens)
	}
}

const twentyTools = `
for number in range(20):
    def search(project_key: str, filters: dict, fields: dict, page_size: int = 10) -> str:
        return project_key
    server.tool(name=f"search_{number}")(search)
server.run()
`

func TestATokenPatchForPythonSavesWhatWasCounted(t *testing.T) {
	testenv.Need(t, "python3")
	python := filepath.Join(e2e.InstalledIncident(t, "python"), "venv/bin/python")
	small := testenv.Read(t, testenv.Root, "servers/python/incident_server/server.py")
	dir := e2e.Project(t, map[string]string{"server.py": small + "\nmain()\n"})
	e2e.Run(t, 0, "tokens", "--patch=slim.diff", python+" server.py").Shows("No patch was written", "which is not worth")
	testenv.Write(t, dir, "server.py", "from mcp.server import MCPServer\nserver = MCPServer('s')"+twentyTools)
	before := e2e.Measured(t, 0, "tokens", "--patch=slim.diff", python+" server.py").Targets[0]
	e2e.Shell(t, "git apply slim.diff")
	testenv.Equal(t, before.Patch.SavesModelTokens, *before.Tools.RemovableModelTokens)
	e2e.Run(t, 0, "tokens", "--patch=again.diff", python+" server.py").Shows("no safe change would reduce the tokens sent to the model")
}

func TestATokenPatchRecognizesSubclassesAndTheFastMCPPackage(t *testing.T) {
	testenv.Need(t, "python3")
	for python, code := range map[string]string{
		filepath.Join(e2e.InstalledIncident(t, "python"), "venv/bin/python"): "from mcp.server import MCPServer\n" +
			"class Mine(MCPServer): pass\nserver = Mine('s')",
		testenv.Python(t, "fastmcp==3.4.18"): "from fastmcp import FastMCP\nfrom starlette.middleware import Middleware\n" +
			"server = FastMCP('s')",
	} {
		e2e.Project(t, map[string]string{"server.py": code + twentyTools})
		before := e2e.Measured(t, 0, "tokens", "--patch=slim.diff", python+" server.py").Targets[0]
		if before.Patch.None != "" {
			t.Fatal(before.Patch.None)
		}
		e2e.Shell(t, "git apply slim.diff")
		after := e2e.Measured(t, 0, "tokens", python+" server.py").Targets[0].Tools
		testenv.Equal(t, before.Tools.ModelTokens-after.ModelTokens, before.Patch.SavesModelTokens)
	}
}
