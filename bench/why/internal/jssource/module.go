package jssource

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// Module describes how a file depends on Node loading it from its original location. Bundling can break each of these dependencies.
type Module struct {
	// IsESM is true if the file uses ES module syntax.
	IsESM bool
	// Exports lists the names that an ES module exports, with "default" for the default export and "*" for names that are not known.
	Exports []string
	// ExportsAVariable is true if the file exports a variable that it reassigns.
	ExportsAVariable bool

	// UsesFolder is true if the file looks for files relative to its own folder.
	UsesFolder bool
	// UsesOwnPath is true if the file uses its own path for anything else, such as to check whether it is the main module.
	UsesOwnPath bool
	// ComparesRequireMain, UsesMetaMain and ReadsScriptPath are the other ways to check for the main module: require.main === module,
	// import.meta.main and process.argv[1].
	ComparesRequireMain, UsesMetaMain, ReadsScriptPath bool

	// LoadsComputedPath is true if the file loads a module whose name is only known at run time.
	LoadsComputedPath bool
	// HiddenLoads lists the modules loaded through createRequire, which a bundler does not follow.
	HiddenLoads []string
	// ReadsOwnCode is true if the file uses eval or converts a function to a string. A bundler renames variables and adds helper calls.
	ReadsOwnCode bool
	// NeedsSloppyMode is true if the file would fail in strict mode, which applies to all code in an ES module.
	NeedsSloppyMode bool

	// SetsUpProcess is true if loading the file may change state that later modules see, such as process.env.
	SetsUpProcess bool
	// MayWriteEnv is true if the file assigns to process.env anywhere, or passes process.env to other code.
	MayWriteEnv bool
	// RunsStatements is true if loading the file does more than declare things, or reads the environment or the clock. Such a file may
	// behave differently if it is loaded later.
	RunsStatements bool
	// CallsWhileLoading lists the modules whose exports the file calls while it loads.
	CallsWhileLoading []string
	// ImportsForEffect lists the modules that are imported only for their side effects, as in import "dotenv/config".
	ImportsForEffect []string
}

// Analyze parses and analyzes one file's code.
func Analyze(path, code string) (*Module, error) {
	t, err := parseFile(path, code)
	if err != nil {
		return nil, err
	}
	a := &analysis{tree: t, followed: map[*node]bool{}}
	for _, n := range t.nodes {
		a.visit(n)
	}
	a.NeedsSloppyMode = a.NeedsSloppyMode && !a.IsESM && !a.isStrict
	return &a.Module, nil
}

type analysis struct {
	*tree
	Module
	isStrict bool
	// followed has the occurrences of the module's path that have been classified.
	followed map[*node]bool
}

func (a *analysis) visit(n *node) {
	switch syntax := n.syntax.(type) {
	case *js.DirectivePrologueStmt:
		a.isStrict = a.isStrict || !n.inFunction && unquoted(syntax.Value) == "use strict"
	case *js.ImportStmt:
		a.IsESM = true
		if syntax.Default == nil && len(syntax.List) == 0 {
			a.ImportsForEffect = append(a.ImportsForEffect, unquoted(syntax.Module))
		}
	case *js.ExportStmt:
		a.visitExport(syntax)
	case *js.ExprStmt:
		a.RunsStatements = a.RunsStatements || !n.inFunction
	case *js.ImportMetaExpr:
		a.visitImportMeta(n)
	case *js.Var:
		a.visitVariable(n)
	case *js.CallExpr:
		a.visitCall(n, syntax)
	case *js.NewExpr:
		a.visitFunctionConstructor(syntax.X, syntax.Args)
	case *js.BinaryExpr:
		a.visitAssignment(n, syntax)
	case *js.ForInStmt:
		a.NeedsSloppyMode = a.NeedsSloppyMode || a.global(syntax.Init) != ""
	case *js.ForOfStmt:
		a.NeedsSloppyMode = a.NeedsSloppyMode || a.global(syntax.Init) != ""
	case *js.DotExpr, *js.IndexExpr:
		a.visitMember(n)
	}
}

