package hostconfig

import (
	"os"
	"path/filepath"
	"slices"
)

// Location is a config file that exists.
type Location struct{ Host, Path string }

// Find lists the config files in the current directory and the user's own folders. It starts nothing.
func Find() (found []Location) {
	here, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	settings, _ := os.UserConfigDir()
	for _, place := range []struct {
		host, file string
		under      []string
	}{
		{"Claude Code", ".mcp.json", []string{here}},
		{"Claude Code", ".claude.json", []string{home}},
		{"Claude Desktop", "Claude/claude_desktop_config.json", []string{settings}},
		{"Cursor", ".cursor/mcp.json", []string{here, home}},
		{"VS Code", ".vscode/mcp.json", []string{here}},
		{"VS Code", "Code/User/mcp.json", []string{settings}},
		{"Codex", ".codex/config.toml", []string{here, home}},
		{"Gemini CLI", ".gemini/settings.json", []string{here, home}},
		{"Zed", ".zed/settings.json", []string{here}},
		{"Zed", ".config/zed/settings.json", []string{home}},
		{"Windsurf", ".codeium/windsurf/mcp_config.json", []string{home}},
		{"opencode", "opencode.json", []string{here, filepath.Join(home, ".config", "opencode")}},
		{"opencode", "opencode.jsonc", []string{here, filepath.Join(home, ".config", "opencode")}},
	} {
		for _, folder := range place.under {
			location := Location{place.host, filepath.Join(folder, place.file)}
			if _, err := os.Stat(location.Path); err == nil && !slices.Contains(found, location) {
				found = append(found, location)
			}
		}
	}
	return found
}
