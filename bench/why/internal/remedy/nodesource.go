package remedy

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/bundle"
	"github.com/mcpfine/mcpfine/bench/why/internal/jssource"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/bench/why/internal/workcopy"
	"github.com/mcpfine/mcpfine/internal/lazy"
)

// sourceGraph returns a Node server's import graph, with its source files in place of the files that its build generates.
func (o *optimizer) sourceGraph() (graph, error) {
	entry, sources, err := o.NodeSources()
	if err != nil {
		return graph{}, notTried(err.Error())
	}
	g, resolved := o.graph(), map[string]string{}
	g.roots = append(g.roots, entry)
	delete(g.importsOf, o.Entry)
	for _, i := range o.Imports {
		if o.Owner(i.From).Kind == record.PartOwn && o.Owner(i.To).Kind != record.PartOwn {
			resolved[i.Specifier] = i.To
		}
	}
	for file, imports := range sources {
		g.importsOf[file] = nil
		for _, i := range imports {
			to := i.File
			if to == "" {
				to = resolved[i.Specifier]
			}
			if to != "" && (!i.IsDynamic || i.File == "" || onlyImportsFrom(resolved, sources, i.File, map[string]bool{})) {
				g.importsOf[file] = append(g.importsOf[file], trace.Import{From: file, To: to, Specifier: i.Specifier})
			}
		}
	}
	return g, nil
}

// onlyImportsFrom reports whether every package that a source file leads to is among those loaded. If not, the file was not loaded.
func onlyImportsFrom(loaded map[string]string, sources map[string][]bundle.SourceImport, file string, visited map[string]bool) bool {
	if visited[file] {
		return true
	}
	visited[file] = true
	return !slices.ContainsFunc(sources[file], func(i bundle.SourceImport) bool {
		if i.File == "" {
			return !i.IsDynamic && loaded[i.Specifier] == ""
		}
		return !i.IsDynamic && !onlyImportsFrom(loaded, sources, i.File, visited)
	})
}

// slowStatements returns the import statements in the server's sources that lead to enough load time to be worth an edit.
func (o *optimizer) slowStatements(g graph) (moves []move) {
	for _, file := range slices.Sorted(maps.Keys(g.reach(g.roots, nil))) {
		if o.Owner(file).Kind != record.PartOwn {
			continue
		}
		code := workcopy.Read(file)
		for _, i := range slices.Compact(slices.Clone(g.importsOf[file])) {
			m := move{file: file, imports: []trace.Import{i}, isOwn: o.Owner(i.To).Kind == record.PartOwn}
			statement := jssource.FindImport(code, i.Specifier)
			if statement != nil && g.addedMS(nil, m) >= leastShare*o.StartMS {
				m.line = statement.Line
				moves = append(moves, m)
			}
		}
	}
	return moves
}

// nodeMoveCandidates returns the imports whose names are only used in functions that can wait for them. If loading a module later could
// change what the server does, staysBecause is set.
func (o *optimizer) nodeMoveCandidates(g graph) (moves []move) {
	for _, m := range o.slowStatements(g) {
		edited, err := jssource.ImportLazily(m.file, workcopy.Read(m.file), m.imports[0].Specifier)
		if err == nil {
			m.changedLines = workcopy.ChangedLines(workcopy.Edits{m.file: edited})
			moves = append(moves, m)
		}
	}
	loaded, hasEffects := g.reach(g.roots, moves), map[string]bool{}
	for file := range g.importedBy(moves...) {
		if !loaded[file] && o.Owner(file).Kind == record.PartOwn && !strings.HasSuffix(file, ".json") {
			m, err := jssource.Analyze(file, workcopy.Read(file))
			hasEffects[file] = err != nil || m.RunsStatements || m.SetsUpProcess || m.ImportsForEffect != nil
		}
	}
	for i, m := range moves {
		if to := m.imports[0].To; exportsAVariable().MatchString(workcopy.Read(to)) {
			moves[i].staysBecause = o.Place(to, 0) + " exports a variable, whose later changes a lazy import would miss"
		}
		for _, file := range slices.Sorted(maps.Keys(g.importedBy(m))) {
			if hasEffects[file] {
				moves[i].staysBecause = o.Place(file, 0) + " may have side effects when it is imported"
			}
		}
	}
	return moves
}

