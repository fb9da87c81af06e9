package jssource

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

// traits returns the names of the fields of a Module that are set, except IsESM and RunsStatements.
func traits(m *Module) string {
	var names []string
	for field, value := range reflect.ValueOf(*m).Fields() {
		if !value.IsZero() && field.Name != "IsESM" && field.Name != "RunsStatements" {
			names = append(names, field.Name)
		}
	}
	return strings.Join(names, " ")
}

var modules = map[string]string{
	`// __dirname, import.meta.url and require(x) in a comment` + "\nconst text = '__filename';": "",
	`function f(__dirname, require) { return require(__dirname) }`:                               "",
	`const here = typeof __dirname, x = require("x"), y = import("y"); return;`:                  "",
	"#!/usr/bin/env node\nif (done) { return; }":                                                 "",
	`const fs = createRequire(import.meta.url)("fs");`:                                           "",

	`const data = new URL("data.txt", import.meta.url);`:                                           "UsesFolder",
	`import { fileURLToPath as p } from "url"; const f = p(import.meta.url), d = path.dirname(f);`: "UsesFolder",
	`const v = require(path.join(__dirname, "..", "package.json"));`:                               "UsesFolder",
	`const r = createRequire(import.meta.url); for (const c of ["a.json", "b.json"]) v = r(c);`:    "UsesFolder SetsUpProcess",
	`const r = createRequire(import.meta.url), state = r("./state.cjs");`:                          "UsesFolder HiddenLoads",

	`const isMain = process.argv[1] === fileURLToPath(import.meta.url);`:  "UsesOwnPath ReadsScriptPath",
	"const isMain = import.meta.url === `file://${process.argv[1]}`;":     "UsesOwnPath ReadsScriptPath",
	`const f = fileURLToPath(import.meta.url), d = dirname(f), m = g(f);`: "UsesFolder UsesOwnPath",
	`const isMain = import.meta.main;`:                                    "UsesOwnPath UsesMetaMain",
	`const isMain = esMain(import.meta);`:                                 "UsesOwnPath UsesMetaMain",
	`const isMain = !module.parent;`:                                      "UsesOwnPath",
	`const isMain = require.main === module;`:                             "ComparesRequireMain",

	`const load = (name) => import(name);`:                                    "LoadsComputedPath",
	"const load = (name) => import(`./formats/${name}.js`);":                  "LoadsComputedPath",
	`let file = "a.json"; file = other; const x = require(file);`:             "LoadsComputedPath",
	`const load = new Function("name", "return import(name)");`:               "LoadsComputedPath",
	`const f = () => 1, text = f.toString();`:                                 "ReadsOwnCode",
	`const title = (page) => page.evaluate(() => document.title);`:            "ReadsOwnCode",
	`import { f } from "./f.js"; const run = (page) => page.evaluate(f);`:     "ReadsOwnCode",
	`function f(o) { for (key in o); }`:                                       "NeedsSloppyMode",
	`const { A } = process.env, b = process.env.B, all = { ...process.env };`: "",
	`function config() { let target = process.env; fill(target) }`:            "MayWriteEnv",
	`function f() { undeclared = 1 }`:                                         "NeedsSloppyMode",
	`"use strict"; function f() { undeclared = 1 }`:                           "",

	`import dotenv from "dotenv"; dotenv.config();`:             "SetsUpProcess CallsWhileLoading",
	`function f() { process.env.A ??= "b" }`:                    "SetsUpProcess MayWriteEnv",
	`import { server } from "./server.js"; server.tool("a");`:   "CallsWhileLoading",
	`import "dotenv/config";`:                                   "ImportsForEffect",
	`export let count = 0; export const add = () => count += 1`: "Exports ExportsAVariable",
}

func TestOnlyDeclarationsAreSafeToLoadLater(t *testing.T) {
	for code, want := range map[string]bool{
		`export function f() { register(process.env.A) }`: false, `export const limit = 3; export class A {}`: false,
		`register("a");`: true, `export const mode = process.env.MODE;`: true, `export const started = Date.now();`: true,
	} {
		m, err := Analyze("a.js", code)
		testenv.Check(t, err)
		if m.RunsStatements != want {
			t.Errorf("%s: RunsStatements is %v", code, m.RunsStatements)
		}
	}
}

func TestAModulesTraitsComeFromItsSyntaxTree(t *testing.T) {
	for code, want := range modules {
		m, err := Analyze("a.js", code)
		testenv.Check(t, err)
		if got := traits(m); got != want {
			t.Errorf("%s\nhas %q, want %q", code, got, want)
		}
	}
}

func TestAnyTextIsAnalyzedOrRejectedWithoutAPanic(t *testing.T) {
	var words []string
	for code := range modules {
		words = append(words, strings.SplitAfter(code, ";")...)
	}
	words = append(words, "var a = b, b = a;", "new a.b(", ")", "export {a as default};", "export * as ns from 'x';", "for (x of y) {}")
	slices.Sort(words)
	rapid.Check(t, func(r *rapid.T) {
		code := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 6).Draw(r, "code"), "\n")
		if m, err := Analyze("a.js", code); (m == nil) == (err == nil) {
			r.Fatalf("%+v, %v", m, err)
		}
		if classes := ServerClasses("a.ts", code); len(classes) > 0 {
			r.Fatalf("found a server at %v", classes)
		}
	})
}

func TestOnlyTheSDKsServerIsFound(t *testing.T) {
	const others = `
import http from "node:http";
import { Server as Socket } from "socket.io";
// new McpServer(...) in a comment
const text = "new Server(", web = new http.Server(), io = new Socket();
function local(Server, McpServer) { return [new Server(), new McpServer()] }
`
	for code, want := range map[string]string{
		`import { McpServer } from "@modelcontextprotocol/server"; new McpServer({});`:                              "McpServer",
		`import { Server as S } from "@modelcontextprotocol/sdk/server/index.js"; const s: S<A> = new S<A>({});`:    "S",
		`import * as sdk from "@modelcontextprotocol/server"; new sdk.Server({}); new sdk.StdioServerTransport();`:  "sdk.Server",
		`const { McpServer: M } = await import("@modelcontextprotocol/server"); new M({});`:                         "M",
		`const mcp_1 = __importStar(require("@modelcontextprotocol/sdk/server/mcp.js")); new mcp_1.McpServer({});`:  "mcp_1.McpServer",
		`import { Client } from "@modelcontextprotocol/client"; import { Server } from "node:net"; new Server({});`: "",
	} {
		code = others + code
		var names []string
		for _, span := range ServerClasses("server.ts", code) {
			names = append(names, code[span[0]:span[1]])
		}
		testenv.Equal(t, strings.Join(names, " "), want)
	}
}
