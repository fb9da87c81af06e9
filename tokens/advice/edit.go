package advice

import (
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// IsWorthAPatch reports whether a saving is a large enough share of the total tokens sent to the model.
func IsWorthAPatch(saved, total int) bool {
	const leastShare = 0.03
	return float64(saved) >= leastShare*float64(total)
}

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

// NodeStyle says what code a file accepts. ForbidsAny is true if its linter may reject the type "any".
type NodeStyle struct{ IsTypeScript, ForbidsAny bool }

// EditNode returns the code with the savings applied. Each span in classes is the name of the SDK's server class after "new" or "extends".
func EditNode(code string, style NodeStyle, classes [][2]int, savings []record.Saving) string {
	snippet := Snippet(TypeScriptSDK, "", savings...)
	if !style.IsTypeScript {
		snippet = InJavaScript(snippet)
	} else if style.ForbidsAny {
		snippet = strings.Replace(snippet, "\n", "\n/* eslint-disable @typescript-eslint/no-explicit-any */\n", 1)
	}
	for _, span := range slices.Backward(classes) {
		wrapped := "slimTools(" + code[span[0]:span[1]] + ")"
		if strings.HasSuffix(strings.TrimSpace(code[:span[0]]), "new") {
			wrapped = "(" + wrapped + ")"
		}
		code = code[:span[0]] + wrapped + code[span[1]:]
	}
	return code + withLineEndingsOf(code, "\n") + definitionsFor(code, snippet)
}

// PythonSite locates the code that creates a server, in byte offsets.
type PythonSite struct {
	// Statement is the start of the enclosing top-level statement. Start and End delimit the class name in the call.
	Statement, Start, End int
	// Package is "mcp" for the official SDK, or "fastmcp".
	Package string
	// Variable is what the server is assigned to. Assignment and AfterAssignment delimit the lines of that assignment.
	Variable                    string
	Assignment, AfterAssignment int
	// Imports has the top-level imports before the statement.
	Imports []PythonImport
}

// PythonImport is an import statement. Names is empty for "import module". Start and End delimit its lines.
type PythonImport struct {
	Module     string
	Names      []string
	Start, End int
}

// replacement replaces code[start:end].
type replacement struct {
	start, end int
	text       string
}

var snippetImport = lazy.Regexp(`(?m)^from (\S+) import (.+)\n+`)

// EditPython returns the code with the savings applied.
func EditPython(code string, at PythonSite, savings []record.Saving) string {
	snippet := Snippet(PythonSDK, code[at.Start:at.End], savings...)
	use := replacement{at.Start, at.End, "SlimServer"}
	if at.Package == "fastmcp" {
		snippet = Snippet(fastMCPPackage, "", savings...)
		assignment := code[at.Assignment:]
		indent := assignment[:len(assignment)-len(strings.TrimLeft(assignment, " \t"))]
		use = replacement{at.AfterAssignment, at.AfterAssignment, indent + at.Variable + ".add_middleware(SlimTools())\n"}
	}
	var edits []replacement
	for _, needed := range snippetImport().FindAllStringSubmatch(snippet, -1) {
		edits = append(edits, at.importing(needed[1], needed[2])...)
	}
	_, definitions, _ := strings.Cut(snippetImport().ReplaceAllString(snippet, ""), "\n")
	before := strings.ReplaceAll(code[:at.Statement], "\r", "")
	blankLines := strings.Repeat("\n", max(0, 3-(len(before)-len(strings.TrimRight(before, "\n")))))
	edits = append(edits, replacement{at.Statement, at.Statement, blankLines + definitions + "\n\n\n"}, use)
	slices.SortStableFunc(edits, func(a, b replacement) int { return a.start - b.start })
	edited := code
	for _, e := range slices.Backward(edits) {
		edited = edited[:e.start] + withLineEndingsOf(code, e.text) + edited[e.end:]
	}
	return edited
}

// importing returns the edit that imports a name, or nothing if the file already imports it. The import goes next to another from the same
// package, or else before the first import. The project's formatter, if it has one, then sorts and merges the imports.
func (at PythonSite) importing(module, name string) []replacement {
	place, isFirst := at.Statement, true
	top, _, _ := strings.Cut(module, ".")
	for _, i := range at.Imports {
		switch {
		case i.Module == module && slices.Contains(i.Names, name):
			return nil
		case i.Module == top || strings.HasPrefix(i.Module, top+"."):
			place, isFirst = i.End, false
		case isFirst && i.Module != "__future__":
			place, isFirst = i.Start, false
		}
	}
	return []replacement{{place, place, "from " + module + " import " + name + "\n"}}
}