var exportsAVariable = lazy.Regexp(`(?m)^export let `)

//go:embed hooks/find_subpaths.mjs
var findSubpaths string

// findSubpaths returns the imports of a package's main module that can be replaced with imports of smaller modules.
func (o *optimizer) findSubpaths(ctx context.Context) ([]move, error) {
	g, err := o.sources()
	if err != nil {
		return nil, err
	}
	type question struct {
		Specifier string   `json:"specifier"`
		Folder    string   `json:"folder"`
		Names     []string `json:"names"`
		IsRequire bool     `json:"isRequire"`
	}
	var candidates, moves []move
	var questions []question
	for _, m := range o.slowStatements(g) {
		i := m.imports[0]
		name, folder := o.NodePackage(i.To)
		if name != i.Specifier {
			continue
		}
		statement := jssource.FindImport(workcopy.Read(m.file), name)
		q := question{Specifier: name, Folder: folder, IsRequire: statement.IsRequire || !o.isModule()}
		for _, imported := range statement.Names {
			if !imported.IsType {
				q.Names = append(q.Names, imported.Exported)
			}
		}
		if !slices.Contains(q.Names, "*") && !slices.Contains(q.Names, "default") {
			candidates, questions = append(candidates, m), append(questions, q)
		}
	}
	enoughMS := usefulShare * o.StartMS / 2
	var answers []map[string]jssource.Subpath
	if g.savedMS(candidates) >= enoughMS {
		err = o.AskNode(ctx, findSubpaths, questions, &answers)
	}
	if err != nil {
		return nil, notTried(err.Error())
	}
	for i, subpaths := range answers {
		if len(subpaths) > 0 {
			candidates[i].subpaths, candidates[i].changedLines = subpaths, 1+len(subpaths)
			moves = append(moves, candidates[i])
		}
	}
	moves = g.fewest(moves, leastShare*o.StartMS)
	if g.savedMS(moves) < enoughMS {
		return nil, noGain("no slow package has matching subpaths")
	}
	return moves, nil
}

// current returns a file's text with the edits so far.
func current(edits workcopy.Edits, file string) string {
	if text, isEdited := edits[file]; isEdited {
		return text
	}
	return workcopy.Read(file)
}

// applyMoves adds the moves to the edits of a Node server.
func applyMoves(edits workcopy.Edits, moves []move) (err error) {
	for _, m := range moves {
		code, specifier := current(edits, m.file), m.imports[0].Specifier
		if m.subpaths != nil {
			edits[m.file] = jssource.ImportSubpaths(code, specifier, m.subpaths)
			continue
		}
		edits[m.file], err = jssource.ImportLazily(m.file, code, specifier)
		if err != nil {
			return fmt.Errorf("cannot move the import of %s, because %w", specifier, err)
		}
	}
	return nil
}

// checkBuiltImports returns an error if the build has changed what an edited import loads.
func (o *optimizer) checkBuiltImports(c *workcopy.Copy, moves []move) error {
	if !o.HasSources() {
		return nil
	}
	built := c.BuiltCode()
	for _, m := range moves {
		specifier := m.imports[0].Specifier
		for _, subpath := range m.subpaths {
			if !trace.Mentions(subpath.Specifier).MatchString(built) {
				return fmt.Errorf("your bundler would copy %s into the package; mark it as external", subpath.Specifier)
			}
		}
		// import() and require() can load two different builds of a package, and differ in what the default export is.
		isNativeImport := strings.Contains(built, `import("`+specifier+`")`) || strings.Contains(built, `import('`+specifier+`')`)
		if m.subpaths == nil && !o.isModule() && isNativeImport {
			return notTried("the server is built as CommonJS, where import() could load " + specifier + " differently from require()")
		}
	}
	return nil
}
