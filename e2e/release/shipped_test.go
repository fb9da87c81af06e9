package release

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// nodeCommand returns the command that starts the server of the project in dir.
func nodeCommand(dir string) string {
	return launcher.Join([]string{"node", filepath.Join(dir, "dist", "index.js")})
}

func TestALargeFileThatIsShippedFailsTheGate(t *testing.T) {
	large := strings.Repeat("x", 15e6)
	base, edited := project(t, "{}", nil), project(t, "{}", map[string]string{"dist/more.js": "// " + large[:2000], "notes/big.txt": large,
		"dist/results/.mcpfine-files": "", "dist/results/report.html": large})
	e2e.Run(t, 0, "compare", "--measure=footprint", nodeCommand(base), nodeCommand(edited))
	e2e.Run(t, 1, "compare", "--runs=9", nodeCommand(base), nodeCommand(project(t, "{}", map[string]string{"dist/model.bin": large}))).
		Shows("the file dist/model.bin was added (15.0 MB)")
}

func TestOwnFilesAreThoseThatNPMPacks(t *testing.T) {
	testenv.Need(t, "npm")
	files := map[string]string{".gitignore": "dist\n*.log\n!keep.log\n/top.txt\n", "lib/.npmignore": "secret*\r\n"}
	for i, name := range strings.Fields("README.md LICENSE top.txt a.log keep.log .npmrc package-lock.json lib/a.js lib/top.txt " +
		"lib/secret.js lib/a.test.js lib/deep/b.js dist/b.js dist/b.js.map docs/a.md node_modules/x/i.js") {
		files[name] = strings.Repeat(" ", 1<<i) // every subset of the files has a different total size
	}
	for _, listed := range []string{``, `"files": ["dist"],`, `"files": ["./lib/", "!**/*.test.js", "*.txt"],`, `"files": ["**/*.js"],`,
		`"files": ["dist/*.js", "lib/deep", "docs/**"],`, `"files": ["lib/!(*.test).js", "dist/*.@(js|map)"],`,
		`"files": [], "browser": "dist/b.js", "directories": {"bin": "docs"},`} {
		files["package.json"] = `{` + listed + `"name": "a", "version": "1.0.0"}`
		dir := project(t, "{}", files)
		var packed []struct{ UnpackedSize int64 }
		testenv.Check(t, json.Unmarshal([]byte(e2e.Shell(t, fmt.Sprintf("cd %q && npm pack --dry-run --json 2>/dev/null", dir))), &packed))
		if own := *e2e.Measured(t, 0, "footprint", dir).Targets[0].Footprint.OwnBytes; own != packed[0].UnpackedSize {
			t.Errorf("with %s it is %d bytes, and npm packs %d", listed, own, packed[0].UnpackedSize)
		}
	}
}

func TestAWorkspacesIgnoreFileAppliesToItsMembers(t *testing.T) {
	const manifest = `{"name": "a", "version": "1.0.0"}`
	root := e2e.Project(t, map[string]string{
		"package.json": `{"workspaces": ["packages/*"]}`, ".gitignore": "*.log",
		"packages/a/package.json": manifest, "packages/a/debug.log": "large",
	})
	testenv.Equal(t, *e2e.Measured(t, 0, "footprint", filepath.Join(root, "packages", "a")).Targets[0].Footprint.OwnBytes,
		int64(len(manifest)))
}

func TestAPackageThatOnlyTheWorkspaceDeclaresIsNamedAndCounted(t *testing.T) {
	workspace := func(imports string) string {
		return filepath.Join(project(t, "{}", map[string]string{
			"node_modules/hoisted/package.json": `{"name": "hoisted"}`, "node_modules/hoisted/index.js": "//" + strings.Repeat("x", 300e3),
			"node_modules/idle/package.json": `{"name": "idle"}`, "node_modules/tester/package.json": `{"name": "tester"}`,
			"app/package.json":  `{"name": "app", "dependencies": {"idle": "1"}}`,
			"app/dist/index.js": imports + source(t, "{}"), "app/app.test.js": `require("tester")`,
		}), "app")
	}
	base, head := nodeCommand(workspace("")), nodeCommand(workspace(`require("hoisted");`))
	e2e.Run(t, 1, "compare", "--runs=9", "--format=markdown", base, head).
		Shows("hoisted was added", `add hoisted to "dependencies". The server imports it`)
	footprint := e2e.Measured(t, 0, "footprint", head).Targets[0].Footprint
	testenv.Equal(t, [][]string{footprint.Undeclared, footprint.Lacking, footprint.Unused},
		[][]string{{"hoisted"}, {"hoisted"}, {"idle"}})
}

