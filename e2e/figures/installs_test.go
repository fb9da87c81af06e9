package figures

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func bundle(t *testing.T, options, config, settings string) {
	t.Helper()
	testenv.Need(t, "python3")
	server(t, options, files{"data/a.txt": "a", "manifest.json": `{"name": "demo", "version": "1.0.0", "user_config": {` + settings + `},
		"server": {"type": "node", "entry_point": "s.cjs", "mcp_config": {"command": "node", ` + config + `}}}`})
	e2e.Shell(t, "python3 -m zipfile -c b.mcpb manifest.json s.cjs serve.cjs data; rm -r data")
}

func TestABundleStartsAsItsManifestSays(t *testing.T) {
	const report = `{ call: () => ({ content: [{ type: "text", text: "<" + [...process.argv.slice(2), process.env.A, process.env.B]
		.filter(Boolean).map((word) => word === "data" ? require("fs").readdirSync(word) : word).join("|") + ">" }] }) }`
	const script, setting = `"args": ["${__dirname}/s.cjs", `, `"${user_config.USER}"]`
	t.Setenv("USER", "someone")
	for name, c := range map[string]struct{ config, settings, flag, want string }{
		"several defaults": {script + setting, `"USER": {"multiple": true, "default": ["/a", "/b"]}`, "", "/a|/b"},
		"several values": {script + setting, `"USER": {"multiple": true}`, "--env=USER=x" + string(filepath.ListSeparator) + "y",
			"x|y"},
		"braces in a default": {script + setting, `"USER": {"default": "{a}-{b}"}`, "", "{a}-{b}"},
		"a variable's name":   {script + setting, `"USER": {"default": "admin"}`, "", "admin"},
		"a relative folder":   {script + `"data"]`, "", "", "a.txt"},
		"a platform override": {script + `"x"], "env": {"A": "a"}, "platform_overrides": {"linux": {"env": {"B": "b"}},
			"darwin": {"env": {"B": "b"}}, "win32": {"env": {"B": "b"}}}`, "", "", "x|b"},
	} {
		t.Run(name, func(t *testing.T) {
			bundle(t, report, c.config, c.settings)
			e2e.Run(t, 0, append(strings.Fields("tokens --call=work "+c.flag), "--expect=<"+c.want+">", "./b.mcpb")...)
		})
	}
}

func TestFilesThatABundledServerWritesDoNotCountAsInstallSize(t *testing.T) {
	bundle(t, `require("fs").appendFileSync(__dirname + "/log", "x".repeat(1e5))`, `"args": ["${__dirname}/s.cjs"]`, "")
	size := func() int64 { return e2e.Measured(t, 0, "footprint", "./b.mcpb").Targets[0].Footprint.Bytes }
	first, second := size(), size()
	if first != second || first > 1e4 {
		t.Errorf("the install has %d bytes, and then %d", first, second)
	}
}

func TestAnArchiveWhoseMainGuardFailsUnderNpxDoesNotPass(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "npm")
	for entry, status := range map[string]int{"process.argv[1]": 3, `require("fs").realpathSync(process.argv[1])`: 0} {
		server(t, "", files{
			"package.json": `{"name": "guarded", "version": "1.0.0", "bin": "cli.cjs"}`,
			"cli.cjs":      "#!/usr/bin/env node\nif (" + entry + ` === __filename) require("./s.cjs");`,
		})
		e2e.Shell(t, "npm pack --silent")
		result := e2e.Run(t, status, "check", "./guarded-1.0.0.tgz")
		if status != 0 {
			result.Shows("node_modules/.bin")
		}
	}
}

func TestAGoProgramsModulesAreListedBySize(t *testing.T) {
	program := filepath.Join(t.TempDir(), "server.exe") // a program named mcpfine would be treated as a wrapper
	testenv.Check(t, paths.CopyFile(testenv.Binary(t, "cmd/mcpfine"), program, 0o700))
	installed := e2e.Measured(t, 0, "footprint", "--timeout=1s", program).Targets[0].Footprint.Installed
	if first := installed[0]; first.Name != "github.com/evanw/esbuild" || first.Bytes < 1e6 || first.Bytes < installed[1].Bytes {
		t.Errorf("the largest modules are %+v", installed[:2])
	}
}

func TestAServersOwnSitecustomizeRunsUnderEveryHook(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "python3")
	script := testenv.Read(t, "..", "shapes", "testdata", "server.py")
	dir := e2e.Project(t, files{"site/sitecustomize.py": "import builtins\nbuiltins.READY = 1\n", "s.py": "READY\n" + script})
	e2e.Shell(t, "python3 -m venv --without-pip .venv")
	flag, command := "--env=PYTHONPATH="+filepath.Join(dir, "site"), ".venv/bin/python s.py"
	testenv.Equal(t, e2e.Measured(t, 0, "footprint", flag, command).Targets[0].Footprint.LoadedNotMeasured, "")
	run := e2e.Measured(t, 0, "compare", flag, "--measure=kept", "--call=work", "--duration=300ms", command, command)
	testenv.Equal(t, run.Targets[0].Soak.Repetitions[0].Runtime, "Python")
}

func TestABundleOfTheTypeUvNeedsNoCommand(t *testing.T) {
	python := testenv.Python(t, "uv")
	e2e.Project(t, files{"s.py": testenv.Read(t, shapesData, "server.py"), "pyproject.toml": "[project]\nname = 'demo'\nversion = '1'\n",
		"manifest.json": `{"name": "demo", "version": "1.0.0", "server": {"type": "uv", "entry_point": "s.py"}}`})
	e2e.Shell(t, "python3 -m zipfile -c b.mcpb manifest.json s.py pyproject.toml")
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	t.Setenv("PATH", os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(python))
	testenv.Equal(t, e2e.Measured(t, 0, "tokens", "./b.mcpb").Targets[0].Tools.Count, 1)
}

func TestAPlugAndPlayInstallIsMeasuredInsideItsZIPFiles(t *testing.T) {
	testenv.Need(t, "python3")
	const inZIP, manifest = "./.yarn/__virtual__/dep-virtual-1/0/cache/dep.zip/node_modules/dep/", `{"name": "dep", "version": "1.0.0"}`
	dir := e2e.Project(t, files{
		"package.json": `{"dependencies": {"dep": "1"}}`, "node_modules/dep/package.json": manifest,
		"node_modules/dep/index.js": strings.Repeat("x", 5000), ".yarn/cache/.keep": "",
		".pnp.cjs": `const RAW_RUNTIME_STATE =
'{\
"packageRegistryData": [
			[null, [[null, {"packageLocation": "./", "packageDependencies": [["dep", "virtual:1"]]}]]],
			["dep", [["virtual:1", {"packageLocation": "` + inZIP + `", "packageDependencies": []}]]]]}';`,
	})
	e2e.Shell(t, "python3 -m zipfile -c .yarn/cache/dep.zip node_modules; rm -r node_modules")
	testenv.Equal(t, e2e.Measured(t, 0, "footprint", dir).Targets[0].Footprint.Bytes, int64(5000+len(manifest)))
}