func (a *analysis) visitExport(statement *js.ExportStmt) {
	a.IsESM = true
	if statement.Default {
		a.Exports = append(a.Exports, "default")
		return
	}
	for _, alias := range statement.List {
		if alias.Binding != nil {
			a.Exports = append(a.Exports, string(alias.Binding))
			local := cmp.Or(string(alias.Name), string(alias.Binding))
			a.ExportsAVariable = a.ExportsAVariable || statement.Module == nil && a.isReassignedName(local)
		}
	}
	switch declaration := statement.Decl.(type) {
	case *js.FuncDecl:
		a.Exports = append(a.Exports, string(declaration.Name.Name()))
	case *js.ClassDecl:
		a.Exports = append(a.Exports, string(declaration.Name.Name()))
	case *js.VarDecl:
		for _, element := range declaration.List {
			variable, isOneName := element.Binding.(*js.Var)
			if !isOneName {
				a.Exports = append(a.Exports, "*")
				continue
			}
			a.Exports = append(a.Exports, string(variable.Name()))
			a.ExportsAVariable = a.ExportsAVariable || a.isReassigned(variable)
		}
	}
}

// isReassignedName reports whether a top-level variable is assigned after its declaration.
func (a *analysis) isReassignedName(name string) bool {
	scope := a.nodes[0].syntax.(*js.AST).Scope
	return slices.ContainsFunc(scope.Declared, func(v *js.Var) bool { return string(v.Data) == name && a.isReassigned(v) })
}

func (a *analysis) visitImportMeta(n *node) {
	a.IsESM = true
	switch property := n.property(); property {
	case "url", "filename":
		a.followPath(n.parent)
	case "dirname", "resolve":
		a.UsesFolder = true
	case "main", "": // A function that receives all of import.meta may read main.
		a.UsesOwnPath, a.UsesMetaMain = true, true
	}
}

func (a *analysis) visitVariable(n *node) {
	if n.isUnderTypeof() {
		return
	}
	property := n.property()
	switch a.global(n.syntax) {
	case "__dirname":
		a.UsesFolder = true
	case "__filename":
		a.followPath(n)
	case "require":
		a.visitRequire(n, false)
	case "module":
		a.UsesOwnPath = a.UsesOwnPath || slices.Contains([]string{"parent", "filename", "id", "path", "paths"}, property)
		a.LoadsComputedPath = a.LoadsComputedPath || property == "require"
	case "process", "Date", "performance", "setInterval", "setTimeout":
		a.RunsStatements = a.RunsStatements || !n.inFunction
	case "eval":
		a.ReadsOwnCode = a.ReadsOwnCode || n.asCallee() != nil
	case "arguments":
		a.NeedsSloppyMode = a.NeedsSloppyMode || property == "callee"
	}
	a.ReadsOwnCode = a.ReadsOwnCode || a.isTurnedIntoText(n)
	if a.originOf(n.syntax).name == "argv" && property == "1" {
		a.ReadsScriptPath = true
	}
}

// visitRequire analyzes one use of require. isHidden is true if the function came from createRequire.
func (a *analysis) visitRequire(n *node, isHidden bool) {
	if call := n.asCallee(); call != nil {
		module, isFixed := firstString(call)
		switch {
		case !isFixed && len(call.Args.List) == 1 && a.namesJSON(call.Args.List[0].Value, 0):
			a.UsesFolder = true
		case !isFixed:
			a.LoadsComputedPath = true
		case isHidden && !IsBuiltIn(module):
			a.UsesFolder, a.HiddenLoads = true, append(a.HiddenLoads, module)
		}
		return
	}
	switch property := n.property(); {
	case n.isUnderTypeof():
	case property == "resolve":
		a.UsesFolder = true
	case property == "main" && a.isComparedWithModule(n.parent):
		a.ComparesRequireMain = true
	case property == "main":
		a.UsesOwnPath = true
	default:
		a.LoadsComputedPath = true
	}
}

