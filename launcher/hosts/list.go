package hosts

import (
	"regexp"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// The ways in which hosts write a reference to a variable.
var (
	braces       = Rule{Pattern: regexp.MustCompile(`\$\{([^{}]+)\}|\{(env:\w+)\}`), Tilde: true}
	likeAShell   = Rule{Pattern: regexp.MustCompile(`\$\{([^{}]+)\}|\$([A-Za-z_]\w*)`), Unset: StaysAsWritten, Tilde: true}
	emptyIfUnset = Rule{Pattern: likeAShell.Pattern, Unset: BecomesEmpty}
	envOrFile    = Rule{Pattern: regexp.MustCompile(`\{((?:env|file):[^}]+)\}`), Unset: BecomesEmpty, Tilde: true}
	doubleBraces = Rule{Pattern: regexp.MustCompile(`\$\{\{\s*(?:secrets|inputs)\.(\w+)\s*\}\}`)}
)

func everywhere(rule Rule) Expansion {
	return Expansion{Command: rule, Env: rule, URL: rule, Headers: rule}
}

// All was gathered in December 2026, from the sources and docs that docs/targets.md names. Hosts change their rules, so a
// test holds those that have a Program to what it does.
var All = []Host{
	{
		ID:           "claude-code",
		Name:         "Claude Code",
		Program:      &claudeCode,
		Loads:        NamesAlone,
		AlwaysLoads:  "anthropic/alwaysLoad",
		ResultForm:   record.FormStructured,
		Configs:      []string{"./.mcp.json", "~/.claude.json"},
		Shapes:       []string{"projects.*.mcpServers"},
		Hints:        []string{"claude"},
		Sets:         []string{"CLAUDECODE=1"},
		URLNeedsType: true,
		Expansion:    everywhere(braces),
		Switches: Switches{
			Off:    "disabledMcpjsonServers",
			Beside: []string{"./.claude/settings.json", "./.claude/settings.local.json", "~/.claude/settings.json"},
		},
		prefix: "mcp__%s__",
		limits: []limit{
			{startupMS, 30_000, "Claude Code waits 30 s"},
			{nameLength, 64, "Claude Code's requests reportedly fail with a name over 64"},
			{nameLength, 128, "it drops a tool whose name is over 128"},
			{descriptionLength, 2048, "Claude Code before 2.1.296 cuts them at 2,048"},
			{descriptionLength, 16_384, "later releases cut them at 16,384"},
			{instructionsLength, 4096, "Claude Code cuts them at 4,096"},
			{resultLength, 50_000, "Claude Code puts one over 50,000 in a file"},
		},
	},
	{
		ID:        "claude-desktop",
		Name:      "Claude Desktop",
		Configs:   []string{"$CONFIG/Claude/claude_desktop_config.json"},
		Hints:     []string{"claude_desktop", "claude-desktop"},
		Expansion: everywhere(braces),
	},
	{
		ID:        "cursor",
		Name:      "Cursor",
		Configs:   []string{"./.cursor/mcp.json", "~/.cursor/mcp.json"},
		Hints:     []string{"cursor"},
		Expansion: everywhere(braces),
	},
	{
		ID:           "vscode",
		Name:         "VS Code",
		ResultForm:   record.FormStructured,
		Configs:      []string{"./.vscode/mcp.json", "$CONFIG/Code/User/mcp.json"},
		Shapes:       []string{"servers", "mcp.servers"},
		Hints:        []string{"vscode"},
		Expansion:    everywhere(braces),
		prefix:       "mcp_%s_",
		longestLabel: 13,
		limits: []limit{
			{nameLength, 64, "VS Code cuts names at 64"},
			{toolCount, 128, "VS Code allows 128 in a request"},
		},
	},
	{
		ID:          "codex",
		Name:        "Codex",
		Program:     &codex,
		Loads:       NoTools,
		ResultForm:  record.FormStructured,
		Configs:     []string{"./.codex/config.toml", "~/.codex/config.toml"},
		Shapes:      []string{"mcp_servers"},
		Inherits:    among(codexVariables),
		TimeoutKey:  "startup_timeout_sec",
		TimeoutUnit: time.Second,
		prefix:      "mcp__%s__",
		limits: []limit{
			{startupMS, 30_000, "Codex waits 30 s"},
			{nameLength, 128, "Codex shortens names over 128"},
			{instructionsLength, 250, "Codex shows 250 of them until a tool is fetched"},
			{resultBytes, 40_000, "Codex cuts one at 40,000 bytes"},
			{schemaBytes, 5000, "Codex compacts schemas over 5,000 bytes"},
		},
	},
	{
		ID:         "gemini",
		Name:       "Gemini CLI",
		Program:    &geminiCLI,
		ResultForm: record.FormText,
		Configs:    []string{"./.gemini/settings.json", "~/.gemini/settings.json"},
		Shapes: []string{"mcp.allowed.[]", "mcp.excluded.[]", "mcpServers.*.httpUrl", "mcpServers.*.includeTools",
			"mcpServers.*.excludeTools"},
		Hints:       []string{"gemini", "/settings.json"},
		Inherits:    geminiPasses,
		Sets:        []string{"GEMINI_CLI=1"},
		Expansion:   Expansion{Command: likeAShell, URL: likeAShell, Env: emptyIfUnset, Headers: emptyIfUnset},
		Switches:    Switches{Off: "mcp.excluded", On: "mcp.allowed"},
		TimeoutKey:  "timeout",
		TimeoutUnit: time.Millisecond,
		prefix:      "mcp_%s_",
		limits: []limit{
			{nameLength, 63, "Gemini CLI shortens names over 63"},
			{resultLength, 40_000, "Gemini CLI cuts one at 40,000"},
		},
	},
	{
		ID:         "zed",
		Name:       "Zed",
		ResultForm: record.FormText,
		Configs:    []string{"./.zed/settings.json", "~/.config/zed/settings.json"},
		Shapes:     []string{"context_servers"},
		Expansion:  everywhere(braces),
		limits:     []limit{{nameLength, 64, "Zed cuts names at 64"}},
	},
	{
		ID:        "windsurf",
		Name:      "Windsurf",
		Configs:   []string{"~/.codeium/windsurf/mcp_config.json"},
		Shapes:    []string{"mcpServers.*.serverUrl"},
		Hints:     []string{"windsurf"},
		Expansion: everywhere(braces),
		limits:    []limit{{toolCount, 100, "Windsurf allows 100 in all"}},
	},
	{
		ID:         "opencode",
		Name:       "opencode",
		Program:    &opencode,
		ResultForm: record.FormText,
		Configs: []string{"./opencode.json", "~/.config/opencode/opencode.json", "./opencode.jsonc",
			"~/.config/opencode/opencode.jsonc"},
		Shapes:      []string{"mcp.*.command.[]", "mcp.*.type=remote"},
		Hints:       []string{"opencode"},
		Expansion:   everywhere(envOrFile),
		Switches:    Switches{ToolGlobs: "tools"},
		TimeoutKey:  "timeout",
		TimeoutUnit: time.Millisecond,
		prefix:      "%s_",
		limits: []limit{
			{startupMS, 30_000, "opencode waits 30 s"},
			{resultBytes, 51_200, "opencode cuts one at 51,200 bytes"},
			{resultLines, 2000, "opencode cuts one at 2,000 lines"},
		},
	},
	{
		ID:          "goose",
		Name:        "goose",
		ResultForm:  record.FormText,
		Configs:     []string{"~/.config/goose/config.yaml", "$CONFIG/Block/goose/config/config.yaml"},
		Shapes:      []string{"extensions.*.type"},
		Expansion:   Expansion{Headers: Rule{Pattern: likeAShell.Pattern, Unset: StaysAsWritten}},
		Switches:    Switches{OnlyTools: "available_tools"},
		TimeoutKey:  "timeout",
		TimeoutUnit: time.Second,
		prefix:      "%s__",
	},
	{
		ID:          "continue",
		Name:        "Continue",
		Configs:     []string{"~/.continue/config.yaml"},
		Shapes:      []string{"mcpServers.[].name"},
		Inherits:    among(basicVariables),
		Expansion:   everywhere(doubleBraces),
		TimeoutKey:  "connectionTimeout",
		TimeoutUnit: time.Millisecond,
		prefix:      "%s_",
		limits:      []limit{{startupMS, 20_000, "Continue waits 20 s"}},
	},
	{
		ID:         "copilot",
		Name:       "Copilot CLI",
		Program:    &copilotCLI,
		ResultForm: record.FormBoth,
		Configs:    []string{"~/.copilot/mcp-config.json", "./.github/mcp.json"},
		Shapes:     []string{"mcpServers.*.type=local", "mcpServers.*.tools.[]"},
		Hints:      []string{"copilot"},
		Inherits:   among(basicVariables),
		Expansion:  everywhere(likeAShell),
		Switches:   Switches{OnlyTools: "tools"},
		prefix:     "%s-",
		limits: []limit{
			{nameLength, 64, "Copilot CLI cuts names at 64"},
			{instructionsLength, 0, "Copilot CLI drops them"},
			{resultBytes, 20_480, "Copilot CLI puts one over 20,480 bytes in a file"},
		},
	},
}
