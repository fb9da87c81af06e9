package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAConfigsServersShareOneTable(t *testing.T) {
	config := testenv.Write(t, t.TempDir(), "mcp.json", fmt.Sprintf(`{"mcpServers": {
		"one": {"command": %q}, "two": {"command": %q}, "off": {"command": "x", "disabled": true},
		"keyed": {"command": "x", "env": {"KEY": "${MCPFINE_UNSET}"}}}}`, e2e.Server(t), e2e.Server(t, "name=other")))
	e2e.Run(t, 3, "bench", "--runs", "1", "--config", config).Shows(
		"total 6", "excludes 1 that failed", "off skipped", "add one, two count one, two", "the variable MCPFINE_UNSET is not set")
	if run := e2e.Measured(t, 0, "tokens", "--config", config, "--server", "two"); len(run.Targets) != 1 || run.Targets[0].Name != "two" {
		t.Errorf("%+v", run.Targets)
	}
	e2e.Run(t, 2, "tokens", "--config", config, "--server", "three").Shows("use one, two, off, keyed")
}

func TestConfigWithoutAFileListsConfigsAndStartsNothing(t *testing.T) {
	home := t.TempDir()
	log := filepath.Join(home, "log")
	testenv.Write(t, home, ".cursor/mcp.json", fmt.Sprintf(`{"mcpServers": {"mine": {"command": %q}}}`, e2e.Server(t, "log="+log)))
	t.Setenv("HOME", home)
	e2e.Run(t, 0, "bench", "--config", "--runs", "1").Shows("Cursor ~/.cursor/mcp.json mine", "No server was started")
	if _, err := os.Stat(log); err == nil {
		t.Error("the server was started")
	}
}

func TestSharedConfigs(t *testing.T) {
	testenv.Slow(t)
	t.Chdir(testenv.Shared(t))
	configs, _ := filepath.Glob("data/configs/*")
	for _, config := range configs {
		var tokens []int
		for _, target := range e2e.Measured(t, 0, "tokens", "--config", config).Targets {
			if target.Skipped == "" {
				tokens = append(tokens, target.Tools.Tokens)
			}
		}
		if fmt.Sprint(tokens) != "[134 134]" {
			t.Errorf("%s: got %v tokens", config, tokens)
		}
	}
	if len(configs) == 0 {
		t.Error("there are no configs")
	}
}

func TestPackagesAreComparedUnderTheirLaunchers(t *testing.T) {
	testenv.Installs(t)
	testenv.Need(t, "npm")
	const memory = "npm:@modelcontextprotocol/server-memory@2026.8.31"
	e2e.Run(t, 3, "bench", "--bin", "absent", memory).Shows("with --bin: mcp-server-memory") // installs the package without starting it
	dir := t.TempDir()
	argv := append(testenv.Offline(), testenv.Binary(t, "cmd/mcpfine"), "bench", "--runs", "1", "--warmup", "0", "--out", dir, memory)
	testenv.Check(t, exec.Command(argv[0], argv[1:]...).Run())
	run := e2e.ReadRun(t, dir, "run.json")
	node, npx := run.Targets[0], run.Targets[1]
	if node.Launcher+npx.Launcher != "nodenpx" || node.Tools.Tokens != npx.Tools.Tokens || node.Tools.Count != 9 {
		t.Errorf("%+v\n%+v", node, npx)
	}
	e2e.Run(t, 2, "bench", "npm:--global").Shows("is not a valid package")
	e2e.Run(t, 2, "bench", "npm:x", "--launchers", "uvx").Shows("use node, npx")
}

func TestStartupNearAHostsTimeoutGetsAWarning(t *testing.T) {
	config := fmt.Sprintf(`{"mcp": {"s": {"command": [%q], "timeout": 100}}}`, e2e.Server(t, "delay=60"))
	e2e.Run(t, 0, "bench", "--runs", "1", "--config", testenv.Write(t, t.TempDir(), "opencode.json", config)).
		Shows("opencode is configured to wait 100ms")
}

func TestAServerGetsTheEnvironmentThatItsHostPasses(t *testing.T) {
	t.Setenv("OTHER", "1")
	needsOther := []string{"--", "sh", "-c", `test -n "$OTHER" && exec ` + e2e.Server(t)}
	e2e.Run(t, 0, slices.Concat([]string{"tokens", "--host", "gemini"}, needsOther)...)
	e2e.Run(t, 3, slices.Concat([]string{"tokens", "--host", "codex"}, needsOther)...)
	e2e.Run(t, 0, slices.Concat([]string{"tokens", "--host", "codex", "--env", "OTHER=1"}, needsOther)...)
}

func TestSharedHostRules(t *testing.T) {
	testenv.Slow(t)
	t.Chdir(testenv.Shared(t))
	for _, name := range []string{"DEMO_OTHER", "DEMO_LISTED", "DEMO_TOKEN", "DEMO_KEY"} {
		t.Setenv(name, "some value")
	}
	for _, file := range strings.Fields("codex-env.toml codex-args.toml gemini-env.json gemini-unset.json gemini-excluded.json " +
		"copilot-tools.json opencode-file.json goose.yaml continue.yaml claude-disabled/.mcp.json claude-plugin/.mcp.json " +
		"claude-project/.mcp.json claude-name.json") {
		want, tools := 3, 0
		if file == "copilot-tools.json" {
			want = 1
		}
		for _, target := range e2e.Measured(t, 0, "tokens", "--config", "host-rules/"+file).Targets {
			if target.Tools != nil {
				tools += target.Tools.Count
			}
			if len(target.Warnings) > 0 {
				t.Errorf("%s: %v", file, target.Warnings)
			}
		}
		if tools != want {
			t.Errorf("%s: %d tools", file, tools)
		}
	}
	e2e.Run(t, 3, "tokens", "--config", "host-rules/two-unset.json").Shows("DEMO_FIRST and DEMO_SECOND")
}
