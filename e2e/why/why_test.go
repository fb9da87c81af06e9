package why

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// split profiles a target, and checks that its parts and its flame graph each sum to its startup time.
func split(t *testing.T, args ...string) *record.Why {
	t.Helper()
	testenv.Slow(t)
	target := e2e.Measured(t, 0, "why", append([]string{"--no-remedies", "--runs", "3", "--warmup", "0"}, args...)...).Targets[0]
	var inParts, inFlame float64
	for _, part := range target.Why.Parts {
		inParts += part.MS
		if !slices.Contains(record.PartKinds(), part.Kind) || part.MS < 0 {
			t.Errorf("%+v", part)
		}
	}
	for _, frame := range target.Why.Flame {
		inFlame += frame.MS
	}
	if total := target.Startup.MedianMS; math.Abs(inParts-total) > 0.01 || math.Abs(inFlame-total) > 0.01 {
		t.Errorf("the parts sum to %v and the flame graph to %v, of %v", inParts, inFlame, total)
	}
	return target.Why
}

// planted checks that a part has at least half of the 200 ms planted in it. That margin is safe on a busy machine.
// BenchmarkPlantedTime checks the figure to within 15%.
func planted(t *testing.T, why *record.Why, name, kind, via string) {
	t.Helper()
	i := slices.IndexFunc(why.Parts, func(p record.StartPart) bool { return p.Name == name })
	if i < 0 || why.Parts[i].Kind != kind || why.Parts[i].Via != via || why.Parts[i].MS < 100 {
		t.Fatalf("want %s, of the kind %s, via %q: %+v", name, kind, via, why.Parts)
	}
	t.Logf("%s: %.0f ms", name, why.Parts[i].MS)
}

func nodeProject(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "node")
	return e2e.Project(t, map[string]string{
		"package.json":                                   `{"name": "mine"}`,
		"node_modules/outer/index.js":                    `require("inner");`,
		"node_modules/outer/node_modules/inner/index.js": testenv.NodeSpin,
		"node_modules/@scope/modern/package.json":        `{"type": "module", "exports": "./lib/i.js"}`,
		"node_modules/@scope/modern/lib/i.js":            testenv.NodeSpin + "export const unused = () => 1;",
		"node_modules/called/index.js":                   "exports.work = function work() {" + testenv.NodeSpin + "};",
		"server.cjs":                                     "\nrequire('outer');\n" + testenv.NodeServer + "setTimeout(serve, 200);",
		"server.mjs": "import 'outer';\nimport {\n unused } from '@scope/modern';\nimport called from 'called';\n" +
			testenv.NodeServer + "called.work(); spin(200); serve();",
	})
}

func TestWhyAttributesTimeToTheRightPartInNode(t *testing.T) {
	nodeProject(t)
	why := split(t, "node server.cjs")
	planted(t, why, "inner", record.PartPackage, "server.cjs:2 > outer > inner")
	planted(t, why, "waiting", record.PartWaiting, "")
	if why.Runtime != "node" || why.Overhead == nil || why.Packages != 2 {
		t.Errorf("%+v", why)
	}

	why = split(t, "sh -c 'sleep 0.2; exec node server.mjs'")
	planted(t, why, "inner", record.PartPackage, "server.mjs:1 > outer > inner")
	planted(t, why, "@scope/modern", record.PartPackage, "server.mjs:3 > @scope/modern")
	planted(t, why, "called", record.PartPackage, "server.mjs:4 > called")
	planted(t, why, "server.mjs", record.PartOwn, "")
	planted(t, why, "sh", record.PartLauncher, "")
}

