package hostconfig

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func summary(targets []*launcher.Target) string {
	var lines []string
	for _, s := range targets {
		line := fmt.Sprintf("%s %s: %s %v %v", s.Hosting.Host, s.Hosting.Name, s, s.Env, s.Header)
		switch {
		case s.Skipped != "":
			line = s.Name + " is skipped"
		case s.Err != nil:
			line = s.Err.Error()
		case s.Only != nil || s.Exclude != nil:
			line += fmt.Sprintf(" only %v but %v", s.Only, s.Exclude)
		case s.Hosting.Timeout > 0:
			line += fmt.Sprint(" in ", s.Hosting.Timeout)
		}
		lines = append(lines, strings.ReplaceAll(strings.ReplaceAll(line, " map[]", ""), " []", ""))
	}
	return strings.Join(lines, "; ")
}

func TestEachHostsOwnRules(t *testing.T) {
	const two = `"mcpServers": {"on": {"command": "a"}, "off": {"command": "b"}}`
	for _, c := range []struct {
		file, text string
		beside     map[string]string
		want       string
	}{
		{
			file: "a.toml",
			text: "[mcp_servers.s]\ncommand = 'a'\nargs = ['${WORD}', '~']\nenv_vars = ['WORD', 'UNSET']\nstartup_timeout_sec = 2.5",
			want: "codex s: a '${WORD}' '~' [WORD=word] in 2.5s",
		},
		{
			file: "a.toml",
			text: "[mcp_servers.s]\nurl = 'http://h'\nenv_http_headers = {X = 'UNSET', Y = 'WORD'}",
			want: "codex s: http://h map[Y:[word]]",
		},
		{
			file: "gemini-x.json",
			text: `{"mcpServers": {"s": {"command": "a", "args": ["$UNSET", "$WORD"], "env": {"A": "$UNSET", "B": "${UNSET:-b}"}}}}`,
			want: "gemini s: a '$UNSET' word [GEMINI_CLI=1 A= B=b]",
		},
		{file: "a.json", text: `{"mcp": {"excluded": ["off"]}, ` + two + "}", want: "gemini on: a [GEMINI_CLI=1]; off is skipped"},
		{file: "a.json", text: `{"mcp": {"allowed": ["on"]}, ` + two + "}", want: "gemini on: a [GEMINI_CLI=1]; off is skipped"},
		{
			file: ".mcp.json",
			text: `{"mcpServers": {"s": {"type": "local", "command": "a", "tools": ["x"]}, "t": {"command": "b", "tools": ["*"]}}}`,
			want: "copilot s: a only [x] but; copilot t: b",
		},
		{
			file:   "sub/a.json",
			text:   `{"mcp": {"s": {"command": ["a", "{env:UNSET}"], "environment": {"A": "{file:./v}"}, "timeout": 900}}}`,
			beside: map[string]string{"sub/v": "from a file\r\n"},
			want:   "opencode s: a '' [A=from a file] in 900ms",
		},
		{
			file: "opencode.json",
			text: `{"tools": {"s*": false, "s_x": true, "t_y*": false}, "mcp": {"s": {"command": ["a"]}, "t": {"command": ["b"]}}}`,
			want: "opencode s: a only [x] but; opencode t: b only but [y*]",
		},
		{
			file: "a.yaml",
			text: "extensions:\n  developer: {type: builtin, enabled: true}\n" +
				"  s: {type: stdio, cmd: a, args: [1.10, $WORD], envs: {A: 1}, env_keys: [WORD], available_tools: []}\n" +
				"  t: {type: streamable_http, uri: 'http://h', envs: {K: k}, headers: {X: $K}}",
			want: "developer is skipped; goose s: a 1.10 '$WORD' [A=1 WORD=word]; goose t: http://h [K=k] map[X:[k]]",
		},
		{
			file: "a.yml",
			text: "mcpServers:\n  - {name: s, command: a, args: ['${{ secrets.WORD }}'], connectionTimeout: 500}",
			want: "continue s: a word in 500ms",
		},
		{
			file:   ".mcp.json",
			text:   "{" + two + "}",
			beside: map[string]string{".claude/settings.local.json": `{"disabledMcpjsonServers": ["off"]}`},
			want:   "claude-code on: a [CLAUDECODE=1 CLAUDE_PROJECT_DIR=ROOT]; off is skipped",
		},
		{
			file:   "p/.mcp.json",
			text:   `{"mcpServers": {"s": {"command": "${CLAUDE_PLUGIN_ROOT}/a"}}}`,
			beside: map[string]string{"p/.claude-plugin/plugin.json": `{"name": "demo"}`},
			want:   "claude-code plugin_demo_s: ROOT/p/a [CLAUDECODE=1 CLAUDE_PLUGIN_ROOT=ROOT/p CLAUDE_PROJECT_DIR=ROOT]",
		},
		{
			file: "a.json",
			text: `{"mcpServers": {"s": {"command": "a", "env": {"A": "${FIRST}", "B": "${SECOND}"}}}}`,
			want: "the variables FIRST and SECOND are not set; export them, or pass --env NAME=VALUE for each",
		},
	} {
		root, _ := filepath.EvalSymlinks(t.TempDir())
		t.Chdir(root)
		t.Setenv("HOME", t.TempDir())
		t.Setenv("WORD", "word")
		for name, text := range c.beside {
			testenv.Write(t, root, name, text)
		}
		targets, err := Read(testenv.Write(t, root, c.file, c.text), nil)
		testenv.Check(t, err)
		if got := strings.ReplaceAll(summary(targets), root, "ROOT"); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestHostIsDetectedUnlessSpecified(t *testing.T) {
	for file, want := range map[string]string{
		".cursor/mcp.json": "cursor", ".claude.json": "claude-code", "claude_desktop_config.json": "claude-desktop",
		".claude/settings.json": "claude-code", "settings.json": "gemini", "gemini/servers.json": "", "my-copilot.json": "copilot",
	} {
		path := testenv.Write(t, t.TempDir(), file, `{"mcpServers": {"s": {"command": "a"}}}`)
		detected, err := Read(path, nil)
		testenv.Check(t, err)
		given, err := ReadAs("zed", path, nil)
		testenv.Check(t, err)
		if got := summary(detected); !strings.HasPrefix(got, want+" s:") || summary(given) != "zed s: a" {
			t.Errorf("%s: %s, and %s", file, got, summary(given))
		}
	}
}
