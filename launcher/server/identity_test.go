package server

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// Each chain lists processes from parent to child. A star marks a process that wrote the response.
func TestTheServerIsPickedOutOfAChainOfProcesses(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	for _, name := range []string{"package.json", ".env", "wrap.js", "app/package.json", "app/s.js", "app/s.py", "app/binary",
		"app/pyproject.toml", "app/dist/s.js", "app/node_modules/dep/cli.js", "other/s.js", "node_modules/tsx/cli.js"} {
		testenv.Write(t, root, name, `{"name": "s"}`)
	}
	testenv.Write(t, root, "app/dist/package.json", `{"type": "commonjs"}`)
	for chain, want := range map[string]string{
		"node --env-file .env app/s.js":                            "node app/s.js app",
		"node app/s":                                               "node app/s.js app",
		"npm start > sh -c x > node app/s.js":                      "node app/s.js app",
		"node node_modules/tsx/cli.js app/s.js":                    "node app/s.js app",
		"unknown -x node app/s.js > node app/s.js":                 "node app/s.js app",
		"*node wrap.js node app/s.js > *node app/s.js":             "node app/s.js app",
		"node wrap.js > *node app/s.js":                            "node app/s.js app",
		"*node app/s.js > *python3 app/s.py":                       "node app/s.js app",
		"node app/s.js --browser chrome > chrome --headless":       "node app/s.js app",
		"uv run s > python3 -X dev -u app/s.py .env":               "python app/s.py app",
		"Python app/s.py":                                          "python app/s.py app",
		"sh -c x > ssh host node app/s.js":                         "unknown",
		"node app/dist/s.js":                                       "node app/dist/s.js app",
		"node app/s.js > *node app/node_modules/dep/cli.js":        "node app/s.js app",
		"node app/s.js > *node other/s.js":                         "unknown",
		"node absent.js":                                           "unknown",
		"timeout 9 app/binary .env > " + root + "/app/binary .env": "native app/binary",
	} {
		var links []proc.Link
		for line := range strings.SplitSeq(chain, " > ") {
			line, answers := strings.CutPrefix(line, "*")
			argv := strings.Fields(line)
			links = append(links, proc.Link{Name: filepath.Base(argv[0]), Program: argv[0], Argv: argv, Dir: root, Answers: answers})
		}
		id, got := fromChain(links, root).Record(), "unknown"
		if id.Unknown == "" {
			got = strings.TrimSpace(strings.ReplaceAll(filepath.ToSlash(id.Runtime+" "+id.Entry+" "+id.Project), root+"/", ""))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", chain, got, want)
		}
	}
}
