package jssource

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// ImportLazily moves the import of a specifier into the blocks that use it. An import statement becomes "await import()", so each use
// must be inside an async function. The error explains why the import has to stay.
func ImportLazily(path, code, specifier string) (string, error) {
	i := FindImport(code, specifier)
	if i == nil {
		return "", errors.New("it is not a plain import statement")
	}
	m := &mover{Import: i, path: path, lines: strings.SplitAfter(code[:i.start]+code[i.end:], "\n"), covered: map[int][]int{}}
	if err := m.findUses(); err != nil {
		return "", err
	}
	sites, err := m.findSites()
	if err != nil {
		return "", err
	}
	types := m.typesInUse()
	for line, names := range sites {
		indent := indentOf(m.lines[line])
		for line > 0 && commentLine().MatchString(m.lines[line-1]) {
			line--
		}
		m.lines[line] = i.load(indent, names, specifier) + m.lines[line]
	}
	m.lines[i.Line-1] = i.declare("import type", types, specifier) + m.lines[i.Line-1]
	edited := strings.Join(m.lines, "")
	if i.start == 0 {
		edited = strings.TrimLeft(edited, "\r\n")
	}
	return edited, nil
}

var commentLine = lazy.Regexp(`^\s*(//|/\*.*\*/\s*$)`)

// mover finds the lines before which an import can be made.
//
// The syntax tree has no positions. To learn what a line is, the mover inserts a probe statement before it, and parses the file again.
type mover struct {
	*Import
	path string
	// lines is the file without the import.
	lines []string
	// uses has the name of each use of the import as a value, in the order of the syntax tree. size is the tree's number of nodes.
	uses []string
	size int
	// covered caches the result of usesCoveredFrom.
	covered map[int][]int
}

const probe = "mcpfineProbe"

func (m *mover) usesIn(t *tree) (uses []*node) {
	for _, n := range t.nodes {
		variable, isVariable := n.syntax.(*js.Var)
		if isVariable && slices.ContainsFunc(m.Names, func(name Name) bool { return name.Local == t.global(variable) }) {
			uses = append(uses, n)
		}
	}
	return uses
}

func (m *mover) findUses() error {
	code := strings.Join(m.lines, "")
	for _, name := range m.Names { // TypeScript would take the export of an undeclared name for a type, and drop it.
		if regexp.MustCompile(`\bexport\s*(default\s+|\{([^}]*[\s,])?)` + regexp.QuoteMeta(name.Local) + `\b`).MatchString(code) {
			return fmt.Errorf("the file exports %s", name.Local)
		}
	}
	t, err := parseFile(m.path, code)
	if err != nil {
		return err
	}
	for _, use := range m.usesIn(t) {
		if !use.inFunction {
			return fmt.Errorf("%s is used while the file loads", t.global(use.syntax))
		}
		m.uses = append(m.uses, t.global(use.syntax))
	}
	m.size = len(t.nodes)
	if m.uses == nil {
		return errors.New("it may be imported for its side effects")
	}
	return nil
}

