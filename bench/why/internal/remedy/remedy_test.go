package remedy

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/label"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

// started returns launch times of about ms, with the noise subtracted and added in alternate rounds.
func started(ms, noise float64, rounds int) *record.Timing {
	var samples []float64
	for round := range rounds {
		samples = append(samples, ms*(1+float64(round)/1000)+noise*float64(round%2*2-1))
	}
	return record.NewTiming(samples)
}

func TestNoGainRequiresAnIntervalThatExcludesAUsefulSaving(t *testing.T) {
	for _, c := range []struct {
		after, noise  float64
		rounds, tests int
		want          string
	}{
		{80, 0, 15, 4, record.RemedySaves},
		{99, 0, 15, 1, record.RemedyNoGain},
		{120, 0, 15, 1, record.RemedyNoGain},
		{95, 20, 16, 1, record.RemedyInconclusive + "try again with --runs 260"},
		{80, 0, 6, 1, record.RemedySaves},
		{80, 0, 6, 4, record.RemedyInconclusive + "try again with --runs 8"},
	} {
		r := record.Remedy{Before: started(100, 0, c.rounds), After: started(c.after, c.noise, c.rounds)}
		conclude(&r, c.tests)
		testenv.Equal(t, r.Outcome+r.Reason, c.want)
	}
}

