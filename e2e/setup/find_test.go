package setup

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// project returns the files of a package whose "bin" is a shell script that starts the test server.
func project(t *testing.T, before string, faults ...string) map[string]string {
	return map[string]string{
		"package.json": `{"name": "notes-mcp", "mcpName": "io.example/notes", "bin": "serve"}`,
		"serve":        "#!/bin/sh\n" + before + "\nexec " + e2e.Server(t, faults...),
	}
}

func TestEveryMeasuringCommandFindsTheServer(t *testing.T) {
	e2e.Project(t, project(t, ""))
	for _, args := range [][]string{{"tokens"}, {"check"}, {"bench", "--runs", "1"}, {"tokens", "."}, {"load", "--duration", "50ms"}} {
		e2e.Run(t, 0, args...).Shows(`Found the server: sh serve (from "bin" in package.json)`)
	}
	e2e.Run(t, 0, "review", "--runs", "2").Shows("3 tools", "mcpfine init --ci github")
}

func TestAnUnbuiltProjectIsNotBuilt(t *testing.T) {
	dir := e2e.Project(t, map[string]string{
		"package.json":   `{"bin": {"x": "dist/x.js"}, "scripts": {"build": "touch built"}, "dependencies": {"fastmcp": "1"}}`,
		"pnpm-lock.yaml": "",
	})
	said := e2e.Run(t, 2, "review").Shows("its dependencies are not installed")
	if !strings.Contains(said.Stderr, "\n    pnpm install --frozen-lockfile && pnpm run build\n") || len(e2e.FilesIn(t, dir)) != 2 {
		t.Error(said.Stderr, e2e.FilesIn(t, dir))
	}
}

func TestAMonorepoGetsCommandsToPaste(t *testing.T) {
	files := map[string]string{"package.json": `{"workspaces": ["servers/*"]}`}
	for name, text := range project(t, "") {
		files["servers/a/"+name], files["servers/b c/"+name] = text, text
	}
	e2e.Project(t, files)
	e2e.Run(t, 2, "tokens", "--detail").Shows("2 servers", "mcpfine tokens --detail servers/a", "mcpfine tokens --detail 'servers/b c'")
	e2e.Run(t, 0, "tokens", "servers/b c").Shows("3 tools")
}

func TestPlaceholdersKeepTheServerOffTheNetworkAndDotEnvIsNotRead(t *testing.T) {
	testenv.Need(t, "bash")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	files := project(t, `echo "$NOTES_API_KEY" >key; bash -c 'echo >/dev/tcp/127.0.0.1/`+port+`' 2>/dev/null && touch connected`)
	files[".env.example"], files[".env"] = "NOTES_API_KEY=your-key-here\nPORT=3000\n", "NOTES_API_KEY=from-dot-env\n"
	e2e.Project(t, files)
	e2e.Run(t, 0, "tokens").Shows("NOTES_API_KEY is not set", "without network access")
	if _, err := os.Stat("connected"); err == nil || testenv.Read(t, "key") != "mcpfine-placeholder\n" {
		t.Error(err, testenv.Read(t, "key"))
	}
	t.Setenv("NOTES_API_KEY", "a-real-key-1234")
	e2e.Run(t, 0, "tokens").Lacks("placeholder", "a-real-key-1234")
	if _, err := os.Stat("connected"); err != nil || testenv.Read(t, "key") != "a-real-key-1234\n" {
		t.Error(err, testenv.Read(t, "key"))
	}
}

func TestAScriptIsRunWithItsRuntime(t *testing.T) {
	testenv.Need(t, "python3", "node")
	server := testenv.Server(t)[0]
	e2e.Project(t, map[string]string{
		"server.py":     "import os\nos.execv(r'" + server + "', ['server'])",
		"dist/index.js": "require('child_process').spawnSync(String.raw`" + server + "`, {stdio: 'inherit'})",
	})
	e2e.Run(t, 0, "tokens", "server.py").Shows("3 tools")
	e2e.Run(t, 0, "tokens", "dist/index.js").Shows("3 tools")
}

func TestABarePackageNameIsNotInstalled(t *testing.T) {
	e2e.Project(t, nil)
	e2e.Run(t, 3, "tokens", "@example/no-such-mcp").Shows("mcpfine tokens npm:@example/no-such-mcp").Lacks("pypi:", "installing")
	e2e.Run(t, 3, "tokens", "no-such-mcp==1.2").Shows("mcpfine tokens pypi:no-such-mcp@1.2").Lacks("npm:", "installing")
}

func TestTheUsualReasonsForNotStartingAreDiagnosed(t *testing.T) {
	e2e.Project(t, map[string]string{
		"usage":    "echo 'Usage: notes [--transport stdio|sse]' >&2; exit 2",
		"variable": "echo 'Error: NOTES_TOKEN environment variable is required' >&2; exit 1",
	})
	e2e.Run(t, 3, "tokens", "sh usage").Shows("printed its usage", "add --transport stdio")
	e2e.Run(t, 3, "tokens", "sh variable").Shows("set it with --env NOTES_TOKEN=VALUE")
	e2e.Run(t, 3, "tokens", "--timeout", "1s", "--env", "PORT=0", e2e.Server(t, "http")).Shows("probably in HTTP mode")
}

func TestAServerIsGivenWhatItAsksFor(t *testing.T) {
	files := project(t, `test -n "$NOTES_TOKEN" || { echo 'Error: NOTES_TOKEN is required' >&2; exit 1; }
test -n "$NOTES_REGION" || { echo 'Error: --notes-region is required' >&2; exit 1; }
test -d "$1" || { echo 'Usage: notes <allowed-directory>' >&2; exit 1; }`)
	files["README.md"] = "Pass --notes-region, or set NOTES_REGION."
	e2e.Project(t, files)
	e2e.Run(t, 0, "tokens").Shows("3 tools", "NOTES_REGION, NOTES_TOKEN are not set", "without network access", "added these: .")
	e2e.Run(t, 3, "tokens", "sh serve").Shows("needs the environment variable NOTES_TOKEN") // a command that the user gave stays as it is
	e2e.Run(t, 0, "init")
	e2e.Run(t, 0, "tokens").Shows("Using mcpfine.yaml", "3 tools")
}

func TestAServerThatKeepsAskingIsReported(t *testing.T) {
	e2e.Project(t, project(t, `echo 'Error: NOTES_TOKEN is required' >&2; exit 1`))
	e2e.Run(t, 3, "tokens").Shows("set it with --env NOTES_TOKEN=VALUE")
}
