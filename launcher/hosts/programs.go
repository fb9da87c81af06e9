package hosts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// Program describes a host's official npm package, and how to make the host run one turn against a model on localhost.
// In Args, Env and Files, {base} is the model's URL, {mcp} is the server's URL, {server} is the server's name, {home} is the
// temporary home directory, and {install} is the host's install directory.
type Program struct {
	// Version is the default version to run. Bytes is its approximate size on disk.
	Package, Version string
	Bytes            int64
	// Native has glob patterns under node_modules for the platform's executable. If none matches, the package's bin is run.
	Native []string
	Args   []string
	// SearchArgs is added to Args to test the host's tool search. It selects a model that uses the search.
	SearchArgs []string
	// Env has K=V pairs: a dummy API key, and every setting that keeps the host offline.
	Env []string
	// Files are written to the temporary home directory.
	Files map[string]string
}

var claudeCode = Program{
	Package: "@anthropic-ai/claude-code",
	Version: "2.1.358",
	Bytes:   375e6,
	Native:  []string{"@anthropic-ai/claude-code-*/claude", "@anthropic-ai/claude-code-*/claude.exe"},
	Args: []string{
		"-p", "hi", "--mcp-config", "{home}/mcp.json", "--strict-mcp-config", "--allowedTools", "mcp__{server}",
		"--permission-mode", "default",
	},
	Env: []string{
		"ANTHROPIC_BASE_URL={base}", "ANTHROPIC_API_KEY=dummy", "CLAUDE_CONFIG_DIR={home}/.claude",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1",
	},
	Files: map[string]string{"mcp.json": `{"mcpServers": {"{server}": {"type": "http", "url": "{mcp}"}}}`},
}

var codex = Program{
	Package: "@openai/codex",
	Version: "0.177.4",
	Bytes:   425e6,
	Args:    []string{"exec", "--skip-git-repo-check", "hi"},
	// The default model filters the tools in its own script. The large context keeps Codex from summarizing the search results.
	SearchArgs: []string{"-m", "gpt-5.5", "-c", "model_context_window=1000000000"},
	Env:        []string{"CODEX_HOME={home}/.codex"},
	Files: map[string]string{".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "{base}/v1"
wire_api = "responses"
[mcp_servers.{server}]
url = "{mcp}"
required = true
default_tools_approval_mode = "approve"
`},
}

var geminiCLI = Program{
	Package: "@google/gemini-cli",
	Version: "0.72.0",
	Bytes:   105e6,
	Args:    []string{"-m", "gemini-2.5-pro", "-p", "hi"},
	Env:     []string{"GOOGLE_GEMINI_BASE_URL={base}", "GEMINI_API_KEY=dummy", "GEMINI_CLI_NO_RELAUNCH=1"},
	Files: map[string]string{".gemini/settings.json": `{
  "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": false}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "mcpServers": {"{server}": {"httpUrl": "{mcp}", "trust": true}}
}`},
}

var opencode = Program{
	Package: "opencode-ai",
	Version: "1.19.5",
	Bytes:   370e6,
	Native:  []string{"opencode-*-baseline/bin/opencode*", "opencode-*-*/bin/opencode*"}, // the baseline build runs on any CPU
	Args:    []string{"run", "hi"},
	Env: []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1",
		"npm_config_offline=true"},
	Files: map[string]string{".config/opencode/opencode.json": `{
  "model": "scripted/scripted",
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "{base}/v1", "apiKey": "dummy"}, "models": {"scripted": {}}
  }},
  "mcp": {"{server}": {"type": "remote", "url": "{mcp}", "oauth": false}}
}`},
}

var copilotCLI = Program{
	Package: "@github/copilot",
	Version: "1.0.102",
	Bytes:   200e6,
	Native:  []string{"@github/copilot-*/copilot", "@github/copilot-*/copilot.exe"},
	Args:    []string{"-p", "hi", "--allow-tool", "{server}"},
	Env: []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL={base}/v1", "COPILOT_MODEL=gpt-5.4",
		"COPILOT_PKG_CACHE_HOME={install}/unpacked"},
	Files: map[string]string{
		".copilot/mcp-config.json": `{"mcpServers": {"{server}": {"type": "http", "url": "{mcp}", "tools": ["*"]}}}`,
	},
}

// Release is a runnable host at a specific version or npm tag.
type Release struct {
	Host
	Version string
}

// Runnable returns the ids of the hosts that have a Program.
func Runnable() (ids []string) {
	for _, host := range All {
		if host.Program != nil {
			ids = append(ids, host.ID)
		}
	}
	return ids
}

// WithToolSearch returns the ids of the runnable hosts that defer tools.
func WithToolSearch() []string {
	return slices.DeleteFunc(Runnable(), func(id string) bool { return ByID(id).Loads == Definitions })
}

var versionOrTag = lazy.Regexp(`^\w[\w.+-]*$`)

// ParseRelease parses ID or ID@VERSION.
func ParseRelease(text string) (Release, error) {
	id, version, hasVersion := strings.Cut(strings.TrimSpace(text), "@")
	host := ByID(id)
	if host.Program == nil {
		return Release{}, fmt.Errorf("mcpfine cannot run the host %q; use one of %s", id, strings.Join(Runnable(), ", "))
	}
	if hasVersion && !versionOrTag().MatchString(version) {
		return Release{}, fmt.Errorf("%q has no valid version after the @; use %s@%s or %[2]s@latest", text, id, host.Program.Version)
	}
	return Release{host, cmp.Or(version, host.Program.Version)}, nil
}
