package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMemoryCoversTheProcessTreeButNotMcpfine(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "cc")
	tiny := filepath.Join(t.TempDir(), "tiny")
	testenv.Check(t, exec.Command("cc", "-O2", "-o", tiny, filepath.Join(testenv.Root, "e2e/targets/testdata/trivial.c")).Run())
	defer runtime.KeepAlive(strings.Repeat("x", 200e6))
	targets := e2e.Measured(t, 0, "bench", "--runs", "2", tiny, e2e.Server(t, "child=150"),
		launcher.Join([]string{"sh", "-c", tiny + "; true"})).Targets
	small, large, wrapped := targets[0].Memory, targets[1].Memory, targets[2].Memory
	t.Logf("%d, %d, and %d of which %d is the shell", small.MedianBytes, large.MedianBytes, wrapped.MedianBytes, wrapped.LauncherBytes)
	if small.MedianBytes > 3e6 || large.MedianBytes < 150e6 || small.LauncherBytes != 0 || wrapped.LauncherBytes == 0 ||
		targets[0].CPU.MedianMS <= 0 {
		t.Fail()
	}
}

func TestPhasesSumToEachSample(t *testing.T) {
	target := e2e.Measured(t, 0, "bench", "--runs", "3", e2e.Server(t, "delay=50")).Targets[0]
	for i, total := range target.Startup.SamplesMS {
		p := target.Phases
		if gap := total - p.FirstReply.SamplesMS[i] - p.Handshake.SamplesMS[i] - p.Listing.SamplesMS[i]; gap < -0.01 || gap > 0.01 ||
			p.FirstReply.MinMS < 50 || p.Shutdown == nil {
			t.Errorf("%v ms are in no phase: %+v", gap, p)
		}
	}
}

func TestNodeLoadsSomeOfWhatIsInstalled(t *testing.T) {
	testenv.Need(t, "node")
	dir := t.TempDir()
	for name, content := range map[string]string{
		"package.json": `{"dependencies": {"esm": "1", "unused": "1"}, "devDependencies": {"compiler": "1"}}`,
		"node_modules/esm/package.json": `{"name": "esm", "type": "module", "main": "i.js",
			"dependencies": {"cjs": "1"}, "engines": {"node": "^18.19.0 || >=20"}}`,
		"node_modules/esm/i.js":              `import "cjs"; await new Promise((done) => setTimeout(done, 200));`,
		"node_modules/cjs/package.json":      `{"name": "cjs"}`,
		"node_modules/cjs/index.js":          `debugger;`,
		"node_modules/unused/package.json":   `{"name": "unused", "engines": {"node": ">=8"}}`,
		"node_modules/compiler/package.json": `{"name": "compiler", "engines": {"node": ">=99"}}`,
		"server.mjs": fmt.Sprintf(`import "esm"; import {spawn} from "node:child_process";
			spawn(%q, {stdio: "inherit"});`, testenv.Server(t)[0]),
	} {
		testenv.Write(t, dir, name, content)
	}
	targets := e2e.Measured(t, 0, "footprint", launcher.Join([]string{"node", filepath.Join(dir, "server.mjs")}), dir).Targets
	if f := targets[0].Footprint; *f.Packages != 3 || f.Files != 5 || fmt.Sprint(e2e.Names(f.Imports)) != "[cjs esm]" ||
		f.RuntimeRequired != "node 18.19" {
		t.Errorf("%+v", f)
	}
	if f := targets[1].Footprint; *f.Packages != 3 || f.LoadedPackages != nil || f.LoadedNotMeasured == "" {
		t.Errorf("%+v", f)
	}
}

func TestPythonNamesTheSlowImportFirst(t *testing.T) {
	testenv.Need(t, "python3")
	dir := t.TempDir()
	testenv.Check(t, exec.Command("python3", "-m", "venv", "--without-pip", filepath.Join(dir, ".venv")).Run())
	sites, _ := filepath.Glob(filepath.Join(dir, ".venv/lib/*/site-packages"))
	for name, p := range map[string][2]string{
		"outer": {"import importlib; importlib.import_module('sleepy')",
			"Requires-Dist: Sleepy>=1\nRequires-Dist: linter; extra == 'dev'\n"},
		"sleepy": {"import time; time.sleep(0.2)"}, "unused": {}, "linter": {},
	} {
		testenv.Write(t, sites[0], name+".py", p[0])
		testenv.Write(t, sites[0], name+"-1.dist-info/METADATA", "Name: "+name+"\n"+p[1])
		testenv.Write(t, sites[0], name+"-1.dist-info/RECORD", name+".py,,\n")
	}
	testenv.Write(t, dir, "pyproject.toml", "[project]\ndependencies = ['outer', 'unused']")
	script := testenv.Write(t, dir, "server.py", fmt.Sprintf("import outer, subprocess; subprocess.run([%q])", testenv.Server(t)[0]))
	f := e2e.Measured(t, 0, "footprint", "--", filepath.Join(dir, ".venv/bin/python"), script).Targets[0].Footprint
	if *f.Packages != 3 || fmt.Sprint(e2e.Names(f.Imports)) != "[sleepy outer]" || *f.Imports[0].SelfMS < 200 {
		t.Errorf("%+v", f)
	}
}

