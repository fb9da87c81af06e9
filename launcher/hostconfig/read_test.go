package hostconfig

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

var samples = []struct{ file, text, want string }{
	{".mcp.json", `{"mcpServers": {"s": {"command": "${UNSET:-node}", "args": ["${WORD}", 8080], "env": {"A": false}}}}`,
		`["node" "word" "8080"] [CLAUDECODE=1 CLAUDE_PROJECT_DIR=ROOT A=false] in ROOT`},
	{"claude.json", `{"projects": {"ROOT": {"mcpServers": {"s": {"type": "sse", "url": "http://h/${WORD}"}}}}}`, `http://h/word sse map[]`},
	{"claude_desktop_config.json", `{"mcpServers": {"s": {"command": "npx -y 'a b'", "args": ["~/x"]}}}`,
		`["npx" "-y" "a b" "HOME/x"] [] in `},
	{"spaced.json", `{"mcpServers": {"s": {"command": "ROOT/my program"}}}`, `["ROOT/my program"] [] in `},
	{".cursor/mcp.json", `{"mcpServers": {"s": {"command": "${workspaceFolder}/s", "args": ["${env:WORD}", "${userHome}", "$WORD"]}}}`,
		`["ROOT/s" "word" "HOME" "$WORD"] [] in ROOT`},
	{".vscode/mcp.json", `{"servers": {"s": {"command": "s", "envFile": ".env", "cwd": "sub", "env": {"K": "${input:key}",},}}} // end`,
		`["s"] [FROM=file K=given] in ROOT/sub`},
	{".vscode/settings.json", `{"mcp": {"servers": {"s": {"url": "http://h", "headers": {"x-key": "${input:key}"}}}}}`,
		`http://h  map[X-Key:[given]]`},
	{".codex/config.toml", "[mcp_servers.s]\nurl = 'http://h'\nbearer_token_env_var = 'WORD'\n" +
		"env_http_headers = {X = 'WORD'}\nhttp_headers = {Y = 'y'}", `http://h  map[Authorization:[Bearer word] X:[word] Y:[y]]`},
	{".gemini/settings.json", `{"mcp": {"allowed": ["s"]}, "mcpServers": {"s": {"httpUrl": "http://h/$WORD"}}}`, `http://h/word  map[]`},
	{".zed/settings.json", `{"context_servers": {"s": {"command": {"path": "p", "args": ["a"], "env": {"A": 1}}}}}`,
		`["p" "a"] [A=1] in ROOT`},
	{"zed.json", `{"context_servers": {"s": {"source": "extension", "settings": {}}}}`, "skipped: it has no command or URL"},
	{"mcp_config.json", `{"mcpServers": {"s": {"serverUrl": "https://h/mcp"}}}`, `https://h/mcp  map[]`},
	{"opencode.jsonc", `{"mcp": {"s": {"type": "local", "command": ["a", "b"], "environment": {"A": "{env:WORD}"}}}}`,
		`["a" "b"] [A=word] in `},
	{"opencode.json", `{"mcp": {"s": {"command": ["${UNSET}"], "enabled": false}}}`, "skipped: " + disabled},
	{"unset.json", `{"servers": {"s": {"command": "s", "args": ["${input:other}"]}}}`,
		"the variable other is not set; export it, or pass --env other=VALUE"},
}

func TestEveryHost(t *testing.T) {
	root, home := t.TempDir(), t.TempDir()
	t.Setenv("WORD", "word")
	t.Setenv("HOME", home)
	testenv.Write(t, root, ".env", "# a comment\r\nFROM='file'\r\n")
	testenv.Write(t, root, "my program", "")
	locations := strings.NewReplacer("ROOT", root, "HOME", home)
	for _, host := range samples {
		text := locations.Replace(host.text)
		wide := []byte{0xFF, 0xFE}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), string(wide)} {
			targets, err := Read(testenv.Write(t, root, host.file, saved), []string{"key=given"})
			testenv.Check(t, err)
			s := targets[0]
			got := fmt.Sprintf("%q %v in %s", s.Argv, s.Env, s.Dir)
			switch {
			case s.Skipped != "":
				got = "skipped: " + s.Skipped
			case s.Err != nil:
				got = s.Err.Error()
			case s.URL != "":
				got = fmt.Sprint(s.URL, " ", s.Transport, " ", s.Header)
			}
			if want := locations.Replace(host.want); got != want || len(targets) != 1 {
				t.Errorf("%s\n got %s\nwant %s", host.file, got, want)
			}
		}
	}
}

func TestParseErrorsIncludeTheLocation(t *testing.T) {
	for _, c := range [][3]string{
		{"a.json", "{\"mcpServers\": {\n  \"a\": {} \"b\": {}}}", "line 2, column 11"},
		{"a.toml", "[mcp_servers.a]\ncommand = node", "line 2, column 11"},
		{"a.yaml", "extensions:\n\ta: 1", "line 2 has a tab"},
		{"a.json", "```json\n{}\n```", "line 1 has a Markdown code fence"},
		{"a.json", `{"mcpServer": {}}`, "no servers found"},
		{"a.json", strings.Repeat("[", 1_000_000), "500 levels"},
	} {
		if _, err := Read(testenv.Write(t, t.TempDir(), c[0], c[1]), nil); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.80s: %v", c[1], err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, host := range samples {
		f.Add(filepath.Ext(host.file), strings.ReplaceAll(host.text, "envFile", "unused"))
	}
	f.Add(".yaml", "mcpServers: [{name: a, command: b}]")
	f.Fuzz(func(t *testing.T, extension, text string) {
		name := "a" + extension
		targets, err := parse("", name, []byte(text), nil)
		if err == nil && len(targets) == 0 {
			t.Fatal("no servers and no error")
		}
		for _, target := range targets {
			if target.Skipped == "" && target.Err == nil && target.URL == "" && len(target.Argv) == 0 {
				t.Fatalf("nothing to start: %+v", target)
			}
		}
	})
}