func (a *analysis) isComparedWithModule(n *node) bool {
	comparison, ok := n.parent.syntax.(*js.BinaryExpr)
	return ok && (a.global(comparison.X) == "module" || a.global(comparison.Y) == "module")
}

// followPath finds out what the module's own path is used for.
func (a *analysis) followPath(n *node) {
	for _, use := range a.usesOfResult(n) {
		if !a.followed[use] {
			a.followed[use] = true
			a.classifyPath(use)
		}
	}
}

func (a *analysis) classifyPath(n *node) {
	function, arguments := "", []js.Arg(nil)
	switch parent := n.parent.syntax.(type) {
	case *js.CallExpr:
		function, arguments = a.nameOf(parent.X), parent.Args.List
	case *js.NewExpr:
		if parent.Args != nil {
			function, arguments = a.nameOf(parent.X), parent.Args.List
		}
	}
	property := n.property()
	switch {
	case n.isUnderTypeof():
	case function == "dirname", function == "URL" && len(arguments) == 2 && !isEmptyString(arguments[0].Value):
		a.UsesFolder = true
	case (function == "join" || function == "resolve") && len(arguments) > 1 && startsWithDots(arguments[1].Value):
		a.UsesFolder = true
	case function == "createRequire":
		for _, use := range a.usesOfResult(n.parent) {
			a.visitRequire(use, true)
		}
	case function == "fileURLToPath", function == "URL" && len(arguments) == 1, property == "pathname":
		a.followPath(n.parent)
	default:
		a.UsesOwnPath = true
	}
}

func isEmptyString(syntax js.INode) bool {
	literal, ok := syntax.(*js.LiteralExpr)
	return ok && unquoted(literal.Data) == ""
}

func startsWithDots(syntax js.INode) bool {
	literal, ok := syntax.(*js.LiteralExpr)
	return ok && strings.HasPrefix(unquoted(literal.Data), "..")
}

// sendsFunctions lists the Puppeteer, Playwright and Selenium methods that send a function's source to a browser.
var sendsFunctions = []string{
	"evaluate", "evaluateAll", "evaluateHandle", "evaluateOnNewDocument", "$eval", "$$eval", "addInitScript", "waitForFunction",
	"executeScript", "executeAsyncScript",
}

func (a *analysis) isFunction(syntax js.INode) bool {
	if variable, ok := unwrap(syntax).(*js.Var); ok {
		if bound := a.bindings[declared(variable)]; bound.property == "" && bound.value != nil {
			syntax = bound.value
		} else {
			return declared(variable).Decl == js.FunctionDecl
		}
	}
	switch unwrap(syntax).(type) {
	case *js.FuncDecl, *js.ArrowFunc:
		return true
	}
	return false
}

// mayBeAFunction reports whether an expression is a function, or is imported from another file of the same package and could be one.
func (a *analysis) mayBeAFunction(syntax js.INode) bool {
	return a.isFunction(syntax) || strings.HasPrefix(a.originOf(syntax).module, ".")
}

func (a *analysis) isTurnedIntoText(n *node) bool {
	switch parent := n.parent.syntax.(type) {
	case *js.TemplatePart: // as in `(${f})()`
		return a.isFunction(n.syntax) || bytes.HasSuffix(parent.Value, []byte("`(${")) && a.mayBeAFunction(n.syntax)
	case *js.CallExpr:
		return a.global(parent.X) == "String" && a.isFunction(n.syntax)
	}
	return false
}

