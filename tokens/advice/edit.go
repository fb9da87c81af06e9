package advice

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// WorthAnEdit returns the safe savings that reduce the tokens sent to the model. It includes savings from old records, which lack
// that count.
func WorthAnEdit(savings []record.Saving) (worthwhile []record.Saving) {
	for _, s := range savings {
		if s.Safe && (s.ModelTokens == nil || *s.ModelTokens > 0) {
			worthwhile = append(worthwhile, s)
		}
	}
	return worthwhile
}

var (
	makesPythonServer = lazy.Regexp(`(?m)^[^#\n]*(?:=|return) (FastMCP|MCPServer)\(`)
	// withoutTypes turns a snippet's TypeScript into JavaScript.
	withoutTypes = strings.NewReplacer("<T>(Server: T): T", "(Server)", " as any", "", ": any[]", "", ": any", "")
)

// InJavaScript returns a TypeScript snippet with its type annotations removed.
func InJavaScript(snippet string) string { return withoutTypes.Replace(snippet) }

// PythonServerClass returns the class that the code uses to create its server, or "". The class depends on the SDK version.
func PythonServerClass(code string) string {
	if match := makesPythonServer().FindStringSubmatch(code); match != nil {
		return match[1]
	}
	return ""
}

// definitionsFor prepares a snippet for insertion into code. It drops the usage comment on the first line and matches the line endings.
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

// EditNode returns the code with the savings applied. Each span in classes is the name of the SDK's server class in a "new" expression.
func EditNode(code string, isTypeScript bool, classes [][2]int, savings []record.Saving) string {
	snippet := Snippet(TypeScriptSDK, "", savings...)
	if !isTypeScript {
		snippet = InJavaScript(snippet)
	}
	for _, span := range slices.Backward(classes) {
		code = code[:span[0]] + "(slimTools(" + code[span[0]:span[1]] + "))" + code[span[1]:]
	}
	return code + withLineEndingsOf(code, "\n") + definitionsFor(code, snippet)
}

// PythonSite locates the code that creates a server, in byte offsets. Statement is the start of the enclosing top-level statement.
// Start and End delimit the class name in the call.
type PythonSite struct{ Statement, Start, End int }

// EditPython returns the code with the savings applied.
func EditPython(code string, at PythonSite, savings []record.Saving) string {
	class := definitionsFor(code, Snippet(PythonSDK, code[at.Start:at.End], savings...)+"\n\n")
	return code[:at.Statement] + class + code[at.Statement:at.Start] + "SlimServer" + code[at.End:]
}
