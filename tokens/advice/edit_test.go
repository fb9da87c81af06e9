package advice

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

var titles = []record.Saving{{Cause: record.Titles, Safe: true, ModelTokens: new(9)}}

func TestWorthAnEditKeepsSafeSavingsThatReachTheModel(t *testing.T) {
	others := []record.Saving{{Cause: record.Defaults, Safe: true, ModelTokens: new(0)}, {Cause: record.Dialect, ModelTokens: new(9)}}
	testenv.Equal(t, WorthAnEdit(append(others, titles...)), titles)
}

func TestAnEditKeepsTheFilesLanguageAndLineEndings(t *testing.T) {
	const node, python = "s = new McpServer({});", "import x\r\n@cache\r\ndef make():\r\n    return FastMCP()\r\n"
	class, name := [][2]int{{8, 17}}, strings.Index(python, "FastMCP")
	for _, c := range []struct{ edited, has, lacks string }{
		{EditNode(node, NodeStyle{IsTypeScript: true}, class, titles), "new (slimTools(McpServer))({})", "Create your server"},
		{EditNode(node, NodeStyle{}, class, titles), "function slimTools(Server) {", ": any"},
		{EditPython(python, PythonSite{Statement: 10, Start: name, End: name + 7}, titles), "kept\r\n\r\n\r\n@cache\r\ndef",
			"return FastMCP("},
		{EditPython("app = MCPServer()\n", PythonSite{Start: 6, End: 15}, titles), "class SlimServer(MCPServer):", "FastMCP"},
	} {
		if !strings.Contains(c.edited, c.has) || strings.Contains(c.edited, c.lacks) {
			t.Errorf("want %q and no %q in:\n%s", c.has, c.lacks, c.edited)
		}
	}
}
