package jssource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// Import is a top-level statement that binds names from another module, with import or with require.
type Import struct {
	Specifier string
	// Line starts at 1.
	Line  int
	Names []Name
	// IsRequire is true for "const names = require(...)".
	IsRequire bool
	// start and end are the offsets of the statement's whole lines.
	start, end int
	// An edit writes these in the same way as the statement did.
	quote, semicolon, newline string
}

// Name is one name that an import binds. Exported is "*" for the whole module.
type Name struct {
	Exported, Local string
	IsType          bool
}

var (
	importStatement  = lazy.Regexp(`(?m)^import\s+([\w$\s{},*]+?)\s*from\s*(["'])([^"'\n]+)["'](;?)[ \t]*(\r?\n)`)
	requireStatement = lazy.Regexp(`(?m)^const\s+([\w$]+|\{[\w$\s,:]+\})\s*=\s*require\((["'])([^"'\n]+)["']\)(;?)[ \t]*(\r?\n)`)
	// directiveAbove matches a text that ends with a comment for a linter or compiler, which applies to the next line.
	directiveAbove = lazy.Regexp(`(-disable-next-line|@ts-(ignore|expect-error)|(biome|prettier)-ignore).*\r?\n$`)
)

// FindImport returns the statement that imports values from a specifier. It returns nil unless there is exactly one, in a form that
// can be edited without losing a comment or an attribute.
func FindImport(code, specifier string) *Import {
	var found []*Import
	imports, requires := importStatement().FindAllStringSubmatchIndex(code, -1), requireStatement().FindAllStringSubmatchIndex(code, -1)
	for n, at := range slices.Concat(imports, requires) {
		group := func(i int) string { return code[at[2*i]:at[2*i+1]] }
		if group(3) != specifier || strings.HasPrefix(group(1), "type ") {
			continue
		}
		if directiveAbove().MatchString(code[:at[0]]) {
			return nil
		}
		i := &Import{
			Specifier: specifier, Line: 1 + strings.Count(code[:at[0]], "\n"), IsRequire: n >= len(imports), start: at[0], end: at[1],
			quote: group(2), semicolon: group(4), newline: group(5),
		}
		i.readNames(group(1))
		found = append(found, i)
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func (i *Import) readNames(clause string) {
	outside, inBraces, _ := strings.Cut(strings.TrimSuffix(clause, "}"), "{")
	for item := range strings.SplitSeq(outside, ",") {
		switch words := strings.Fields(item); {
		case len(words) == 0:
		case i.IsRequire, words[0][0] == '*':
			i.Names = append(i.Names, Name{Exported: "*", Local: words[len(words)-1]})
		default:
			i.Names = append(i.Names, Name{Exported: "default", Local: words[0]})
		}
	}
	for item := range strings.SplitSeq(strings.ReplaceAll(inBraces, ":", " as "), ",") {
		words := strings.Fields(item)
		isType := len(words)%2 == 0 // "type A" and "type A as B"
		if len(words) == 0 {
			continue
		}
		if isType {
			words = words[1:]
		}
		i.Names = append(i.Names, Name{Exported: words[0], Local: words[len(words)-1], IsType: isType})
	}
}

func (i *Import) quoted(specifier string) string { return i.quote + specifier + i.quote }

// pattern returns "{ a, b as c }", with rename between an exported name and a local name that differs.
func pattern(names []Name, rename string) string {
	var items []string
	for _, name := range names {
		if name.Exported == name.Local {
			items = append(items, name.Local)
		} else {
			items = append(items, name.Exported+rename+name.Local)
		}
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

// declare returns the statements that import names from a specifier. keyword is "import" or "import type".
func (i *Import) declare(keyword string, names []Name, specifier string) (code string) {
	var named []Name
	line := func(clause string) string {
		return keyword + " " + clause + " from " + i.quoted(specifier) + i.semicolon + i.newline
	}
	for _, name := range names {
		switch name.Exported {
		case "*":
			code += line("* as " + name.Local)
		case "default":
			code += line(name.Local)
		default:
			named = append(named, name)
		}
	}
	if named != nil {
		code += line(pattern(named, " as "))
	}
	return code
}

// load returns the statements that bind names with require or with a dynamic import, each on a line with the given indentation.
func (i *Import) load(indent string, names []Name, specifier string) (code string) {
	function := "await import"
	if i.IsRequire {
		function = "require"
	}
	line := func(target string) string {
		return fmt.Sprintf("%sconst %s = %s(%s)%s%s", indent, target, function, i.quoted(specifier), i.semicolon, i.newline)
	}
	var named []Name
	for _, name := range names {
		if name.Exported == "*" {
			code += line(name.Local)
		} else {
			named = append(named, name)
		}
	}
	if named != nil {
		code += line(pattern(named, ": "))
	}
	return code
}

// Subpath is a smaller module of a package that exports the same value as the package's main module.
type Subpath struct {
	Specifier string
	// Exported is the name of the value in the smaller module, or "*" if the value is that whole module.
	Exported string
}

// ImportSubpaths replaces the import of a specifier with one import for each name's subpath. Names without a subpath must be types.
func ImportSubpaths(code, specifier string, subpaths map[string]Subpath) string {
	i := FindImport(code, specifier)
	if i == nil {
		return code
	}
	var types []Name
	names := slices.SortedFunc(slices.Values(i.Names), func(a, b Name) int { return cmp.Compare(a.Exported, b.Exported) })
	statements := ""
	for _, name := range names {
		subpath, isValue := subpaths[name.Exported]
		moved := []Name{{Exported: subpath.Exported, Local: name.Local}}
		switch {
		case name.IsType || !isValue:
			types = append(types, name)
		case i.IsRequire:
			statements += i.load("", moved, subpath.Specifier)
		default:
			statements += i.declare("import", moved, subpath.Specifier)
		}
	}
	return code[:i.start] + i.declare("import type", types, specifier) + statements + code[i.end:]
}