// npx starts a package by its link in .bin.
func TestWhyFollowsALinkToTheServersOwnFiles(t *testing.T) {
	testenv.Need(t, "node")
	e2e.Project(t, map[string]string{
		"node_modules/heavy/index.js":   testenv.NodeSpin,
		"node_modules/mine/lib.js":      "require('heavy');",
		"node_modules/mine/dist/cli.js": "require('../lib.js');\n" + testenv.NodeServer + "serve();",
	})
	e2e.Shell(t, "mkdir node_modules/.bin && ln -s ../mine/dist/cli.js node_modules/.bin/mine")
	planted(t, split(t, "node node_modules/.bin/mine"), "heavy", record.PartPackage, "lib.js:1 > heavy")
}

// pythonProject installs a server and its dependencies in a virtual environment, and returns the server's console script.
func pythonProject(t *testing.T) (script string) {
	t.Helper()
	testenv.Need(t, "python3")
	dir := e2e.Project(t, nil)
	e2e.Shell(t, "python3 -m venv --without-pip .venv")
	sites, _ := filepath.Glob(filepath.Join(dir, ".venv/lib/*/site-packages"))
	for name, content := range map[string]string{
		"outer.py":                      "import importlib; importlib.import_module('inner')",
		"inner.py":                      testenv.PythonSpin,
		"Slow_Lib-1.dist-info/RECORD":   "inner.py,,\n",
		"Slow_Lib-1.dist-info/METADATA": "Name: slow-lib\n",
		"mine/__init__.py":              "",
		"mine/__main__.py":              "from mine.cli import main\nmain()",
		"mine/cli.py": "import time\nimport outer\ndef main():\n    time.sleep(0.2)\n    serve()\n" +
			testenv.PythonServer,
	} {
		testenv.Write(t, sites[0], name, content)
	}
	script = testenv.Write(t, dir, ".venv/bin/mine",
		"#!"+dir+"/.venv/bin/python\nimport sys\nfrom mine.cli import main\nsys.exit(main())\n")
	testenv.Check(t, os.Chmod(script, 0o755))
	return script
}

func TestWhyAttributesTimeToTheRightPartInPython(t *testing.T) {
	script := pythonProject(t)
	for _, target := range []string{script, ".venv/bin/python -m mine"} {
		why := split(t, target)
		planted(t, why, "slow-lib", record.PartPackage, "mine/cli.py:2 > outer > slow-lib")
		planted(t, why, "waiting", record.PartWaiting, "mine/cli.py:4")
		if slices.ContainsFunc(why.Parts, func(p record.StartPart) bool { return p.Kind == record.PartLauncher }) {
			t.Errorf("%s has no launcher: %+v", target, why.Parts)
		}
	}
	if f := e2e.Measured(t, 0, "footprint", script).Targets[0].Footprint; fmt.Sprint(e2e.Names(f.Imports)) != "[slow-lib]" {
		t.Errorf("%+v", f)
	}
	if why := split(t, ".venv/bin/python -I -m mine"); !strings.Contains(why.Coarse, "cannot load mcpfine's hook") {
		t.Errorf("%+v", why)
	}
}

func TestThePythonHookIsNotListedAsADependency(t *testing.T) {
	testenv.Need(t, "python3")
	e2e.Project(t, map[string]string{"server.py": testenv.PythonServer + "serve()", "site/sitecustomize.py": testenv.PythonSpin})
	e2e.Shell(t, "python3 -m venv --without-pip .venv")
	why := split(t, ".venv/bin/python server.py")
	isDependency := func(p record.StartPart) bool { return p.Kind == record.PartPackage }
	if why.Runtime != "python" || why.Packages != 0 || slices.ContainsFunc(why.Parts, isDependency) {
		t.Errorf("%+v", why)
	}

	// The server's own sitecustomize is still reported, and the hook does not appear as the file that imports it.
	why = split(t, "--env=PYTHONPATH=site", ".venv/bin/python server.py")
	planted(t, why, "sitecustomize", record.PartPackage, "sitecustomize")
	for _, frame := range why.Flame {
		if frame.Name == "sitecustomize.py" {
			t.Errorf("the flame graph starts at the hook: %+v", frame)
		}
	}
}

