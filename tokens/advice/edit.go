package advice

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// WorthAnEdit picks the safe savings that reach the model.
func WorthAnEdit(savings []record.Saving) []record.Saving {
	return slices.DeleteFunc(slices.Clone(savings),
		func(s record.Saving) bool { return !s.Safe || s.ModelTokens != nil && *s.ModelTokens <= 0 })
}

var (
	makesNodeServer   = lazy.Regexp(`\bnew ((?:\w+\.)?(?:McpServer|Server))\(`)
	makesPythonServer = lazy.Regexp(`(?m)^[^#\n]*(?:=|return) (FastMCP|MCPServer)\(`)
	topLevelInPython  = lazy.Regexp(`(?m)^(?:@.*\n)*[a-zA-Z_]`)
	// withoutTypes turns a snippet's TypeScript into JavaScript.
	withoutTypes = strings.NewReplacer("<T>(Server: T): T", "(Server)", " as any", "", ": any[]", "", ": any", "")
)

// InJavaScript is a TypeScript snippet without its types.
func InJavaScript(snippet string) string { return withoutTypes.Replace(snippet) }

// PythonServerClass is the class of which some Python code makes its server, if it does. It differs between the SDK's versions.
func PythonServerClass(code string) string {
	if match := makesPythonServer().FindStringSubmatch(code); match != nil {
		return match[1]
	}
	return ""
}

// Edited is a file's code with the savings made, or empty if the file does not make an SDK's server.
func Edited(ending, code string, savings []record.Saving) string {
	inItsStyle := func(lines string) string {
		if strings.Contains(code, "\r\n") {
			return strings.ReplaceAll(lines, "\n", "\r\n")
		}
		return lines
	}
	withoutUsage := func(snippet string) string { return snippet[strings.Index(snippet, "\n")+1:] + "\n" }
	if ending != ".py" {
		if !strings.Contains(code, "@modelcontextprotocol/") || !makesNodeServer().MatchString(code) {
			return ""
		}
		snippet := withoutUsage(Snippet(TypeScriptSDK, "", savings...))
		if !strings.HasSuffix(ending, "ts") {
			snippet = InJavaScript(snippet)
		}
		return makesNodeServer().ReplaceAllString(code, "new (leanTools($1))(") + inItsStyle("\n"+snippet)
	}
	at := makesPythonServer().FindStringSubmatchIndex(code)
	if at == nil {
		return ""
	}
	statements := topLevelInPython().FindAllStringIndex(code[:at[3]], -1) // the class goes before the one that makes the server
	start := statements[len(statements)-1][0]
	class := withoutUsage(Snippet(PythonSDK, code[at[2]:at[3]], savings...))
	return code[:start] + inItsStyle(class+"\n\n") + code[start:at[2]] + "LeanServer" + code[at[3]:]
}
