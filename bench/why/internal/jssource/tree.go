// Package jssource answers questions about a JavaScript or TypeScript file from its syntax tree, and edits its imports.
package jssource

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// node is one occurrence of a piece of syntax. The parser shares one value among all occurrences of a variable.
type node struct {
	syntax js.INode
	parent *node
	// inFunction is false for code that runs when the module is loaded.
	inFunction bool
}

// binding records where a variable got its value: from an expression, or from one property of the expression.
type binding struct {
	value    js.IExpr
	property string
}

// anyElement is the property of a variable that a for-of loop binds.
const anyElement = "[]"

// origin names a module's export. The name is empty for the module as a whole.
type origin struct{ module, name string }

type tree struct {
	nodes    []*node
	uses     map[*js.Var][]*node
	bindings map[*js.Var]binding
	imports  map[string]origin // by local name
	current  *node
}

// IsTypeScript reports whether a path has a TypeScript extension.
func IsTypeScript(path string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts", ".tsx"}, filepath.Ext(path))
}

// parseFile parses a file. esbuild first translates what the parser does not support: TypeScript and very new syntax.
func parseFile(path, code string) (*tree, error) {
	var program *js.AST
	var err error
	if rest, hasShebang := strings.CutPrefix(code, "#!"); hasShebang { // The parser only accepts a shebang in a module.
		code = "//" + rest
	}
	if !IsTypeScript(path) {
		program, err = js.Parse(parse.NewInputString(code), js.Options{})
	}
	if err != nil { // CommonJS allows a top-level return.
		program, err = js.Parse(parse.NewInputString(code), js.Options{Inline: true})
	}
	if IsTypeScript(path) || err != nil {
		code, err = translate(path, code)
		if err != nil {
			return nil, err
		}
		program, err = js.Parse(parse.NewInputString(code), js.Options{})
		if err != nil {
			program, err = js.Parse(parse.NewInputString(code), js.Options{Inline: true})
		}
	}
	if err != nil {
		return nil, err
	}
	t := &tree{uses: map[*js.Var][]*node{}, bindings: map[*js.Var]binding{}, imports: map[string]origin{}, current: &node{}}
	js.Walk(t, program)
	return t, nil
}

// translate returns a file's code as ES2022, without types.
func translate(path, code string) (string, error) {
	options := api.TransformOptions{Target: api.ES2022, Loader: api.LoaderJS}
	if IsTypeScript(path) {
		options.Loader = api.LoaderTS
	}
	translated := api.Transform(code, options)
	if len(translated.Errors) > 0 {
		return "", errors.New(translated.Errors[0].Text)
	}
	return string(translated.Code), nil
}

// Enter and Exit make the tree a js.IVisitor.
func (t *tree) Enter(syntax js.INode) js.IVisitor {
	n := &node{syntax: syntax, parent: t.current, inFunction: t.current.inFunction}
	switch syntax := syntax.(type) {
	case *js.Args, *js.Arg, *js.GroupExpr: // Skip these, so that an argument's parent is its call.
		return t
	case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl:
		n.inFunction = true
	case *js.Var:
		t.uses[declared(syntax)] = append(t.uses[declared(syntax)], n)
	case *js.BindingElement:
		t.noteBinding(syntax)
	case *js.ForOfStmt:
		if declaration, ok := syntax.Init.(*js.VarDecl); ok {
			if variable, ok := declaration.List[0].Binding.(*js.Var); ok {
				t.bindings[declared(variable)] = binding{syntax.Value, anyElement}
			}
		}
	case *js.ImportStmt:
		t.noteImport(syntax)
	}
	t.nodes, t.current = append(t.nodes, n), n
	return t
}

func (t *tree) Exit(syntax js.INode) {
	switch syntax.(type) {
	case *js.Args, *js.Arg, *js.GroupExpr:
	default:
		t.current = t.current.parent
	}
}

func (t *tree) noteBinding(element *js.BindingElement) {
	switch target := element.Binding.(type) {
	case *js.Var:
		if element.Default != nil {
			t.bindings[declared(target)] = binding{value: element.Default}
		}
	case *js.BindingObject:
		for _, item := range target.List {
			if variable, ok := item.Value.Binding.(*js.Var); ok && item.Key != nil && element.Default != nil {
				t.bindings[declared(variable)] = binding{element.Default, unquoted(item.Key.Literal.Data)}
			}
		}
	}
}

