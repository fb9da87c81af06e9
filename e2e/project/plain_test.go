package project

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// No linter knows these two habits, which make code short and hard to read.
func TestConditionsAreWrittenPlainly(t *testing.T) {
	files := token.NewFileSet()
	testenv.Check(t, filepath.WalkDir(testenv.Root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if habit := unplainHabit(node); habit != "" {
				t.Errorf("%s: %s", files.Position(node.Pos()), habit)
			}
		}
		return nil
	}))
}

func unplainHabit(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IndexExpr:
		if _, isLiteral := node.X.(*ast.CompositeLit); isLiteral {
			return "a literal is indexed in place; write an if, a switch or a named table"
		}
	case *ast.IfStmt:
		if node.Init != nil && !feeds(node.Init, node.Cond) {
			return "the header of an if does more than its condition tests"
		}
	case *ast.SwitchStmt:
		if node.Init != nil && !isDeclaration(node.Init) {
			return "the header of a switch has a side effect"
		}
	}
	return ""
}

func isDeclaration(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

// feeds reports whether a statement only declares the results of one expression, which the condition then tests.
func feeds(statement ast.Stmt, condition ast.Expr) bool {
	if !isDeclaration(statement) {
		return false
	}
	declaration := statement.(*ast.AssignStmt)
	for node := range ast.Preorder(condition) {
		used, isName := node.(*ast.Ident)
		if isName && slices.ContainsFunc(declaration.Lhs, func(name ast.Expr) bool { return name.(*ast.Ident).Name == used.Name }) {
			return len(declaration.Rhs) == 1
		}
	}
	return false
}