func TestFootprintOfOtherCommands(t *testing.T) {
	testenv.Slow(t)
	binary := testenv.Binary(t, "servers/go/cmd/incident")
	info, _ := os.Stat(binary)
	e2e.Run(t, 0, "footprint", binary).Shows("github.com/modelcontextprotocol/go-sdk")
	if f := e2e.Measured(t, 0, "footprint", binary).Targets[0].Footprint; f.Bytes != info.Size() || *f.Packages != len(f.Installed) {
		t.Errorf("%+v", f)
	}
	e2e.Run(t, 1, "footprint", "--max-install-size", "1MB", binary)
	e2e.Run(t, 3, "footprint", "npx -y something").Shows("pass npm:NAME@VERSION")
}

func TestCountsAgreeWithNpmPipAndDu(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "npm", "python3")
	if runtime.GOOS != "linux" {
		t.Skip("needs GNU du")
	}
	const du = ` -type f -print0 | du --files0-from=- --apparent-size -clb | tail -1 | cut -f1`
	for _, c := range [][3]string{
		{"ts-v1", `npm ls --all --parseable | tail -n +2 | wc -l`, `find node_modules ! -name .package-lock.json` + du},
		{"python", `venv/bin/pip list --format=freeze --exclude pip --exclude setuptools | wc -l`,
			`find venv/lib/*/site-packages venv/bin |
			grep -vE 'site-packages/(pip|setuptools|pkg_resources|_distutils_hack|distutils-precedence)|bin/(pip|[aA]ctivate)' |
			tr '\n' '\0' | find -files0-from - -maxdepth 0` + du},
	} {
		target := e2e.Measured(t, 0, "suite", e2e.SuiteFile(t, "targets: [{server: %s, measure: [footprint]}]", c[0])).Targets[0]
		_, inCache, _ := strings.Cut(target.Command, "$MCPFINE_CACHE/")
		t.Chdir(filepath.Join(os.Getenv("MCPFINE_CACHE"), strings.Split(inCache, "/")[0]))
		packages, _ := strconv.Atoi(strings.TrimSpace(e2e.Shell(t, "exec 2>/dev/null; "+c[1])))
		bytes, _ := strconv.ParseInt(strings.TrimSpace(e2e.Shell(t, c[2])), 10, 64)
		if f := target.Footprint; *f.Packages != packages || f.Bytes != bytes || *f.LoadedPackages < 3 || *f.LoadedPackages >= packages ||
			f.SourceLines < 50 {
			t.Errorf("%s: %d packages, %d loaded, %d bytes; want %d packages and %d bytes", c[0], *f.Packages, *f.LoadedPackages, f.Bytes,
				packages, bytes)
		}
	}
}

func TestEachColdLaunchHasItsOwnEmptyCache(t *testing.T) {
	dir := t.TempDir()
	npx := testenv.Write(t, dir, "npx", fmt.Sprintf("#!/bin/sh\necho \"$npm_config_cache\" >>%s/caches\nexec %s\n", dir, e2e.Server(t)))
	testenv.Check(t, os.Chmod(npx, 0o755))
	t.Setenv("npm_config_cache", "own")
	targets := e2e.Measured(t, 0, "bench", "--runs", "1", "--warmup", "0", "--cold", "--cold-runs", "2", npx, e2e.Server(t)).Targets
	caches := strings.Fields(testenv.Read(t, dir, "caches"))
	if _, err := os.Stat(filepath.Dir(caches[2])); err == nil || caches[2] == caches[3] || len(targets[0].Cold.SamplesMS) != 2 ||
		targets[1].Cold != nil {
		t.Errorf("%v %+v", caches, targets[0].Cold)
	}
}