func (t *tree) noteImport(statement *js.ImportStmt) {
	module := unquoted(statement.Module)
	if statement.Default != nil {
		t.imports[string(statement.Default)] = origin{module: module}
	}
	for _, alias := range statement.List {
		name := unquoted(alias.Name)
		if name == "" {
			name = string(alias.Binding)
		}
		if name == "*" || name == "default" {
			name = ""
		}
		t.imports[string(alias.Binding)] = origin{module, name}
	}
}

func declared(variable *js.Var) *js.Var {
	for variable.Link != nil {
		variable = variable.Link
	}
	return variable
}

func unquoted(literal []byte) string { return strings.Trim(string(literal), `"'`) }

// unwrap removes parentheses, await, and the "0," that compilers put before a call.
func unwrap(syntax js.INode) js.INode {
	switch wrapper := syntax.(type) {
	case *js.GroupExpr:
		return unwrap(wrapper.X)
	case *js.CommaExpr:
		return unwrap(wrapper.List[len(wrapper.List)-1])
	case *js.UnaryExpr:
		if wrapper.Op == js.AwaitToken {
			return unwrap(wrapper.X)
		}
	}
	return syntax
}

// member splits a.b or a["b"] into the object and the property. The object is nil for any other syntax.
func member(syntax js.INode) (object js.INode, property string) {
	switch access := unwrap(syntax).(type) {
	case *js.DotExpr:
		return unwrap(access.X), access.Y.String()
	case *js.IndexExpr:
		if literal, ok := access.Y.(*js.LiteralExpr); ok {
			property = unquoted(literal.Data)
		}
		return unwrap(access.X), property
	}
	return nil, ""
}

// rootOf returns the leftmost part of a chain such as a.b().c.
func rootOf(syntax js.INode) js.INode {
	if call, ok := unwrap(syntax).(*js.CallExpr); ok && !isLoad(call) {
		return rootOf(call.X)
	}
	if object, _ := member(syntax); object != nil {
		return rootOf(object)
	}
	return unwrap(syntax)
}

// global returns the name of a variable that the file neither declares nor imports, or "" for any other syntax.
func (t *tree) global(syntax js.INode) string {
	variable, ok := unwrap(syntax).(*js.Var)
	if !ok || declared(variable).Decl != js.NoDecl || t.imports[string(variable.Name())].module != "" {
		return ""
	}
	return string(variable.Name())
}

// nameOf returns the last name in a callee, such as "dirname" in path.dirname. For a renamed import, it returns the exported name.
func (t *tree) nameOf(callee js.INode) string {
	if object, property := member(callee); object != nil {
		return property
	}
	if name := t.originOf(callee).name; name != "" {
		return name
	}
	if variable, ok := unwrap(callee).(*js.Var); ok {
		return string(variable.Name())
	}
	return ""
}

func isImportKeyword(syntax js.INode) bool {
	keyword, ok := syntax.(*js.LiteralExpr)
	return ok && keyword.TokenType == js.ImportToken
}

// isLoad reports whether a call is import() or require().
func isLoad(call *js.CallExpr) bool {
	variable, isVariable := unwrap(call.X).(*js.Var)
	return isImportKeyword(call.X) || isVariable && string(variable.Name()) == "require"
}

// firstString returns the first argument of a call if the argument is a constant string.
func firstString(call *js.CallExpr) (text string, isFixed bool) {
	if len(call.Args.List) == 0 {
		return "", false
	}
	switch argument := unwrap(call.Args.List[0].Value).(type) {
	case *js.LiteralExpr:
		return unquoted(argument.Data), argument.TokenType == js.StringToken
	case *js.TemplateExpr:
		return strings.Trim(string(argument.Tail), "`"), argument.Tag == nil && len(argument.List) == 0
	}
	return "", false
}