func TestAPyenvShimIsNamedAsTheLauncher(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	python := strings.TrimSpace(e2e.Shell(t, "python3 -c 'import sys; print(sys.executable)'"))
	dir := e2e.Project(t, map[string]string{"server.py": testenv.PythonServer + "serve()"})
	shim := testenv.Write(t, dir, ".pyenv/shims/python3", fmt.Sprintf("#!/bin/sh\nsleep 0.2\nexec %q \"$@\"\n", python))
	testenv.Check(t, os.Chmod(shim, 0o755))
	t.Setenv("PATH", filepath.Dir(shim)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	saved := e2e.SavedRun(t, "why", "--runs=1", "--warmup=0", "python3 server.py")
	why := e2e.ReadRun(t, saved).Targets[0].Why
	planted(t, why, "pyenv shim", record.PartLauncher, "")
	if direct := optimizationOf(t, why, "direct"); !strings.Contains(direct.How, "goes through the pyenv shim") {
		t.Errorf("%+v", direct)
	}
	e2e.Run(t, 0, "report", saved).Shows("pyenv shim")
}

func TestWhyNamesAGoModuleAndIsCoarseElsewhere(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "go")
	address, tiny := e2e.Listening(t), filepath.Join(testenv.Root, "e2e/targets/testdata/trivial.c")
	e2e.Project(t, map[string]string{
		"go.mod":     "module mine\ngo 1.22\nrequire example.com/dep v0.0.0\nreplace example.com/dep => ./dep",
		"dep/go.mod": "module example.com/dep",
		"dep/sub/s.go": `package sub; import "syscall"
			func init() { for used := new(syscall.Rusage); used.Utime.Nano() + used.Stime.Nano() < 200e6; { syscall.Getrusage(0, used) } }`,
		"main.go": `package main; import ("bufio"; "encoding/json"; "fmt"; "os"; _ "example.com/dep/sub")
			func main() { for in := bufio.NewScanner(os.Stdin); in.Scan(); {
				var m struct{ ID json.RawMessage }
				if json.Unmarshal(in.Bytes(), &m); m.ID != nil {
					fmt.Printf("{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{\"protocolVersion\":\"2025-06-18\",\"tools\":[]}}\n", m.ID)
			}}}`,
	})
	e2e.Shell(t, "go build -buildvcs=false -o mine .")
	planted(t, split(t, "./mine"), "example.com/dep", record.PartPackage, "")
	if why := split(t, address); why.Coarse == "" || why.Runtime != "" {
		t.Errorf("%+v", why)
	}
	testenv.Need(t, "cc")
	e2e.Shell(t, "cc -o tiny "+tiny)
	planted(t, split(t, "sh -c 'sleep 0.2; ./tiny; true'"), "sh", record.PartLauncher, "")
	e2e.Run(t, 0, "why", "--runs", "2", "./tiny").
		Shows("The breakdown for trivial is limited", "can only profile Node, Python and Go, and this server runs as tiny")
}

func TestAFailedGateNamesItsCause(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node", "git")
	e2e.Project(t, map[string]string{
		"package.json":                    `{"name": "mine"}`,
		"node_modules/added/package.json": `{"name": "added"}`,
		"node_modules/added/index.js":     strings.Replace(testenv.NodeSleep, "200", "300", 1),
		"server.js":                       testenv.NodeServer + "serve();",
	})
	base := e2e.Shell(t, "git init -q -b main && git add -f . && git commit -qm one && git rev-parse HEAD")
	head := e2e.Shell(t, `sed -i.old '1s/^/require("added");/' server.js && rm server.js.old &&
		echo '{"name": "mine", "dependencies": {"added": "1"}}' >package.json && git commit -qam two && git rev-parse HEAD`)
	e2e.Run(t, 1, "compare", "--base-ref", "HEAD~", "--runs", "12", "--format", "markdown", "node server.js").
		Shows("Base is commit "+base[:12]+", and head is "+head[:12]+".", "added is newly loaded and takes", "server.js:1",
			"added was added (", "Run mcpfine why")
}
