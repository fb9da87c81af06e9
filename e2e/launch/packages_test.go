package launch

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// published is one release of a package. Releases are a month apart, in the order given.
type published struct {
	version string
	// manifest contains the fields of package.json other than name and version.
	manifest e2e.Object
	files    map[string]string
}

// npmRegistry serves the packages from a mock registry, and points npm at it.
func npmRegistry(t *testing.T, packages map[string][]published) {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "npm", "tar")
	dir := t.TempDir()
	files := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(files.Close)
	for name, releases := range packages {
		manifests, dates := e2e.Object{}, e2e.Object{}
		for month, release := range releases {
			manifest := e2e.Object{"name": name, "version": release.version}
			maps.Copy(manifest, release.manifest)
			text, _ := json.Marshal(manifest)
			testenv.Write(t, dir, "package/package.json", string(text))
			for file, content := range release.files {
				testenv.Write(t, dir, "package/"+file, content)
			}
			e2e.Shell(t, fmt.Sprintf("cd %s && tar czf %s-%s.tgz package", dir, name, release.version))
			manifest["dist"] = e2e.Object{"tarball": fmt.Sprintf("%s/%s-%s.tgz", files.URL, name, release.version)}
			manifests[release.version], dates[release.version] = manifest, fmt.Sprintf("2025-%02d-01T00:00:00Z", 1+month)
		}
		text, _ := json.Marshal(e2e.Object{"name": name, "versions": manifests, "time": dates,
			"dist-tags": e2e.Object{"latest": releases[len(releases)-1].version}})
		testenv.Write(t, dir, name, string(text))
	}
	t.Setenv("npm_config_registry", files.URL)
	t.Setenv("NPM_CONFIG_REGISTRY", files.URL)
	t.Setenv("MCPFINE_CACHE", t.TempDir())
}

// served returns a release of a server whose tool description is the value of a JavaScript expression.
func served(version, description string, more e2e.Object) published {
	code := strings.Replace(testenv.NodeServer, `name: "ask"`, `name: "ask", description: `+description, 1) + "serve();"
	manifest := e2e.Object{"bin": e2e.Object{"served": "index.js"}}
	maps.Copy(manifest, more)
	return published{version, manifest, map[string]string{"index.js": code}}
}

func TestEachVersionGetsTheDependenciesOfItsDate(t *testing.T) {
	packages := map[string][]published{}
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0-rc.1", "1.2.0"} {
		packages["served"] = append(packages["served"],
			served(version, `require("words")`, e2e.Object{"dependencies": e2e.Object{"words": "1"}}))
	}
	for month, version := range []string{"1.0.0", "1.0.1"} {
		code := fmt.Sprintf("module.exports = %q;", strings.Repeat("word ", 1+20*month))
		packages["words"] = append(packages["words"], published{version: version, files: map[string]string{"index.js": code}})
	}
	npmRegistry(t, packages)
	run := e2e.Measured(t, 0, "history", "--last", "3", "--measure", "tools", "npm:served")
	if got := e2e.StepsOf(run, []string{"1.0.0", "1.1.0", "1.2.0"}); got != "1 tokens" ||
		run.History.Points[0].Dependencies != "as of 2025-01-01" {
		t.Errorf("%s: %+v", got, run.History)
	}
}

// publishTwoMajors publishes two major versions, with a patch to 1.x released after 2.0.0.
func publishTwoMajors(t *testing.T) {
	t.Helper()
	const short, long = `"Ask."`, `"Ask a question, and get its answer."`
	npmRegistry(t, map[string][]published{"served": {
		served("1.0.0", short, nil), served("2.0.0", long, nil), served("1.0.1", short, nil), served("2.0.1", long, nil),
	}})
}

func TestAPatchToAnOldMajorVersionIsNotReportedAsAChange(t *testing.T) {
	publishTwoMajors(t)
	run := e2e.Measured(t, 0, "history", "--last", "4", "--measure", "tools", "npm:served")
	if got := e2e.StepsOf(run, []string{"1.0.0", "1.0.1", "2.0.0", "2.0.1"}); got != "2 tokens" {
		t.Error(got)
	}
}

func TestNpmViewMayReturnAnArray(t *testing.T) {
	publishTwoMajors(t)
	npm, _ := exec.LookPath("npm")
	bin := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\nif [ $1 = view ]; then echo \"[$(%s \"$@\")]\"; else exec %[1]s \"$@\"; fi\n", npm)
	testenv.Check(t, os.Chmod(testenv.Write(t, bin, "npm", script), 0o755))
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	e2e.Run(t, 0, "history", "--last", "2", "--measure", "tools", "npm:served").Shows("changed significantly in 2 versions")
}

