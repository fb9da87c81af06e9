// Package shapes plants regressions in a server of each runtime, and starts the server with each common kind of command.
package shapes

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// In these scripts and commands, DIR is the server's project, which is in a monorepo whose root is DIR/../.. .
var runtimes = map[string]struct {
	// needs is a required program. The install script creates the project, and the grow script adds 5 MB to its install size.
	needs, install, grow string
	// direct starts the server. shapes has the other ways to start it that are specific to this runtime.
	direct string
	shapes map[string]string
}{
	"node": {
		needs: "npm",
		install: `cp $TESTDATA/server.cjs .; chmod +x server.cjs; mkdir -p ../../node_modules/dep
			echo '{"name": "dep", "version": "1.0.0"}' > ../../node_modules/dep/package.json
			echo '{"name": "root", "private": true, "workspaces": ["packages/*"]}' > ../../package.json; touch ../../.env ../../hook.cjs
			echo '{"name": "s", "version": "1.0.0", "dependencies": {"dep": "1"}, "scripts": {"start": "node server.cjs"}}' > package.json`,
		grow:   "head -c 5000000 /dev/zero > ../../node_modules/dep/blob",
		direct: "node DIR/server.cjs",
		shapes: map[string]string{
			"shebang": "DIR/server.cjs", "a flag that names a file": "node --require DIR/../../hook.cjs DIR/server.cjs",
			"the package manager": "npm --silent --prefix DIR start",
		},
	},
	"python": {
		needs: "python3",
		install: `python3 -m venv --without-pip ../../.venv; touch ../../pyproject.toml
			{ echo "#!$(cd ../..; pwd)/.venv/bin/python"; cat $TESTDATA/server.py; } > server.py; chmod +x server.py
			printf '[project]\nname = "server"\nversion = "1"\ndependencies = ["dep"]\n' > pyproject.toml
			cd ../../.venv/lib/*/site-packages; mkdir dep-1.dist-info; touch dep.py
			printf 'Name: dep\nVersion: 1\n' > dep-1.dist-info/METADATA; echo dep.py,, > dep-1.dist-info/RECORD`,
		grow:   "cd ../../.venv/lib/*/site-packages; head -c 5000000 /dev/zero > dep.py",
		direct: "DIR/../../.venv/bin/python DIR/server.py",
		shapes: map[string]string{
			"shebang": "DIR/server.py", "a module": "sh -c 'cd DIR && ../../.venv/bin/python -m server'",
			"the package manager":      "UV run --quiet --offline --no-sync --project DIR/../.. DIR/server.py",
			"a flag that names a file": "DIR/../../.venv/bin/python -X pycache_prefix=DIR/../.. DIR/server.py",
		},
	},
	"native": {
		needs:   "go",
		install: `cp $TESTDATA/go/main.go .; echo module server > go.mod; go build -o server; touch config.toml`,
		grow:    "head -c 5000000 /dev/zero >> server",
		direct:  "DIR/server",
		shapes:  map[string]string{"a flag that names a file": "DIR/server --config DIR/config.toml"},
	},
}

// wrappers go in front of any runtime's direct command, which is CMD.
var wrappers = map[string]string{
	"direct":                "CMD",
	"sh -c":                 "sh -c 'CMD; exit'",
	"a script":              "DIR/run.sh",
	"a wrapper that execs":  "stdbuf -oL CMD",
	"a wrapper that waits":  "flock --shared DIR/run.sh CMD",
	"a wrapper with a pipe": "node DIR/../../pipe.cjs CMD",
}

const pipe = `const child = require("child_process").spawn(process.argv[2], process.argv.slice(3));
process.stdin.pipe(child.stdin); child.stdout.pipe(process.stdout); child.on("exit", () => process.exit());`

// sides creates a base, and a head that is worse in every metric. It returns a function that expands a command for both sides.
func sides(t *testing.T, name string) func(command string) []string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the wrappers are Linux programs")
	}
	r := runtimes[name]
	testenv.Slow(t)
	testenv.Need(t, r.needs, "node", "stdbuf", "flock")
	testdata, _ := filepath.Abs("testdata")
	var dirs []string
	for _, plant := range []string{"", "touch planted; " + r.grow} {
		root := t.TempDir()
		dir := filepath.Join(root, "packages", "server")
		testenv.Write(t, root, "pipe.cjs", pipe)
		testenv.Write(t, root, "packages/server/run.sh", "#!/bin/sh\n"+strings.ReplaceAll(r.direct, "DIR", dir)+"\n")
		testenv.Write(t, root, "ssh", "#!/bin/sh\nshift\n\"$@\"\n")
		e2e.Shell(t, "TESTDATA="+testdata+"; cd "+dir+"; chmod +x run.sh ../../ssh; ("+r.install+"); "+plant)
		dirs = append(dirs, dir)
	}
	return func(command string) []string {
		command = strings.ReplaceAll(command, "CMD", r.direct)
		if rest, needsUv := strings.CutPrefix(command, "UV"); needsUv {
			command = filepath.Join(filepath.Dir(testenv.Python(t, "uv")), "uv") + rest
		}
		return []string{strings.ReplaceAll(command, "DIR", dirs[0]), strings.ReplaceAll(command, "DIR", dirs[1])}
	}
}