func (a *analysis) visitCall(n *node, call *js.CallExpr) {
	if _, isFixed := firstString(call); !isFixed && isImportKeyword(call.X) {
		a.LoadsComputedPath = true
	}
	a.visitFunctionConstructor(call.X, &call.Args)
	name := a.nameOf(call.X)
	if object, _ := member(call.X); object != nil {
		sendsOne := slices.ContainsFunc(call.Args.List, func(argument js.Arg) bool { return a.mayBeAFunction(argument.Value) })
		a.ReadsOwnCode = a.ReadsOwnCode || sendsOne && slices.Contains(sendsFunctions, name) || name == "toString" &&
			a.mayBeAFunction(object)
	}
	if module := a.originOf(call.X).module; module != "" && !n.inFunction && !IsBuiltIn(module) {
		a.CallsWhileLoading = append(a.CallsWhileLoading, module)
	}
	_, isStatement := n.parent.syntax.(*js.ExprStmt)
	if name == "chdir" || name == "loadEnvFile" || isStatement && !n.inFunction && a.maySetUpProcess(call) {
		a.SetsUpProcess = true
	}
}

// maySetUpProcess reports whether a call may change global state, as dotenv.config() and setUp() may, but server.tool(...) does not.
func (a *analysis) maySetUpProcess(call *js.CallExpr) bool {
	if object, _ := member(call.X); object == nil {
		return true
	}
	root := rootOf(call.X)
	module := a.originOf(root).module
	return a.global(root) != "" && a.global(root) != "console" || module != "" && !strings.HasPrefix(module, ".")
}

// visitFunctionConstructor detects new Function("name", "return import(name)"), an idiom that hides an import from compilers.
func (a *analysis) visitFunctionConstructor(callee js.IExpr, arguments *js.Args) {
	if a.global(callee) != "Function" || arguments == nil {
		return
	}
	for _, argument := range arguments.List {
		if literal, ok := argument.Value.(*js.LiteralExpr); ok && bytes.Contains(literal.Data, []byte("import(")) {
			a.LoadsComputedPath = true
		}
	}
}

func (a *analysis) visitAssignment(n *node, operation *js.BinaryExpr) {
	if !slices.Contains(assignments, operation.Op) {
		return
	}
	if name := a.global(operation.X); name != "" && name != "exports" && name != "module" {
		a.NeedsSloppyMode = true
	}
	root := rootOf(operation.X)
	isShared := a.global(root) != "" && a.global(root) != "exports" && a.global(root) != "module" || IsBuiltIn(a.originOf(root).module)
	object, _ := member(operation.X)
	if isShared && (!n.inFunction || a.nameOf(object) == "env") {
		a.SetsUpProcess = true
	}
}

func (a *analysis) visitMember(n *node) {
	object, name := member(n.syntax)
	if a.global(object) != "process" && strings.TrimPrefix(a.originOf(object).module, "node:") != "process" {
		return
	}
	a.UsesOwnPath = a.UsesOwnPath || name == "mainModule"
	a.MayWriteEnv = a.MayWriteEnv || name == "env" && !n.isOnlyRead()
	if index := n.property(); name == "argv" && (index == "1" || index == "at") {
		a.ReadsScriptPath = true
	}
}

// isOnlyRead reports whether an object is used only to read its properties.
func (n *node) isOnlyRead() bool {
	switch parent := n.parent.syntax.(type) {
	case *js.DotExpr, *js.IndexExpr:
		assignment, ok := n.parent.parent.syntax.(*js.BinaryExpr)
		return !ok || !slices.Contains(assignments, assignment.Op) || !n.parent.is(assignment.X)
	case *js.BindingElement:
		_, isDestructured := parent.Binding.(*js.BindingObject)
		return isDestructured
	case *js.Property:
		return parent.Spread
	case *js.BinaryExpr:
		return !slices.Contains(assignments, parent.Op)
	case *js.UnaryExpr, *js.CondExpr, *js.IfStmt, *js.ForInStmt:
		return true
	}
	return false
}

var builtIns = strings.Fields(`assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
	domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
	string_decoder timers tls trace_events tty url util v8 vm wasi worker_threads zlib`)

// IsBuiltIn reports whether a specifier names one of Node's own modules.
func IsBuiltIn(specifier string) bool {
	name, _, _ := strings.Cut(specifier, "/")
	return strings.HasPrefix(specifier, "node:") || slices.Contains(builtIns, name)
}
