package safety

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestABundlesSensitiveSettingIsMasked(t *testing.T) {
	testenv.Need(t, "node", "python3")
	const value = "correct-horse-battery"
	for name, c := range map[string]struct{ byDefault, flag, variable string }{
		"from a flag": {flag: "--env=license=" + value}, "from the environment": {variable: value},
		"by default": {byDefault: `, "default": "` + value + `"`},
	} {
		t.Run(name, func(t *testing.T) {
			e2e.Project(t, files{
				"s.cjs": `console.error("Error: " + process.env.PLAN + " is refused"); process.exit(1)`,
				"manifest.json": `{"name": "demo", "version": "1.0.0", "server": {"entry_point": "s.cjs", "mcp_config": {"command": "node",
					"args": ["${__dirname}/s.cjs"], "env": {"PLAN": "${user_config.license}"}}},
					"user_config": {"license": {"type": "string", "sensitive": true` + c.byDefault + `}}}`,
			})
			e2e.Shell(t, "python3 -m zipfile -c b.mcpb manifest.json s.cjs")
			t.Setenv("MCPFINE_CACHE", t.TempDir())
			t.Setenv("license", c.variable)
			args := append(strings.Fields("tokens --out=o "+c.flag), "./b.mcpb")
			e2e.Run(t, 3, args...).Shows("Error: *** is refused")
			for name, text := range e2e.FilesIn(t, "o") {
				if strings.Contains(text, value) {
					t.Errorf("%s has the value", name)
				}
			}
		})
	}
}

func TestAKeyThatIsDataIsNotShownInALeak(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node", "python3")
	e2e.Project(t, files{
		"password.txt": "correctHorseBattery42", "serve.cjs": nodeServer, "serve.py": pythonServer,
		"server.cjs": `const password = require("fs").readFileSync("password.txt", "utf8"), byUser = { [password]: [] };
			require("./serve.cjs")({ work: () => {
				if (process.env.LEAK) byUser[password].push(crypto.randomUUID().repeat(200).toUpperCase()) } });`,
		"server.py": `import os, serve, types
password = open("password.txt").read()
byUser = types.SimpleNamespace(**{password: []})
serve.serve(work=lambda: os.getenv("LEAK") and getattr(byUser, password).append(os.urandom(8000)))`,
	})
	for _, server := range []string{"node server.cjs", "python3 server.py"} {
		comment := e2e.Run(t, 1, "compare", "--measure=kept", "--call=work", "--cache-size=0", "--cache-ttl=0s",
			"--format=markdown", server, "LEAK=1 "+server).Shows("byUser")
		if strings.Contains(comment.Stdout+comment.Stderr, "correctHorse") {
			t.Error(comment.Stdout)
		}
	}
}

func startMcpfine(t *testing.T, args ...string) (kill func()) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux cleans up after SIGKILL")
	}
	command := exec.Command(testenv.Binary(t, "cmd/mcpfine"), args...)
	testenv.Check(t, command.Start())
	kill = func() { _, _ = command.Process.Kill(), command.Wait() }
	t.Cleanup(kill)
	return kill
}

func TestSIGKILLLeavesNoHeapSnapshot(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "node")
	const key = "sk-live-Zq81LmN4pX7vB2cR9"
	// The server stops once a snapshot has been written, which is the worst moment for mcpfine to be killed.
	e2e.Project(t, files{"serve.cjs": nodeServer, "tmp/.keep": "", "server.cjs": `const v8 = require("v8"), write = v8.writeHeapSnapshot;
		v8.writeHeapSnapshot = (path) => { write(path); require("fs").writeFileSync("written", ""); for (;;); };
		const rows = [process.env.API_KEY];
		require("./serve.cjs")({ work: () => rows.push(crypto.randomUUID().repeat(200).toUpperCase()) });`})
	temporary, _ := filepath.Abs("tmp")
	t.Setenv("TMPDIR", temporary)
	kill := startMcpfine(t, "soak", "--duration=2s", "--cache-ttl=0s", "--env=API_KEY="+key, "--call=work", "node server.cjs")
	e2e.Eventually(t, "a snapshot", func() bool { _, err := os.Stat("written"); return err == nil })
	kill()
	for name, text := range e2e.FilesIn(t, temporary) {
		if strings.Contains(text, key) {
			t.Errorf("%s has the key", name)
		}
	}
}

func TestSIGKILLLeavesNoProcessOfABuild(t *testing.T) {
	testenv.Need(t, "setsid")
	log := filepath.Join(t.TempDir(), "pids")
	e2e.Repository(t, files{"a": ""})
	t.Setenv("TMPDIR", t.TempDir())
	note := " & echo $! >> " + log + "; "
	kill := startMcpfine(t, "compare", "--base-ref=main", "--build", "sleep 60"+note+"env -i sleep 60"+note+"setsid sleep 60"+note+"wait",
		"true")
	var pids []string
	e2e.Eventually(t, "three grandchildren", func() bool {
		text, _ := os.ReadFile(log)
		pids = strings.Fields(string(text))
		return len(pids) == 3
	})
	kill()
	for _, text := range pids {
		pid, _ := strconv.Atoi(text)
		e2e.Within(t, 20*time.Second, "the end of each grandchild", func() bool {
			status, err := (&process.Process{Pid: int32(pid)}).Status()
			return err != nil || status[0] == process.Zombie
		})
	}
}
