package safety

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestWhyDoesNotRunAnImportedModulesMainBlock(t *testing.T) {
	needSandbox(t, "node", "npm")
	for _, guard := range []string{"import.meta.main", "import.meta.url === `file://${process.argv[1]}`"} {
		data := testenv.Write(t, t.TempDir(), "data.json", "my notes")
		e2e.Project(t, files{
			"serve.cjs": nodeServer,
			"reset.mjs": fmt.Sprintf(`import fs from "fs";
				export const read = () => fs.readFileSync(%q, "utf8");
				if (%s) fs.writeFileSync(%[1]q, "");`, data, guard),
			"server.mjs": `import serve from "./serve.cjs"; import { read } from "./reset.mjs";
				if (process.argv[1] && import.meta.url) serve({ read });`,
		})
		bundle := tried(t, "bundle", "--call=read", "node server.mjs")
		if testenv.Read(t, data) != "my notes" || bundle.SavesMS == nil ||
			!strings.Contains(bundle.How, "reset.mjs uses its own file path") {
			t.Errorf("with %s, the file contains %q: %+v", guard, testenv.Read(t, data), bundle)
		}
	}
}

func TestWritesInACopyNeverReachTheProject(t *testing.T) {
	needSandbox(t, "python3", "node")
	t.Run("through a hidden folder", func(t *testing.T) {
		dir := e2e.Repository(t, files{".cache/root": "", "serve.py": pythonServer, "server.py": `import pathlib
import serve
here = pathlib.Path(__file__).resolve().parent
(here / ".cache" / "root").write_text(str(here))
serve.serve(work=str)`})
		if pause := tried(t, "pause-gc", "python3 server.py"); pause.SavesMS == nil {
			t.Errorf("%+v", pause)
		}
		dir, _ = filepath.EvalSymlinks(dir)
		testenv.Equal(t, testenv.Read(t, ".cache/root"), dir)
	})
	t.Run("from a build in a workspace", func(t *testing.T) {
		dir := e2e.Project(t, files{
			"package.json": `{"workspaces": ["app"]}`, "node_modules/serve/index.js": nodeServer,
			"app/package.json": `{"name": "app"}`, "app/server.js": `require("serve")({})`,
		})
		t.Chdir("app")
		if bundle := tried(t, "bundle", "--build", "touch ../node_modules/x; true", "node server.js"); bundle.SavesMS == nil {
			t.Errorf("%+v", bundle)
		}
		testenv.Equal(t, paths.Exists(dir, "node_modules/x"), false)
	})
}

func TestATrialsCallsNeverReachTheRealBackend(t *testing.T) {
	needSandbox(t, "python3")
	var requests atomic.Int32
	backend := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer backend.Close()
	e2e.Project(t, files{"serve.py": pythonServer, "slow.py": testenv.PythonSleep, "server.py": fmt.Sprintf(`import os
import urllib.request
import serve
import slow
def local():
    return slow.__name__
serve.serve(local=local, remote=lambda: urllib.request.urlopen(%q).status, crash=lambda: os._exit(1))`, backend.URL)})
	e2e.Run(t, 0, "why", "--patch=p.diff", "--remedy=lazy-imports", "--call=local", "--call=remote", "--call=crash",
		"python3 server.py").Shows(
		"Results were compared for 2 of 3 tools, and are unchanged.", "The HTTP requests of 1 tool are unchanged.",
		"Not tested, because the call fails both with and without the change: crash.")
	testenv.Equal(t, requests.Load(), 0)
}

func TestWithoutASandboxEditsNeedAFlag(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("uses seccomp to disable the sandbox")
	}
	testenv.Need(t, "python3")
	restricted := testenv.Binary(t, "internal/testrestrict") + " everything " + testenv.Binary(t, "cmd/mcpfine")
	e2e.Project(t, files{"serve.py": pythonServer, "server.py": "import serve\nserve.serve(work=str)"})
	run := func(command string) e2e.Result {
		return e2e.Result{T: t, Stdout: e2e.Shell(t, restricted+" "+command+" 'python3 server.py' || echo status $?")}
	}
	declined := run("why --runs=1 --format=json").
		Shows(`"parts"`, "only runs edited code in a sandbox", "allow user namespaces", "add --no-sandbox")
	if strings.Contains(declined.Stdout, "pause-gc") {
		t.Error("an edit was tried")
	}
	run("why --runs=1 --format=json --no-sandbox").Shows("pause-gc", `"sandbox": "off"`)
	run("tokens --sandbox").Shows("--sandbox: no sandbox works on this machine", "status 2")
}

