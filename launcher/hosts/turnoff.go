package hosts

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// turnOff describes the config lines that keep some of a server's tools from the model.
type turnOff struct {
	// where says where the lines go.
	where string
	// list is a format for the list of tools, and item is a format for each quoted name.
	list, item string
	// isPrefixed is true if the names have the host's prefix. listsKept is true if the list has the tools that stay.
	isPrefixed, listsKept bool
}

const inTheEntry = "the server's entry in "

var turnOffs = map[string]turnOff{
	"claude-code": {where: ".claude/settings.json", list: `"permissions": {"deny": [%s]}`, item: "%s", isPrefixed: true},
	"codex":       {where: inTheEntry + "config.toml", list: "disabled_tools = [%s]", item: "%s"},
	"gemini":      {where: inTheEntry + "settings.json", list: `"excludeTools": [%s]`, item: "%s"},
	"windsurf":    {where: inTheEntry + "mcp_config.json", list: `"disabledTools": [%s]`, item: "%s"},
	"opencode":    {where: "opencode.json", list: `"tools": {%s}`, item: "%s: false", isPrefixed: true},
	"copilot":     {where: inTheEntry + "mcp-config.json", list: `"tools": [%s]`, item: "%s", listsKept: true},
	"goose":       {where: inTheEntry + "config.yaml", list: "available_tools: [%s]", item: "%s", listsKept: true},
}

// LinesToTurnOff returns where to put the config lines that turn tools off, and those lines. It returns no lines for a host that can only
// do that in its user interface.
func (h Host) LinesToTurnOff(server string, off, kept []string) (where string, lines []string) {
	const width = 90
	way, exists := turnOffs[h.ID]
	if !exists {
		return "", nil
	}
	if way.listsKept {
		off = kept
	}
	var items strings.Builder
	column := width
	for i, name := range off {
		if way.isPrefixed {
			name = notInAName().ReplaceAllString(h.Prefix(server)+name, "_")
		}
		quoted, _ := jsontext.AppendQuote(nil, name)
		item := fmt.Sprintf(way.item, quoted)
		if i > 0 {
			items.WriteString(",")
		}
		column += len(item) + 2
		if column > width {
			items.WriteString("\n ")
			column = len(item) + 2
		}
		items.WriteString(" " + item)
	}
	return way.where, strings.Split(fmt.Sprintf(way.list, items.String()+"\n"), "\n")
}

var notInAName = lazy.Regexp(`[^\w-]`)
