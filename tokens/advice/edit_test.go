package advice

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

var titles = []record.Saving{{Cause: record.Titles, Safe: true, ModelTokens: new(9)}}

func TestOnlyWhatIsSafeAndReachesTheModelIsWorthAnEdit(t *testing.T) {
	others := []record.Saving{{Cause: record.Defaults, Safe: true, ModelTokens: new(0)}, {Cause: record.Dialect, ModelTokens: new(9)}}
	testenv.Equal(t, WorthAnEdit(append(others, titles...)), titles)
}

func TestAnEditGoesOnlyIntoAFileThatMakesTheSDKsServer(t *testing.T) {
	const sdk = `import { McpServer } from "@modelcontextprotocol/server";` + "\n"
	for _, c := range []struct{ ending, code, has, lacks string }{
		{".ts", sdk + "const s = new McpServer({});", "new (leanTools(McpServer))({})", "Make your server"},
		{".mjs", sdk + "const s = new McpServer({});", "function leanTools(Server) {", "any"},
		{".py", "import x\r\n@cache\r\ndef make():\r\n    return FastMCP()\r\n", "kept\r\n\r\n\r\n@cache\r\ndef", "return FastMCP("},
		{".py", "app = MCPServer()\n", "class LeanServer(MCPServer):", "FastMCP"},
	} {
		if edited := Edited(c.ending, c.code, titles); !strings.Contains(edited, c.has) || strings.Contains(edited, c.lacks) {
			t.Errorf("%s became:\n%s", c.code, edited)
		}
	}
	testenv.Equal(t, Edited(".js", `import { Server } from "node:http"; new Server();`, titles), "")
	testenv.Equal(t, Edited(".py", "# app = FastMCP()\n", titles), "")
}