func zipped(t *testing.T, name string, files map[string]string) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for path, text := range files {
		entry, err := archive.Create(path)
		testenv.Check(t, err)
		_, _ = io.WriteString(entry, text)
	}
	testenv.Check(t, archive.Close())
	return testenv.Write(t, t.TempDir(), name, data.String())
}

func TestATarballIsInstalledInIsolation(t *testing.T) {
	testenv.Need(t, "npm")
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	packed := func(build string) string {
		dir := project(t, build, nil)
		e2e.Shell(t, fmt.Sprintf("cd %q && npm pack", dir))
		return filepath.Join(dir, "archive-mcp-1.0.0.tgz") // the same name and version for both
	}
	base, head := packed("{}"), packed(`{tools: ["search"]}`)
	e2e.Run(t, 1, "compare", "--measure=tools,footprint", "--fail-on-breaking", base, head).Shows("purge was removed")
	cut := testenv.Write(t, t.TempDir(), "cut.tgz", testenv.Read(t, base)[:400])
	e2e.Run(t, 2, "tokens", cut).Shows("cut.tgz is corrupt")
	e2e.Run(t, 2, "tokens", "absent.tgz").Shows("no such file")
}

func TestAWheelIsInstalledInIsolation(t *testing.T) {
	testenv.Need(t, "python3")
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	code := fmt.Sprintf("import os\ndef main():\n    os.execvp('node', ['node', '-e', %q])\n", source(t, "{}"))
	wheel := zipped(t, "archive_mcp-1.0-py3-none-any.whl", map[string]string{
		"archive_mcp.py":                             code,
		"archive_mcp-1.0.dist-info/METADATA":         "Metadata-Version: 2.1\nName: archive-mcp\nVersion: 1.0\n",
		"archive_mcp-1.0.dist-info/WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"archive_mcp-1.0.dist-info/entry_points.txt": "[console_scripts]\narchive = archive_mcp:main\n",
		"archive_mcp-1.0.dist-info/RECORD":           "",
	})
	target := e2e.Measured(t, 0, "suite", e2e.SuiteFile(t, "{measure: [tools, footprint], targets: [{package: %q}]}", wheel)).Targets[0]
	if target.Tools.Count != 3 || *target.Footprint.OwnBytes != target.Footprint.Bytes || target.Versions["archive-mcp"] != "1.0" {
		t.Errorf("%+v, %+v", target, target.Footprint)
	}
}

func TestABundleIsStartedAsItsManifestSays(t *testing.T) {
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	files := map[string]string{
		"manifest.json": `{"name": "archive", "version": "1.0.0", "user_config": {"tool": {"required": true}, "more": {"default": "fetch"}},
			"server": {"type": "node", "entry_point": "server/index.js", "mcp_config": {"command": "node",
			"args": ["${__dirname}/server/index.js", "${user_config.more}"], "env": {"TOOL": "${user_config.tool}"}}}}`,
		"server/index.js":               `require("dep");` + source(t, "{tools: [process.env.TOOL, process.argv[2]]}"),
		"node_modules/dep/package.json": `{"name": "dep"}`, "node_modules/dep/index.js": "",
	}
	bundle := zipped(t, "archive.mcpb", files)
	e2e.Run(t, 3, "tokens", bundle).Shows("tool", "--env")
	e2e.Run(t, 0, "tokens", "--env=tool=lookup", "--table=tools", bundle).Shows("lookup", "fetch")
	e2e.Run(t, 0, "bench", "--env=tool=lookup", "--runs=2", bundle)
	footprint := e2e.Measured(t, 0, "footprint", "--env=tool=lookup", bundle).Targets[0].Footprint
	testenv.Equal(t, []int64{int64(*footprint.LoadedPackages), footprint.Bytes - *footprint.OwnBytes}, []int64{1, 15})

	e2e.Run(t, 2, "tokens", zipped(t, "a.mcpb", bench.Layered(files, map[string]string{"../outside": ""}))).
		Shows("points outside the archive")
	e2e.Run(t, 2, "tokens", zipped(t, "a.mcpb", map[string]string{"readme": ""})).Shows("has no manifest.json")
}
