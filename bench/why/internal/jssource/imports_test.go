package jssource

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// lines joins lines that are written with "|" between them.
func lines(text string) string { return strings.ReplaceAll(text, "|", "\n") + "\n" }

func TestAnImportMovesToTheClosestBlockThatCanWait(t *testing.T) {
	const load = `const { a } = await import("p");`
	for before, after := range map[string]string{
		"async function f() {|  g();|  // why|  a();|  a();|}": "async function f() {|  g();|  " + load + "|  // why|  a();|  a();|}",
		"async function f(x) {|  if (x) {|    a();|  } else {|    g();|  }|}": "async function f(x) {|  if (x) {|    " + load +
			"|    a();|  } else {|    g();|  }|}",
		"async function f(x) {|  for (const y of x) {|    a(y);|  }|}": "async function f(x) {|  " + load +
			"|  for (const y of x) {|    a(y);|  }|}",
		"async function f() {|  if (!one) {|    one = a();|  }|}": "async function f() {|  " + load + "|  if (!one) {|    one = a();|  }|}",
		"async function f(k) {|  if (all.has(k)) return;|  all.set(k, a());|}": "async function f(k) {|  " + load +
			"|  if (all.has(k)) return;|  all.set(k, a());|}",
		"async function f(x) {|  if (x)|    a();|}":    "async function f(x) {|  " + load + "|  if (x)|    a();|}",
		"async function f(x) {|  return x|    + a()|}": "async function f(x) {|  " + load + "|  return x|    + a()|}",
		"async function f(x) {|  x.map((y) => {|    a(y);|  });|}": "async function f(x) {|  " + load +
			"|  x.map((y) => {|    a(y);|  });|}",
		"async function f() {|  g();|  function g() {|    a();|  }|}": "async function f() {|  " + load +
			"|  g();|  function g() {|    a();|  }|}",
		"tool(async () => {|  return `|  ${a()}`;|});":      "tool(async () => {|  " + load + "|  return `|  ${a()}`;|});",
		"class C {|\tasync m() {|\t\treturn { a };|\t}|}":   "class C {|\tasync m() {|\t\t" + load + "|\t\treturn { a };|\t}|}",
		"const g = (a) => a;|async function f() {|  a();|}": "const g = (a) => a;|async function f() {|  " + load + "|  a();|}",
		"let last: a;|async function f() {|  last = new a();|}": `import type { a } from "p";|let last: a;|async function f() {|  ` + load +
			"|  last = new a();|}",
	} {
		edited, err := ImportLazily("f.ts", lines(`import { a } from "p";|`+before), "p")
		testenv.Check(t, err)
		testenv.Equal(t, edited, lines(after))
	}
}

func TestAnImportStaysIfAUseCannotWait(t *testing.T) {
	const waits = "|async function f() {|  a();|}"
	for _, code := range []string{
		"a();" + waits, "function g() {|  a();|}" + waits, "export { a };" + waits, "export default a;" + waits,
		"const g = async () => a();" + waits, "async function g(x = a) {|  x();|}", "class C {|  field = a();|}" + waits,
		"class C extends a {}" + waits, "new Promise(() => {|  a();|});", "let unused: a;",
	} {
		if edited, err := ImportLazily("f.ts", lines(`import { a } from "p";|`+code), "p"); err == nil {
			t.Errorf("%s became %s", code, edited)
		}
	}
}

func TestAnImportStaysWithItsLinterComment(t *testing.T) {
	testenv.Equal(t, FindImport(lines(`// eslint-disable-next-line x|import { a } from "p";`), "p"), nil)
}

func TestEachFormOfImportKeepsItsNamesAndStyle(t *testing.T) {
	const use = "async function f() {\r\n  return [a, b]\r\n}\r\n"
	for statement, want := range map[string]string{
		"import a, { x as b } from 'p'":            "  const { default: a, x: b } = await import('p')\r\n",
		"import b, * as a from 'p'":                "  const a = await import('p')\r\n  const { default: b } = await import('p')\r\n",
		"import {\r\n  a,\r\n  b,\r\n} from 'p'":   "  const { a, b } = await import('p')\r\n",
		"const { a, x: b } = require('p')":         "  const { a, x: b } = require('p')\r\n",
		"import { a, b, type Unused } from \"p\";": "  const { a, b } = await import(\"p\");\r\n",
	} {
		edited, err := ImportLazily("f.ts", statement+"\r\n\r\n"+use, "p")
		testenv.Check(t, err)
		testenv.Equal(t, edited, strings.Replace(use, "  return", want+"  return", 1))
	}
}

func TestEveryUseIsBoundAfterAMove(t *testing.T) {
	statements := []string{
		"a();", "g();", "if (x) {|  a();|}", "while (x) {|  a();|}", "try {|  g(a);|} catch {|  a();|}", "g(() => {|  a();|});",
		"g(async () => {|  a();|});", "switch (x) {|  case 1:|    a();|}", "// a()", "g('a');", "x.a();",
	}
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(statements), 0, 5).Draw(t, "body"), "|") + "|a();"
		code := lines(`import { a } from "p";|async function f(x) {|  ` + strings.ReplaceAll(body, "|", "|  ") + "|}")
		edited, err := ImportLazily("f.js", code, "p")
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := parseFile("f.js", edited)
		if err != nil || (&mover{Import: &Import{Names: []Name{{Local: "a"}}}}).usesIn(parsed) != nil {
			t.Fatal(err, edited)
		}
	})
}

func TestSubpathsReplaceAnImportAndKeepItsTypes(t *testing.T) {
	subpaths := map[string]Subpath{"a": {"p/a", "a"}, "b": {"p/b", "default"}, "c": {"p/c", "*"}}
	testenv.Equal(t, ImportSubpaths(lines("import { c, b as mine, a, T } from 'p'|a()"), "p", subpaths),
		lines("import type { T } from 'p'|import { a } from 'p/a'|import mine from 'p/b'|import * as c from 'p/c'|a()"))
	testenv.Equal(t, ImportSubpaths(lines(`const { a, c } = require("p");`), "p", subpaths),
		lines(`const { a } = require("p/a");|const c = require("p/c");`))
}
