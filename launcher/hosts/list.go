package hosts

import (
	"regexp"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

// The syntaxes that hosts use for references to variables.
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

// All lists the known hosts as of January 2027, based on the sources and documentation cited in docs/targets.md. Hosts change
// their rules, so a test compares each host that has a Program with its real behavior.
var All = []Host{
	{
		ID:            "claude-code",
		Name:          "Claude Code",
		Program:       &claudeCode,
		Loads:         NamesOnly,
		AlwaysLoads:   "anthropic/alwaysLoad",
		SearchHint:    "anthropic/searchHint",
		HidesAppTools: true,
		ResultForm:    record.FormStructured,
		Configs:       []string{"./.mcp.json", "~/.claude.json"},
		Shapes:        []string{"projects.*.mcpServers"},
		Hints:         []string{"claude"},
		Sets:          []string{"CLAUDECODE=1"},
		URLNeedsType:  true,
		Expansion:     everywhere(braces),
		Switches: Switches{
			Off:    "disabledMcpjsonServers",
			Beside: []string{"./.claude/settings.json", "./.claude/settings.local.json", "~/.claude/settings.json"},
		},
		prefix: "mcp__%s__",
		limits: []limit{
			{startupMS, 30_000, "Claude Code waits 30 s"},
			{nameLength, 64, "Claude Code's requests reportedly fail if a tool name exceeds 64 characters"},
			{nameLength, 128, "Claude Code drops tools with names over 128 characters"},
			{descriptionLength, 2048, "Claude Code before 2.1.296 truncates descriptions to 2,048 characters"},
			{descriptionLength, 16_384, "later versions truncate them to 16,384 characters"},
			{instructionsLength, 4096, "Claude Code truncates instructions to 4,096 characters"},
			claudeResultLimit,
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
			{nameLength, 64, "VS Code truncates tool names to 64 characters"},
			{toolCount, 128, "VS Code allows 128 tools per request"},
		},
	},
	{
		ID:            "codex",
		Name:          "Codex",
		Program:       &codex,
		Loads:         NoTools,
		HidesAppTools: true,
		ResultForm:    record.FormStructured,
		Configs:       []string{"./.codex/config.toml", "~/.codex/config.toml"},
		Shapes:        []string{"mcp_servers"},
		Inherits:      among(codexVariables),
		TimeoutKey:    "startup_timeout_sec",
		TimeoutUnit:   time.Second,
		prefix:        "mcp__%s__",
		limits: []limit{
			{startupMS, 30_000, "Codex waits 30 s"},
			{nameLength, 128, "Codex shortens tool names over 128 characters"},
			{instructionsLength, 250, "Codex sends only the first 250 characters until the model loads a tool"},
			{resultBytes, 40_000, "Codex truncates results to 40,000 bytes"},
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
			{nameLength, 63, "Gemini CLI shortens tool names over 63 characters"},
			{resultLength, 40_000, "Gemini CLI truncates results to 40,000 characters"},
		},
	},
	{
		ID:         "zed",
		Name:       "Zed",
		ResultForm: record.FormText,
		Configs:    []string{"./.zed/settings.json", "~/.config/zed/settings.json"},
		Shapes:     []string{"context_servers"},
		Expansion:  everywhere(braces),
		limits:     []limit{{nameLength, 64, "Zed truncates tool names to 64 characters"}},
	},
	{
		ID:        "windsurf",
		Name:      "Windsurf",
		Configs:   []string{"~/.codeium/windsurf/mcp_config.json"},
		Shapes:    []string{"mcpServers.*.serverUrl"},
		Hints:     []string{"windsurf"},
		Expansion: everywhere(braces),
		limits:    []limit{{toolCount, 100, "Windsurf allows 100 tools in total"}},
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
			{resultBytes, 51_200, "opencode truncates results to 51,200 bytes"},
			{resultLines, 2000, "opencode truncates results to 2,000 lines"},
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
			{nameLength, 64, "Copilot CLI truncates tool names to 64 characters"},
			{instructionsLength, 0, "Copilot CLI does not send instructions to the model"},
			{resultBytes, 20_480, "Copilot CLI moves results over 20,480 bytes to a file"},
		},
	},
}