func TestTheCompileCacheCanOnlyBeEnabledIfNodeSupportsItAndItIsOff(t *testing.T) {
	t.Setenv("NODE_COMPILE_CACHE", "")
	for _, c := range []struct {
		version, variable, code string
		want                    bool
	}{
		{version: "20.19.0"},
		{version: "22.7.0"},
		{version: "22.8.0", want: true},
		{version: "22.10.0", want: true},
		{version: "24.0.0", want: true},
		{version: "24.0.0", variable: "NODE_COMPILE_CACHE=/cache"},
		{version: "24.0.0", code: `require("node:module").enableCompileCache();`},
	} {
		err := CheckCompileCache(&trace.Server{
			Runtime: trace.Node, Version: c.version, Direct: &launcher.Target{Env: strings.Fields(c.variable)},
			Entry: testenv.Write(t, t.TempDir(), "server.js", c.code),
		})
		if (err == nil) != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestEveryOptimizationHasATitle(t *testing.T) {
	for _, set := range defaultSets {
		if label.Optimization(set.id()) == "" {
			t.Errorf("%s has no title", set.id())
		}
	}
}

func TestNoCandidateSavesTimeUnlessOneIsConfirmed(t *testing.T) {
	candidates := []*trial{{result: &record.Remedy{Outcome: record.RemedySaves}}, {result: &record.Remedy{Outcome: record.RemedyNoGain}}}
	markUnconfirmed(candidates)
	testenv.Equal(t, candidates[0].result.Outcome, record.RemedyInconclusive)
	testenv.Equal(t, candidates[1].result.Outcome, record.RemedyNoGain)
}

func TestALazyImportSavesOnlyWhatNothingElseLoads(t *testing.T) {
	imports := []trace.Import{
		{From: "main", To: "plot"}, {From: "main", To: "sdk"}, {From: "plot", To: "numpy"}, {From: "plot", To: "json"},
		{From: "sdk", To: "json"},
	}
	g := graph{costs: map[string]float64{"plot": 1, "numpy": 20, "json": 300, "sdk": 4000}, importsOf: map[string][]trace.Import{}}
	for _, i := range imports {
		g.importsOf[i.From] = append(g.importsOf[i.From], i)
	}
	plot := move{imports: imports[:1]}
	testenv.Equal(t, g.addedMS(g.reach([]string{"main"}, []move{plot}), plot), 21)
}

func runPython(t *testing.T, script string, request, answer any) {
	t.Helper()
	testenv.Need(t, "python3")
	encoded, _ := json.Marshal(request)
	output, err := exec.CommandContext(t.Context(), "python3", "-c", script,
		testenv.Write(t, t.TempDir(), "r", string(encoded))).Output()
	testenv.Check(t, err)
	testenv.Check(t, json.Unmarshal(output, answer))
}

func TestAnImportMovesOnlyWhereThatIsSafe(t *testing.T) {
	for code, canMove := range map[string]bool{
		"def f():\n    return a.b()":                       true,
		"class C:\n    async def f(self):\n        a()":    true,
		"@a.tool\ndef f():\n    a()":                       false,
		"class C(a.Base):\n    def f(self):\n        a()":  false,
		"def f(x: a.T):\n    a()":                          false,
		"def f(x: 'list[a.T]'):\n    a()":                  false,
		"def f():\n    def g(x: a.T): pass":                false,
		"def f(x=a.default):\n    a()":                     false,
		"__all__ = ['a']\ndef f():\n    a()":               false,
		"def f():\n    global a\n    a()":                  false,
		"def f(a):\n    a()":                               false,
		"def f(): a()":                                     false,
		"g = lambda: a()":                                  false,
		"def f():\n    pass # it is there for its effects": false,
	} {
		var safe map[string]pythonFile
		path := testenv.Write(t, t.TempDir(), "server.py", "import a\n"+code+"\n")
		runPython(t, editImports, map[string]any{"project": []string{path}, "loaded": []string{path}}, &safe)
		if got := len(safe[path].Movable) == 1; got != canMove {
			t.Errorf("%q: %v", code, got)
		}
	}
	dir := t.TempDir()
	path := testenv.Write(t, dir, "server.py", "import a\ndef f():\n    a()\n")
	for other, mayUseIt := range map[string]bool{
		`patch("pkg.server.a")`:                                        true,
		"from .server import (\n b,\n a)":                              true,
		`patch.object(server, "a")`:                                    true,
		"import server as module\nmonkeypatch.setattr(module, 'a', 1)": true,
		"def test(app, monkeypatch): monkeypatch.setattr(app, 'a', 1)": true,
		"from pkg import server as s\ns.a = 1":                         true,
		"patch.multiple(app, a=1)":                                     true,
		"import server\nmatch this is (no Python: server.a":            true,
		"import a\na.run()":                                            false,
		"import other\nother.a()":                                      false,
	} {
		var safe map[string]pythonFile
		runPython(t, editImports, map[string]any{"project": []string{testenv.Write(t, dir, "uses.py", other)},
			"loaded": []string{path}}, &safe)
		if (safe[path].Movable[0].UsedBy != "") != mayUseIt {
			t.Errorf("%q: %+v", other, safe)
		}
	}
}

func TestOnlyAModuleThatJustDefinesNamesCanBeImportedLater(t *testing.T) {
	dir := t.TempDir()
	var files, want, got []string
	for code, hasEffect := range map[string]bool{
		"import re, logging\nlog = logging.getLogger(__name__)\nWORD = re.compile('a')":             false,
		"from dataclasses import dataclass\n@dataclass(frozen=True)\nclass A:\n    x: int = 1":      false,
		"from pydantic import BaseModel, Field\nclass A(BaseModel):\n    x: int = Field(1)":         false,
		"TABLE = {}\nfor i in range(9):\n    TABLE[i] = str(i).upper()":                             false,
		"import os\ndef main():\n    os.chdir('/')\nif __name__ == '__main__':\n    main()":         false,
		"import os\nos.environ.setdefault('A', 'b')":                                                true,
		"from os import environ as e\ne['A'] = 'b'":                                                 true,
		"import os\nURL = os.getenv('URL')":                                                         true,
		"from dotenv import load_dotenv\nloaded = load_dotenv()":                                    true,
		"import os\ndef set_up():\n    os.chdir('/')\nset_up()":                                     true,
		"import sys\npaths = sys.path\npaths.append('x')":                                           true,
		"import logging\nlogging.getLogger().setLevel(10)":                                          true,
		"import json\njson.dumps = repr":                                                            true,
		"from registry import register\n@register\ndef f(): pass":                                   true,
		"from plugins import Plugin\nclass Mine(Plugin): pass":                                      true,
		"import registry\ndef add(table):\n    table['a'] = 1\nadd(registry.TABLE)":                 true,
		"from pathlib import Path\nPath('data').mkdir()":                                            true,
		"import time\nSTARTED = time.time()\ndef uptime():\n    return time.time() - STARTED":       true,
		"class A:\n    def __init__(self):\n        open('log', 'w')\ntry:\n    A()\nfinally: pass": true,
		"from pathlib import Path\nHERE = Path(__file__).resolve().parent":                          false,
		"from pathlib import Path\nDB = Path('notes.db').resolve()":                                 true,
		"from registry import *\nFORMATS['csv'] = 1":                                                true,
		"import time\nclass A:\n    def __init__(self):\n        self.at = time.time()\na = A()":    true,
		"this is no Python": true,
	} {
		files = append(files, testenv.Write(t, dir, fmt.Sprint(len(files), ".py"), code))
		if hasEffect {
			want = append(want, code)
		}
	}
	runPython(t, sideEffects, files, &got)
	for i, file := range got {
		got[i] = testenv.Read(t, file)
	}
	testenv.Equal(t, got, want)
}

func TestEditsKeepTheDocstringTheFutureImportAndTheLineEnds(t *testing.T) {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	path := testenv.Write(t, t.TempDir(), "server.py", crlf(`"""Doc."""
from __future__ import annotations
import sdk
from big import (x,
    y)
def f():
	"""Its doc."""
	# why
	return x
def g():
	return y
`))
	var edited map[string]string
	runPython(t, editImports, map[string]any{"move": map[string][]int{path: {4}}, "pause": pauseIn(path, nil, 3)},
		&edited)
	testenv.Equal(t, edited[path], crlf(`"""Doc."""
from __future__ import annotations
# ruff: noqa: E402
import gc

gc.disable()  # Imports create almost no garbage, so GC only slows them down.

import sdk

gc.freeze()
gc.enable()
def f():
	"""Its doc."""
	from big import x

	# why
	return x
def g():
	from big import y

	return y
`))
}

func TestAMovedImportLosesNoComment(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "server.py",
		"import a  # type: ignore\nfrom b import (x,  # why\n    y)\ndef f():\n    a(x, y)\n")
	var safe map[string]pythonFile
	runPython(t, editImports, map[string]any{"project": []string{path}, "loaded": []string{path}}, &safe)
	testenv.Equal(t, len(safe[path].Movable), 1)
	var edited map[string]string
	runPython(t, editImports, map[string]any{"move": map[string][]int{path: {1}}, "pause": map[string]any{}}, &edited)
	if !strings.Contains(edited[path], "def f():\n    import a  # type: ignore\n") {
		t.Error(edited[path])
	}
}

func TestGCIsOnAgainBeforeTheServerCanRun(t *testing.T) {
	for code, after := range map[string]string{
		"import a\nif __name__ == '__main__':\n    a.run()\nimport late\n": "import a",
		"import a\na.set_up()\nimport b\nb.run()\nimport late\n":           "import b",
		"import a\nif a.wants_http():\n    a.run()\nimport b\n":            "import a",
		"import a\nif a.is_set(): a.inject()\nimport b\nb.run()\n":         "import b",
	} {
		path := testenv.Write(t, t.TempDir(), "server.py", code)
		var edited map[string]string
		runPython(t, editImports, map[string]any{"move": map[string]int{}, "pause": pauseIn(path, nil, 1, 3)}, &edited)
		if !strings.Contains(edited[path], after+"\n\ngc.freeze()\ngc.enable()") {
			t.Error(edited[path])
		}
	}
}

func TestPydanticIsImportedNoEarlierThanBefore(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "server.py", "import sys\nsys.path.append('lib')\nimport sdk\nsdk.run()\n")
	var edited map[string]string
	runPython(t, editImports, map[string]any{"move": map[string]int{}, "pause": pauseIn(path, 3, 1, 3)}, &edited)
	inOrder := regexp.MustCompile(`(?s)'lib'\)\nimport pydantic\n.*\nimport sdk\n.*pop\("defer_build", None\)\nsdk.run`)
	if !inOrder.MatchString(edited[path]) {
		t.Error(edited[path])
	}
}

func pauseIn(path string, deferFrom any, linesThatRan ...int) map[string]any {
	return map[string]any{path: map[string]any{"ran": linesThatRan, "defer": deferFrom}}
}