// mentionsOf returns a pattern that matches a variable's name. It allows a numeric suffix, which esbuild adds to a variable that shadows
// it.
func mentionsOf(name string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\w$.]|\.\.\.)` + regexp.QuoteMeta(name) + `\d*([^\w$]|$)`)
}

// findSites returns the names to import before each line. Each use gets the closest line above it at which an import is possible.
func (m *mover) findSites() (map[int][]Name, error) {
	var candidates []int
	for _, name := range m.Names {
		mentions := mentionsOf(name.Local)
		for line, text := range m.lines {
			if mentions.MatchString(text) && !commentLine().MatchString(text) {
				candidates = append(candidates, m.closestSite(line)...)
			}
		}
	}
	slices.Sort(candidates)
	sites, remaining := map[int][]Name{}, maps.Collect(slices.All(m.uses))
	for _, line := range candidates {
		used := map[string]bool{}
		for _, use := range m.covered[line] {
			used[remaining[use]] = true
			delete(remaining, use)
		}
		for _, name := range m.Names {
			if used[name.Local] {
				sites[line] = append(sites[line], name)
			}
		}
	}
	if len(remaining) > 0 {
		return nil, fmt.Errorf("%s is used outside the body of an async function", slices.Min(slices.Collect(maps.Values(remaining))))
	}
	return sites, nil
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// closestSite returns the nearest line, at or above a line and indented no further, from which an import would cover a use.
func (m *mover) closestSite(from int) []int {
	const mostProbes = 50
	depth, probes := len(m.lines[from]), 0
	for line := from; line >= 0 && depth > 0 && probes < mostProbes; line-- {
		indent := len(indentOf(m.lines[line]))
		if indent > depth || strings.TrimSpace(m.lines[line]) == "" || commentLine().MatchString(m.lines[line]) {
			continue
		}
		depth, probes = indent, probes+1
		if _, isKnown := m.covered[line]; !isKnown {
			m.covered[line] = m.usesCoveredFrom(line)
		}
		if m.covered[line] != nil {
			return []int{line}
		}
	}
	return nil
}

// usesCoveredFrom returns the indexes of the uses that an import before a line would bind. It returns nil if no import can go there.
func (m *mover) usesCoveredFrom(line int) (covered []int) {
	const probeNodes = 4 // the declaration, its element, the variable and the value
	t, err := parseFile(m.path, strings.Join(m.lines[:line], "")+"const "+probe+" = 0;\n"+strings.Join(m.lines[line:], ""))
	if err != nil || len(t.nodes) != m.size+probeNodes { // The probe is in a string or a comment, or it splits a statement.
		return nil
	}
	at := slices.IndexFunc(t.nodes, func(n *node) bool {
		variable, isVariable := n.syntax.(*js.Var)
		return isVariable && string(variable.Name()) == probe
	})
	statement := t.nodes[at].parent.parent
	block, isInBlock := statement.parent.syntax.(*js.BlockStmt)
	if !isInBlock || !m.canLoadIn(statement.parent) || !m.IsRequire && splitsCheckFromUpdate(t, at) {
		return nil
	}
	indexOf := func(n *node) int {
		return slices.IndexFunc(block.List, func(s js.IStmt) bool { return js.INode(s) == n.syntax })
	}
	for i, use := range m.usesIn(t) {
		for use != nil && use.parent != statement.parent {
			use = use.parent
		}
		if use == nil || indexOf(use) < indexOf(statement) {
			continue
		}
		if _, isHoisted := use.syntax.(*js.FuncDecl); isHoisted && indexOf(statement) > 0 { // An earlier statement could call it.
			return nil
		}
		covered = append(covered, i)
	}
	return covered
}

// canLoadIn reports whether a block is in a function that can wait for the import, and not in one of that function's loops.
func (m *mover) canLoadIn(block *node) bool {
	for n := block; n != nil; n = n.parent {
		switch syntax := n.syntax.(type) {
		case *js.ForStmt, *js.ForInStmt, *js.ForOfStmt, *js.WhileStmt, *js.DoWhileStmt, *js.ClassDecl:
			return false
		case *js.FuncDecl:
			return syntax.Async || m.IsRequire
		case *js.ArrowFunc:
			return syntax.Async || m.IsRequire
		case *js.MethodDecl:
			return syntax.Async || m.IsRequire
		}
	}
	return false
}

// splitsCheckFromUpdate reports whether a function reads something before a node, and assigns to it after that node, as in
// "if (!client) client = connect()". An await between the two would let concurrent calls all pass the check.
func splitsCheckFromUpdate(t *tree, at int) bool {
	function := enclosingFunction(t.nodes[at])
	isRead := map[string]bool{}
	var updated []string
	for i, n := range t.nodes {
		if enclosingFunction(n) != function {
			continue
		}
		switch syntax := n.syntax.(type) {
		case *js.Var, *js.DotExpr, *js.IndexExpr:
			if _, isDeclared := n.parent.syntax.(*js.BindingElement); i < at && !isDeclared || guards(n, t.nodes[at]) {
				isRead[syntax.String()] = true
			}
		case *js.BinaryExpr:
			if i > at && syntax.Op == js.EqToken {
				updated = append(updated, syntax.X.String())
			}
		case *js.CallExpr: // as in "if (!clients.has(key)) clients.set(key, connect())"
			method, isMethod := syntax.X.(*js.DotExpr)
			if i > at && isMethod && slices.Contains([]string{"set", "add"}, method.Y.String()) {
				updated = append(updated, method.X.String())
			}
		}
	}
	return slices.ContainsFunc(updated, func(target string) bool { return isRead[target] })
}

// guards reports whether n is part of the condition of an if statement that contains another node. The tree lists a condition after the
// branches.
func guards(n, other *node) bool {
	for ; n.parent != nil; n = n.parent {
		if statement, isIf := n.parent.syntax.(*js.IfStmt); isIf && js.INode(statement.Cond) == n.syntax {
			for other != nil && other != n.parent {
				other = other.parent
			}
			return other != nil
		}
	}
	return false
}

func enclosingFunction(n *node) *node {
	for ; n != nil; n = n.parent {
		switch n.syntax.(type) {
		case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl:
			return n
		}
	}
	return nil
}

var commentOrString = lazy.Regexp(`(?s)//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)

// typesInUse returns the names that TypeScript code mentions more often than it uses them as values. They need an "import type".
func (m *mover) typesInUse() (types []Name) {
	if !IsTypeScript(m.path) || m.IsRequire {
		return nil
	}
	code := strings.Join(m.lines, "")
	count := func(name, code string) int {
		return len(mentionsOf(name).FindAllString(commentOrString().ReplaceAllString(code, " "), -1))
	}
	withoutTypes, _ := translate(m.path, code)
	for _, name := range m.Names {
		if count(name.Local, code) > count(name.Local, withoutTypes) {
			types = append(types, name)
		}
	}
	return types
}