func TestEveryMeasurementWorksInTheSandbox(t *testing.T) {
	needSandbox(t, "node")
	dir := e2e.Repository(t, files{"serve.cjs": nodeServer, "package.json": `{"name": "mine"}`, "server.cjs": `const rows = [];
		try { require("fs").writeFileSync(` + fmt.Sprintf("%q", t.TempDir()+"/x") + `, "") } catch {}
		require("./serve.cjs")({ work: () => { if (process.env.LEAK) rows.push(Buffer.alloc(20000, 1)) } });`})
	before := e2e.Shell(t, e2e.ListFiles)
	suite := e2e.SuiteFile(t, "{runs: 2, targets: [{command: node server.cjs, dir: %q, "+
		"measure: [tokens, profile, footprint, session, load], calls: [{tool: work}], load: {duration: 20ms}}]}", dir)
	got := e2e.Measured(t, 0, "suite", "--sandbox", suite).Targets[0]
	if got.Why.Runtime != "node" || got.Memory == nil || got.Footprint.LoadedPackages == nil || got.Labels["sandbox"] == "" {
		t.Errorf("%+v", got)
	}
	e2e.Run(t, 1, "compare", "--sandbox", "--measure=kept", "--call=work", "--cache-size=0", "--cache-ttl=0s",
		"node server.cjs", "LEAK=1 node server.cjs").Shows("rows")
	e2e.Run(t, 0, "compare", "--sandbox", "--measure=tools", "--base-ref=main", "--build", "touch built; touch "+dir+"/x; true",
		"node server.cjs")
	testenv.Equal(t, e2e.Shell(t, e2e.ListFiles), before)
	e2e.Run(t, 3, "tokens", "--sandbox", "docker run -i --network=none image").Shows("the sandbox cannot confine a container")
}

func TestABuildDoesNotUseTheActivatedEnvironment(t *testing.T) {
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		t.Run(variable, func(t *testing.T) {
			server, environment := e2e.Server(t), t.TempDir()
			e2e.Repository(t, files{"start.sh": "exec " + server})
			// This script mocks "pip install -e .", which writes the project's path into pip's own environment.
			pip := testenv.Write(t, environment, "bin/pip-of-the-environment", "#!/bin/sh\npwd > "+environment+"/editable.pth")
			testenv.Check(t, os.Chmod(pip, 0o755))
			t.Setenv(variable, environment)
			t.Setenv("PATH", filepath.Dir(pip)+":"+os.Getenv("PATH"))
			build := fmt.Sprintf(`test -z "$%s" || pwd > $%[1]s/editable.pth; pip-of-the-environment install -e .`, variable)
			e2e.Run(t, 3, "compare", "--base-ref=main", "--measure=tools", "--build", build, "sh start.sh").Shows("python3 -m venv .venv")
			testenv.Equal(t, paths.Exists(environment, "editable.pth"), false)
		})
	}
}

func TestReviewMakesNoneOfASuitesCalls(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	dir := e2e.Project(t, files{"serve.py": pythonServer, "server.py": "import serve\nserve.serve(erase=lambda: open('called', 'w'))"})
	suite := testenv.Write(t, dir, "suite.yaml",
		"targets: [{command: python3 server.py, measure: [tokens, check], calls: [{tool: erase}]}]")
	output, _ := exec.Command(testenv.Binary(t, "cmd/mcpfine"), "review", "--runs=1", "--settle=0", "--format=json",
		suite).Output()
	if paths.Exists(dir, "called") || !strings.Contains(string(output), `"checks"`) {
		t.Errorf("the tool was called, or nothing was checked: %s", output)
	}
}
