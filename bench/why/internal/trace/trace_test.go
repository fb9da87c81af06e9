package trace

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestNodeFilesAreAttributedToTheirPackages(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, root, "app/package.json", `{"name": "mine"}`)
	testenv.Write(t, root, "app/dist/package.json", `{"type": "module"}`)
	testenv.Write(t, root, "linked/package.json", `{"name": "@team/shared"}`)
	o := newOwners(&report{Runtime: Node, Entry: filepath.Join(root, "app", "dist", "main.js")})
	for file, want := range map[string]Part{
		"app/dist/main.js":                              {"dist/main.js", record.PartOwn},
		"app/lib/util.js":                               {"lib/util.js", record.PartOwn},
		"app/node_modules/zod/v4/core.js":               {"zod", record.PartPackage},
		"app/node_modules/a/node_modules/@b/c/index.js": {"@b/c", record.PartPackage},
		"linked/src/index.js":                           {"@team/shared", record.PartPackage},
	} {
		testenv.Equal(t, o.of(filepath.Join(root, file)).Part, want)
	}
	testenv.Equal(t, o.of("node:fs").Part, libraryPart)
}

func TestAConsoleScriptIdentifiesTheServersOwnPackage(t *testing.T) {
	root := t.TempDir()
	library := filepath.Join(root, "lib")
	site := filepath.Join(library, "site-packages")
	entry := testenv.Write(t, root, "bin/serve", "import sys\nfrom mine.cli import main\nsys.exit(main())\n")
	testenv.Write(t, site, "PyYAML-6.0.dist-info/RECORD", "yaml/__init__.py,,\n")
	o := newOwners(&report{Runtime: Python, Entry: entry, Path: []string{library, site}, Library: library})
	o.findOwnPackage([]Import{{From: entry, To: filepath.Join(library, "re.py")}, {From: entry, To: filepath.Join(site, "mine", "cli.py")}})
	for file, want := range map[string]Part{
		"re.py":                          libraryPart,
		"site-packages/mine/tools.py":    {"mine/tools.py", record.PartOwn},
		"site-packages/yaml/__init__.py": {"pyyaml", record.PartPackage},
		"site-packages/six.py":           {"six", record.PartPackage},
	} {
		testenv.Equal(t, o.of(filepath.Join(library, file)).Part, want)
	}
}

// nodeApp returns a traced project, with the paths of its entry point, another of its own files, and a dependency's file.
func nodeApp(t *testing.T) (s *Server, entry, own, zod string) {
	t.Helper()
	root := t.TempDir()
	testenv.Write(t, root, "package.json", `{"name": "mine"}`)
	entry, own, zod = filepath.Join(root, "main.js"), filepath.Join(root, "db.js"), filepath.Join(root, "node_modules", "zod", "index.js")
	return &Server{Entry: entry, owners: newOwners(&report{Runtime: Node, Entry: entry})}, entry, own, zod
}

func TestAChainOfImportsHasNoLoop(t *testing.T) {
	s, entry, own, zod := nodeApp(t)
	s.Imports = []Import{{From: entry, To: own, Line: 1}, {From: own, To: zod, Line: 7}, {From: zod, To: own}, {From: own, To: entry}}
	s.findFirstImports()
	testenv.Equal(t, s.Chain(zod), s.Imports[:2])
	testenv.Equal(t, s.Via(zod), "db.js:7 > zod")
}

func TestActivitiesAreAttributedToParts(t *testing.T) {
	s, entry, own, zod := nodeApp(t)
	intoZod := []frame{{Name: "setUp", File: own, Line: 3}, {Name: "parse", File: zod}}
	for _, c := range []struct {
		activity
		hasReplied bool
		want       string
	}{
		{activity{file: zod, idle: true}, false, "zod"},
		{activity{file: own, step: Compiling}, false, "db.js"},
		{activity{file: entry, calls: intoZod}, false, "zod"},
		{activity{file: entry, calls: append(intoZod, frame{Name: "callback", File: own})}, false, "db.js"},
		{activity{file: entry, idle: true}, true, waitingPart.Name},
		{activity{file: entry, calls: intoZod}, true, protocolPart.Name},
	} {
		line := &timeline{Server: s}
		testenv.Equal(t, line.bucket(c.activity, c.hasReplied).Name, c.want)
	}
}

func TestPythonBucketsSumToTheStartupTime(t *testing.T) {
	s, entry, own, _ := nodeApp(t)
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(rapid.Float64Range(1, 200), 2, 20).Draw(t, "times")
		slices.Sort(times)
		r := &report{Spans: []span{{From: times[0], To: times[len(times)-1], File: own}}}
		for i, at := range times {
			r.Samples = append(r.Samples, pythonSample{At: at, Idle: i%3 == 0, Stack: []frame{{File: entry}}})
		}
		line := &timeline{Server: s, launch: &Launch{Buckets: map[Bucket]float64{}}, from: 20, replied: 100, until: 150}
		line.readPython(r)
		sum := 0.0
		for _, ms := range line.launch.Buckets {
			sum += ms
		}
		if math.Abs(sum-130) > 1e-6 {
			t.Fatalf("the buckets sum to %v, want 130", sum)
		}
	})
}

func TestAShimIsNamedAsTheLauncher(t *testing.T) {
	testenv.Need(t, "sh")
	root := t.TempDir()
	program := func(name string) string {
		path := testenv.Write(t, root, name, "#!/bin/sh\n")
		testenv.Check(t, os.Chmod(path, 0o755))
		return path
	}
	python := program("real/python3")
	for _, c := range []struct{ program, command, ran, want string }{
		{".pyenv/shims/python3", "python3 server.py", "server.py", "pyenv shim"},
		{"mise/shims/serve", "serve --stdio", "/env/bin/serve --stdio", "mise shim"},
		{"bin/python3", "python3 server.py", "server.py", "python3 wrapper"},
		{".pyenv/shims/poetry", "poetry run python server.py", "server.py", "poetry"},
		{"real/python3", "python3 server.py", "server.py", "python3"},
	} {
		path := filepath.Dir(program(c.program))
		s := &Server{target: &launcher.Target{Argv: strings.Fields(c.command), Env: []string{"PATH=" + path}}}
		s.Shim = s.findShim(append([]string{python}, strings.Fields(c.ran)...))
		testenv.Equal(t, s.launcher(), Part{c.want, record.PartLauncher})
	}
}
