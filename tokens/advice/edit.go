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
	makesPythonServer = lazy.Regexp(`(?m)^[^#\n]*(?:=|return) (FastMCP|MCPServer)\(`)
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

// definitionsFor is a snippet without its first line, which says how to use it, and with the line endings of the file that it goes into.
func definitionsFor(code, snippet string) string {
	_, snippet, _ = strings.Cut(snippet+"\n", "\n")
	return withLineEndingsOf(code, snippet)
}

func withLineEndingsOf(code, lines string) string {
	if strings.Contains(code, "\r\n") {
		return strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return lines
}

// EditNode returns a file's code with the savings made. Each span is where the name of the SDK's server class follows a "new".
func EditNode(code string, isTypeScript bool, classes [][2]int, savings []record.Saving) string {
	snippet := Snippet(TypeScriptSDK, "", savings...)
	if !isTypeScript {
		snippet = InJavaScript(snippet)
	}
	for _, span := range slices.Backward(classes) {
		code = code[:span[0]] + "(leanTools(" + code[span[0]:span[1]] + "))" + code[span[1]:]
	}
	return code + withLineEndingsOf(code, "\n") + definitionsFor(code, snippet)
}

// PythonSite is where a file creates its server, as byte offsets: of the top-level statement, and of the class's name in the call.
type PythonSite struct{ Statement, Start, End int }

// EditPython returns a file's code with the savings made.
func EditPython(code string, at PythonSite, savings []record.Saving) string {
	class := definitionsFor(code, Snippet(PythonSDK, code[at.Start:at.End], savings...)+"\n\n")
	return code[:at.Statement] + class + code[at.Statement:at.Start] + "LeanServer" + code[at.End:]
}