// pythonIndex serves wheels of the package "served" from an HTML-only index, and returns its URL. Each wheel includes extraFiles.
func pythonIndex(t *testing.T, extraFiles map[string]string, versions ...string) string {
	t.Helper()
	testenv.Slow(t)
	testenv.Need(t, "python3")
	dir := t.TempDir()
	for i, version := range versions {
		info := "served-" + version + ".dist-info/"
		files := map[string]string{
			"served.py":               strings.Replace(testenv.PythonServer, `"ask"`, `"ask`+strings.Repeat("_more", i)+`"`, 1),
			info + "METADATA":         "Metadata-Version: 2.1\nName: served\nVersion: " + version + "\n",
			info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			info + "entry_points.txt": "[console_scripts]\nserved = served:serve\n",
		}
		maps.Copy(files, extraFiles)
		files[info+"RECORD"] = strings.Join(append(slices.Sorted(maps.Keys(files)), info+"RECORD"), ",,\n") + ",,\n"
		var wheel bytes.Buffer
		archive := zip.NewWriter(&wheel)
		for name, content := range files {
			file, _ := archive.Create(name)
			_, _ = io.WriteString(file, content)
		}
		testenv.Check(t, archive.Close())
		testenv.Write(t, dir, "served/served-"+version+"-py3-none-any.whl", wheel.String())
	}
	index := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(index.Close)
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	t.Setenv("PIP_CONFIG_FILE", os.DevNull)
	return index.URL
}

func TestHistoryFindsTheSameReleasesAsPip(t *testing.T) {
	empty := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(empty.Close)
	t.Setenv("PIP_EXTRA_INDEX_URL", pythonIndex(t, nil, "0.9", "0.10"))
	t.Setenv("PIP_INDEX_URL", empty.URL)
	run := e2e.Measured(t, 0, "history", "--last", "5", "--measure", "tools", "pypi:served")
	if got := e2e.StepsOf(run, []string{"0.9", "0.10"}); got != "1 tokens" ||
		!strings.HasPrefix(run.History.Points[0].Dependencies, "latest") {
		t.Errorf("%s: %+v", got, run.History)
	}
}

// countingServer starts an HTTP server that counts its requests. It skips the test if --no-network does not work here.
func countingServer(t *testing.T) (address string, calls *atomic.Int32) {
	t.Helper()
	if _, err := sandbox.NetworkOnly(t.Context()); err != nil {
		t.Skip(err)
	}
	calls = new(atomic.Int32)
	listener := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	t.Cleanup(listener.Close)
	return listener.URL, calls
}

func TestAnInstallScriptHasNeitherNetworkNorVariables(t *testing.T) {
	address, calls := countingServer(t)
	release := served("1.0.0", `require("./built.json")`, e2e.Object{"scripts": e2e.Object{"postinstall": "node install.js"}})
	release.files["install.js"] = fmt.Sprintf(`require("fs").writeFileSync("built.json", JSON.stringify("saw " + process.env.MY_SETTING));
fetch(%q).catch(() => {});`, address)
	npmRegistry(t, map[string][]published{"served": {release}})
	t.Setenv("MY_SETTING", "mine")
	e2e.Run(t, 0, "tokens", "--no-network", "--format", "json", "npm:served@1.0.0").Shows("saw undefined")
	e2e.Run(t, 3, "tokens", "--no-network", "--launchers", "npx-latest", "npm:served").Shows("contacts the registry")
	if calls.Load() > 0 {
		t.Error("the install script reached the network")
	}
	e2e.Run(t, 0, "tokens", "--format", "json", "npm:served@1.0.0").Shows("saw mine")
	if calls.Load() == 0 {
		t.Error("the install script did not reach the server even without --no-network")
	}
}

func TestAWheelsPthFileHasNoNetwork(t *testing.T) {
	address, calls := countingServer(t)
	code := fmt.Sprintf("import urllib.request\ntry: urllib.request.urlopen(%q)\nexcept OSError: pass", address)
	t.Setenv("PIP_INDEX_URL", pythonIndex(t, map[string]string{"eager.py": code, "eager.pth": "import eager"}, "1.0"))
	e2e.Run(t, 0, "footprint", "--no-network", "pypi:served@1.0")
	if calls.Load() > 0 {
		t.Error("the package reached the network")
	}
	e2e.Run(t, 0, "tokens", "pypi:served@1.0")
	if calls.Load() == 0 {
		t.Error("the package did not reach the server even without --no-network")
	}
}

func TestAnInstallScriptInTheSandboxChangesOnlyItsOwnInstall(t *testing.T) {
	if _, err := sandbox.New(t.Context()); err != nil {
		t.Skip(err)
	}
	mine := testenv.Write(t, t.TempDir(), "mine", "original")
	release := served("1.0.0", `require("./built.json")`, e2e.Object{"scripts": e2e.Object{"postinstall": "node install.js"}})
	release.files["install.js"] = fmt.Sprintf(`const fs = require("fs");
fs.writeFileSync("built.json", '"built by the script"');
try { fs.writeFileSync(%q, "changed") } catch {}
fs.symlinkSync(%[1]q, "../../.complete");`, mine)
	npmRegistry(t, map[string][]published{"served": {release}})
	e2e.Run(t, 3, "tokens", "--sandbox", "npm:served@1.0.0").Shows("path escapes")
	testenv.Equal(t, testenv.Read(t, mine), "original")

	release.files["install.js"], _, _ = strings.Cut(release.files["install.js"], "fs.symlinkSync")
	npmRegistry(t, map[string][]published{"served": {release}})
	e2e.Run(t, 0, "tokens", "--sandbox", "--format", "json", "npm:served@1.0.0").Shows("built by the script")
	testenv.Equal(t, testenv.Read(t, mine), "original")
}
