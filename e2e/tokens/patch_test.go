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
	const query = `z.string().describe("Text to look for in incident titles")`
	for sdk, wasteful := range map[string]*strings.Replacer{
		"ts-v1": strings.NewReplacer("{ query: "+query+" }", "z.object({ query: "+query+" }).passthrough()"),
		"ts-v2": strings.NewReplacer(query, query+`.meta({ title: "Query" })`),
	} {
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

func TestATokenPatchForPythonSavesWhatWasCounted(t *testing.T) {
	testenv.Need(t, "python3")
	python := filepath.Join(e2e.InstalledIncident(t, "python"), "venv/bin/python")
	e2e.Project(t, map[string]string{"server.py": testenv.Read(t, testenv.Root, "servers/python/incident_server/server.py") + "\nmain()\n"})
	before := e2e.Measured(t, 0, "tokens", "--patch=slim.diff", python+" server.py").Targets[0]
	e2e.Shell(t, "git apply slim.diff")
	testenv.Equal(t, before.Patch.SavesModelTokens, *before.Tools.RemovableModelTokens)
	e2e.Run(t, 0, "tokens", "--patch=again.diff", python+" server.py").Shows("no safe change would reduce the tokens sent to the model")
}