// compare runs a comparison and expects it to fail.
func compare(t *testing.T, flags string, commands []string) (*record.Run, record.Comparison) {
	t.Helper()
	run := e2e.Measured(t, 1, "compare", append(strings.Fields(flags), commands...)...)
	return run, run.Gate.Comparisons[0]
}

func TestEveryRegressionIsFoundBehindEveryWrapper(t *testing.T) {
	for name, r := range runtimes {
		t.Run(name, func(t *testing.T) {
			fill := sides(t, name)
			for _, shapes := range []map[string]string{wrappers, r.shapes} {
				for shape, command := range shapes {
					t.Run(shape, func(t *testing.T) { checkShape(t, name, fill(command)) })
				}
			}
		})
	}
}

func checkShape(t *testing.T, runtime string, commands []string) {
	run, c := compare(t, "--measure=footprint,kept --call=work --duration=500ms --cache-size=0 --cache-ttl=0s", commands)
	for _, metric := range []string{record.MetricInstallSize, record.MetricKept} {
		isFound := func(c record.Change) bool { return c.Metric == metric && c.Verdict == record.Regression }
		// A leak that is too brief to confirm must at least keep the comparison from passing.
		isInconclusive := func(u record.Unjudged) bool {
			return u.Metric == metric && metric == record.MetricKept && !u.Advisory
		}
		if !slices.ContainsFunc(c.Changes, isFound) && !slices.ContainsFunc(c.Unjudged, isInconclusive) {
			t.Errorf("%s passes: %s", metric, run.Verdict.Reasons)
		}
	}
	// One launch of each side shows the startup and memory regressions. Enough rounds for a verdict would take minutes on a busy machine.
	timed := e2e.Measured(t, 0, "bench", append([]string{"--runs=1", "--warmup=0"}, commands...)...).Targets
	ms, more := timed[1].Startup.MedianMS, timed[1].Memory.MedianBytes-timed[0].Memory.MedianBytes
	if ms < 100 || more < 25e6 {
		t.Errorf("head starts in %v ms, with %d bytes more than base", ms, more)
	}
	id := run.Targets[1].Identity
	testenv.Equal(t, id.Runtime, runtime)
	if !strings.Contains(id.Entry+id.Project, filepath.Join("packages", "server")) {
		t.Errorf("the server is %+v", id)
	}
}

func TestBehindSSHARequestedMetricIsNotMeasuredAndADefaultMetricGetsANote(t *testing.T) {
	for name := range runtimes {
		t.Run(name, func(t *testing.T) {
			commands := sides(t, name)("DIR/../../ssh host CMD")
			for _, measurement := range []string{"kept", "footprint"} {
				e2e.Run(t, 3, append([]string{"compare", "--call=work", "--measure=tools," + measurement}, commands...)...).
					Shows("on another machine")
			}
			e2e.Run(t, 0, "compare", "--max-slowdown=1000%", commands[0], commands[0]).Shows("could not compare install size",
				"could not compare memory")
		})
	}
}

func TestAFootprintAloneFindsTheServerBehindAWrapper(t *testing.T) {
	fill := sides(t, "node")
	for _, command := range []string{"stdbuf -oL CMD", "env A=1 CMD", "node --env-file DIR/../../.env DIR/server.cjs"} {
		_, c := compare(t, "--measure=footprint", fill(command))
		if change := c.Changes[0]; change.Head-change.Base < 5e6 {
			t.Errorf("%s: %+v", command, change)
		}
	}
}

func TestAServerThatChangesItsFolderAndTitleIsStillFound(t *testing.T) {
	fill := sides(t, "node")
	decoy := filepath.Dir(testenv.Write(t, t.TempDir(), "moves.cjs", ""))
	for _, dir := range fill("DIR") {
		testenv.Write(t, dir, "moves.cjs", `require("./server.cjs"); process.title = "mine"; process.chdir("`+decoy+`")`)
	}
	for _, command := range []string{"sh -c 'cd DIR && node moves.cjs'", "timeout 60 node DIR/moves.cjs", "env A=1 node DIR/moves.cjs"} {
		compare(t, "--measure=footprint", fill(command))
	}
}