// namesJSON reports whether an expression is certain to be the path of a JSON file, or a list of such paths.
func (t *tree) namesJSON(syntax js.INode, depth int) bool {
	const maxDepth = 10
	if depth > maxDepth {
		return false
	}
	switch value := unwrap(syntax).(type) {
	case *js.LiteralExpr:
		return strings.HasSuffix(unquoted(value.Data), ".json")
	case *js.TemplateExpr:
		return strings.HasSuffix(string(value.Tail), ".json`")
	case *js.BinaryExpr:
		return value.Op == js.AddToken && t.namesJSON(value.Y, depth+1)
	case *js.CallExpr:
		name, arguments := t.nameOf(value.X), value.Args.List
		return (name == "join" || name == "resolve") && len(arguments) > 0 && t.namesJSON(arguments[len(arguments)-1].Value, depth+1)
	case *js.ArrayExpr:
		return len(value.List) > 0 && !slices.ContainsFunc(value.List, func(e js.Element) bool { return !t.namesJSON(e.Value, depth+1) })
	case *js.Var:
		bound := t.bindings[declared(value)]
		return (bound.property == "" || bound.property == anyElement) && !t.isReassigned(value) && t.namesJSON(bound.value, depth+1)
	}
	return false
}

func (t *tree) isReassigned(variable *js.Var) bool {
	return slices.ContainsFunc(t.uses[declared(variable)], func(use *node) bool {
		operation, ok := use.parent.syntax.(*js.BinaryExpr)
		return ok && slices.Contains(assignments, operation.Op) && use.is(operation.X)
	})
}

var assignments = []js.TokenType{js.EqToken, js.NullishEqToken, js.OrEqToken, js.AndEqToken, js.AddEqToken}

// originOf follows an expression back to the import or require that it came from. The module is empty if there is none.
func (t *tree) originOf(syntax js.INode) origin {
	const maxSteps = 20 // Without a limit, var a = b, b = a would loop forever.
	var names []string
	for range maxSteps {
		if object, property := member(syntax); object != nil {
			syntax, names = object, append(names, property)
			continue
		}
		switch value := unwrap(syntax).(type) {
		case *js.Var:
			if declared(value).Decl == js.NoDecl {
				return t.imports[string(value.Name())].within(names)
			}
			bound := t.bindings[declared(value)]
			syntax, names = bound.value, append(names, bound.property)
		case *js.CallExpr:
			if module, isFixed := firstString(value); isFixed && isLoad(value) {
				return origin{module: module}.within(names)
			}
			helper, isVariable := value.X.(*js.Var) // A compiler's helper, such as __importStar(require("x")).
			if !isVariable || !strings.HasPrefix(string(helper.Name()), "_") || len(value.Args.List) == 0 {
				return origin{}
			}
			syntax = value.Args.List[0].Value
		default:
			return origin{}
		}
	}
	return origin{}
}

// within appends property names to an origin. The names are given in reverse order, as originOf collects them.
func (o origin) within(names []string) origin {
	for _, name := range slices.Backward(names) {
		if name != "" && name != "default" && o.module != "" {
			o.name = strings.TrimPrefix(o.name+"."+name, ".")
		}
	}
	return o
}

// is reports whether an expression is this occurrence.
func (n *node) is(syntax js.INode) bool {
	for group, ok := syntax.(*js.GroupExpr); ok; group, ok = syntax.(*js.GroupExpr) {
		syntax = group.X
	}
	return syntax == n.syntax
}

// property returns the name of the property that is read from this occurrence, as in occurrence.name.
func (n *node) property() string {
	if object, name := member(n.parent.syntax); object == n.syntax {
		return name
	}
	return ""
}

// asCallee returns the call in which this occurrence is the callee, or nil.
func (n *node) asCallee() *js.CallExpr {
	if call, ok := n.parent.syntax.(*js.CallExpr); ok && n.is(call.X) {
		return call
	}
	return nil
}

func (n *node) isUnderTypeof() bool {
	operation, ok := n.parent.syntax.(*js.UnaryExpr)
	return ok && operation.Op == js.TypeofToken
}

// usesOfResult returns where this occurrence's value is used: the uses of the variable that it initializes, or else the occurrence.
func (t *tree) usesOfResult(n *node) (uses []*node) {
	element, isBound := n.parent.syntax.(*js.BindingElement)
	if !isBound {
		return []*node{n}
	}
	variable, ok := element.Binding.(*js.Var)
	_, isExported := n.parent.parent.parent.syntax.(*js.ExportStmt)
	if !ok || isExported {
		return []*node{n}
	}
	for _, use := range t.uses[declared(variable)] {
		if use.parent != n.parent {
			uses = append(uses, use)
		}
	}
	return uses
}