func TestAScriptThatStartsACompiledServerCountsBoth(t *testing.T) {
	commands := sides(t, "native")("DIR")
	for i, dir := range commands {
		testenv.Write(t, dir, "package.json", `{"name": "s", "version": "1.0.0", "files": ["cli.cjs"]}`)
		testenv.Write(t, dir, "cli.cjs", `require("child_process").spawnSync(__dirname + "/server", { stdio: "inherit" })`)
		commands[i] = "node " + dir + "/cli.cjs"
	}
	run, _ := compare(t, "--measure=footprint", commands)
	binary, err := os.Stat(filepath.Join(run.Targets[0].Identity.Project, "server"))
	testenv.Check(t, err)
	if got := run.Targets[0].Footprint.Bytes; got <= binary.Size() {
		t.Errorf("the install has %d bytes, and the program alone %d", got, binary.Size())
	}
}

func TestBunIsARuntimeOfItsOwn(t *testing.T) {
	testenv.Need(t, "bun")
	fill := sides(t, "node")
	checkShape(t, "bun", fill("bun DIR/server.cjs"))
	run, _ := compare(t, "--measure=footprint", fill("sh -c 'cd DIR; bun run server.cjs'"))
	testenv.Equal(t, run.Targets[1].Identity.Runtime, "bun")
}

func TestGoRunIsMeasuredAsTheProgramThatItBuilds(t *testing.T) {
	fill := sides(t, "native")
	testenv.Write(t, fill("DIR")[1], "blob.go", "package main\nimport _ \"embed\"\n//go:embed server\nvar blob []byte\n"+
		"func init() { retained = append(retained, blob) }")
	_, c := compare(t, "--measure=footprint", fill("go -C DIR run ."))
	if change := c.Changes[0]; change.Head-change.Base < 5e6 {
		t.Errorf("%+v", change)
	}
}

func TestIdenticalBuildsPassWithTheDefaults(t *testing.T) {
	base := sides(t, "native")("CMD")[0]
	e2e.Run(t, 0, "compare", "--call=work", base, base)
}

func TestAFilterInAPipelineIsNotTheServer(t *testing.T) {
	compare(t, "--measure=footprint", sides(t, "node")(`sh -c "tee /dev/null /dev/null /dev/null | CMD | cat"`))
}

func TestARunnerFromAnotherProjectIsNotMeasuredInTheServersPlace(t *testing.T) {
	commands := sides(t, "node")("DIR/server.cjs")
	runner := testenv.Write(t, t.TempDir(), "run.cjs", "require(process.argv[2])")
	testenv.Write(t, filepath.Dir(runner), "package.json", `{"name": "runner"}`)
	e2e.Run(t, 3, "compare", "--measure=footprint", "node "+runner+" "+commands[0], "node "+runner+" "+commands[1]).Shows("another project")
}

func TestABuildThatGitIgnoresIsCountedWhenItRuns(t *testing.T) {
	commands := sides(t, "node")("DIR")
	for i, dir := range commands {
		testenv.Write(t, dir, "package.json", `{"name": "s"}`)
		testenv.Write(t, dir, ".gitignore", "dist")
		testenv.Write(t, dir, "dist/data", strings.Repeat("x", i*1e6))
		commands[i] = "node " + testenv.Write(t, dir, "dist/index.cjs", `require("../server.cjs")`)
	}
	compare(t, "--measure=footprint", commands)
}

func TestAnEditableInstallIsCountedByItsSource(t *testing.T) {
	commands := sides(t, "python")("DIR")
	for i, dir := range commands {
		testenv.Write(t, dir, "src/app/__main__.py", testenv.Read(t, dir, "server.py"))
		testenv.Write(t, dir, "src/app/model.bin", strings.Repeat("x", i*1e6))
		e2e.Shell(t, "cd "+dir+`/../../.venv/lib/*/site-packages; rm -r dep*; mkdir app-1.dist-info; echo `+dir+`/src > app.pth
			cd app-1.dist-info; echo 'Name: app' > METADATA; echo app.pth,, > RECORD
			echo '{"url": "file://`+dir+`", "dir_info": {"editable": true}}' > direct_url.json`)
		commands[i] = dir + "/../../.venv/bin/python -m app"
	}
	compare(t, "--measure=footprint", commands)
}

func TestAScriptProjectThatUvStartsInAnotherFolderIsCountedInFull(t *testing.T) {
	fill := sides(t, "python")
	for i, dir := range fill("DIR") {
		testenv.Write(t, dir, "pyproject.toml", "[project]\nname = 'app'\nversion = '1'\ndependencies = []\n")
		testenv.Write(t, dir, "data.txt", strings.Repeat("x", i*1e6))
	}
	compare(t, "--measure=footprint", fill("UV run --quiet --offline --no-project --python DIR/../../.venv --directory DIR server.py"))
}
