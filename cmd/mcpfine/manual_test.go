package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/refusal"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func manualPages(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Root, "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Root, "README.md")) {
		pages[path] = testenv.Read(t, path)
	}
	return pages
}

// stage makes a folder that has the files that the examples name, and in which node and python start the test server.
func stage(t *testing.T, suite string) {
	t.Helper()
	dir, stand := t.TempDir(), e2e.Server(t, "name=search")
	for name, script := range map[string]string{
		"bin/node":   "test -f package.json && exec " + stand + ` "$@"`, // fails outside a checkout of the project
		"bin/python": "exec " + stand,
		"server":     "exec " + stand,
		"bin/npm":    "",
	} {
		testenv.Check(t, os.Chmod(testenv.Write(t, dir, name, "#!/bin/sh\n"+script+"\n"), 0o755))
	}
	testenv.Write(t, dir, "tools.json", `[{"name": "search", "inputSchema": {"type": "object"}}]`)
	testenv.Write(t, dir, ".mcp.json", `{"mcpServers": {"one": {"command": "node"}}}`)
	testenv.Write(t, dir, "package.json", `{}`)
	testenv.Write(t, dir, "crawl.jsonl", `{"servers": []}`)
	testenv.Write(t, dir, "suite.yaml", suite)
	testenv.Write(t, dir, "mcpfine.yaml", "targets: [{command: node server.js}]")
	t.Chdir(dir)
	t.Setenv("PATH", filepath.Join(dir, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("TOKEN", "some-token")
	e2e.Shell(t, "git init -q -b main && git add . && git commit -qm one && git commit -qm two --allow-empty && "+
		"git update-ref refs/remotes/origin/main HEAD")
	for _, out := range []string{"results", "baseline", "shard-1", "shard-2"} {
		e2e.Run(t, 0, "bench", "--runs", "1", "--out", out, "node server.js")
	}
}

// These examples need the network, a real toolchain, a backend or a host, so only their flags are checked. Other tests run similar
// commands.
var notRun = regexp.MustCompile(`^ *mcpfine (hosts|smoke)|npm:|pypi:|https://|registry --save|suite --out|tap --log|/tmp/mcp|\.venv`)

func TestEveryExampleRuns(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "git")
	var examples, suites []string
	for _, page := range manualPages(t) {
		examples, suites = append(examples, e2e.Blocks(page, "sh")...), append(suites, e2e.Blocks(page, "yaml suite")...)
	}
	root := new(app).rootCommand()
	for _, command := range append(root.Commands(), root) {
		examples = append(examples, command.Example)
		if command.Example == "" {
			t.Errorf("%s has no example", command.Name())
		}
	}
	address := e2e.Listening(t, "name=search", "sessions")
	stage(t, suites[0])
	lines := strings.Split(regexp.MustCompile(` +#.*`).ReplaceAllString(strings.Join(examples, "\n"), ""), "\n")
	for _, line := range slices.DeleteFunc(lines, func(line string) bool { return line == "" }) {
		words, err := launcher.Split(strings.ReplaceAll(line, "http://localhost:3000/mcp", address))
		testenv.Check(t, err)
		command, flags, err := new(app).rootCommand().Find(allowBareConfig(words[1:]))
		if err != nil || command.ParseFlags(flags) != nil {
			t.Errorf("%s does not parse: %v", line, err)
		} else if !notRun.MatchString(line) {
			e2e.Run(t, 0, briefly(words[1:], command.Flags().Lookup("runs") != nil, command.Flags().Lookup("duration") != nil)...)
		}
	}
}

// briefly shortens an example to a few rounds and a short load, and keeps timing noise from deciding its outcome.
func briefly(args []string, hasRuns, hasDuration bool) []string {
	var more []string
	if args[0] == "compare" {
		more = append(more, "--runs", "8", "--max-slowdown", "10000%")
	} else if hasRuns {
		more = append(more, "--runs", "2")
	}
	if hasDuration {
		more = append(more, "--duration", "50ms")
	}
	if hasDuration && args[0] != "soak" {
		more = append(more, "--max-p99", "0")
	}
	end := slices.Index(append(slices.Clone(args), "--"), "--")
	return slices.Insert(args, end, more...)
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	for path, page := range manualPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if link[2] != "" && !slices.Contains(anchorsOf(testenv.Read(t, target)), link[2]) {
				t.Errorf("%s: %s has no heading %s", path, link[1], link[2])
			}
		}
	}
}

func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		kept := regexp.MustCompile(`[^a-z0-9 -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(kept, " ", "-"))
	}
	return anchors
}

func TestTheManualListsEveryCheck(t *testing.T) {
	levels := func(era string) (checks []string, rules []string) {
		for _, c := range e2e.Measured(t, 0, "check", "--era", era, e2e.Server(t)).Targets[0].Checks {
			checks, rules = append(checks, c.Level), append(rules, fmt.Sprintf("| `%s` | %%s | %s |\n", c.ID, c.Rule))
		}
		return checks, rules
	}
	modern, rows := levels("modern")
	legacy, _ := levels("legacy")
	table := "| Check | Level | Rule |\n|---|---|---|\n"
	for i, row := range rows {
		if legacy[i] != modern[i] {
			modern[i] += " (" + legacy[i] + ")"
		}
		table += fmt.Sprintf(row, modern[i])
	}
	endsWith(t, "docs/checks.md", "<!-- checks -->\n", table)
}

// endsWith checks the generated part of a page, which follows a marker.
func endsWith(t *testing.T, page, marker, generated string) {
	t.Helper()
	prose, listed, _ := strings.Cut(testenv.Read(t, testenv.Root, page), marker)
	if *update {
		testenv.Write(t, testenv.Root, page, prose+marker+generated)
	} else if listed != generated {
		t.Errorf("%s is out of date; run: go test ./cmd/mcpfine -run 'Schemas|Manual' -update", page)
	}
}

func TestTheManualListsEveryWarning(t *testing.T) {
	source, err := parser.ParseFile(token.NewFileSet(), filepath.Join(testenv.Root, "internal/warning/ids.go"), nil, parser.ParseComments)
	testenv.Check(t, err)
	var tables strings.Builder
	for _, declaration := range source.Decls {
		group := declaration.(*ast.GenDecl)
		fmt.Fprintf(&tables, "\n### %s\n\n| Id | Meaning |\n|---|---|\n", strings.TrimSuffix(group.Doc.Text(), ".\n"))
		for _, spec := range group.Specs {
			constant := spec.(*ast.ValueSpec)
			id := strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`)
			fmt.Fprintf(&tables, "| `%s` | %s |\n", id, strings.Join(strings.Fields(constant.Doc.Text()), " "))
		}
	}
	endsWith(t, "docs/reference.md", "<!-- warnings -->\n", tables.String())
}

// A warning whose id is not declared in internal/warning would be missing from the manual.
func TestEveryWarningHasAListedID(t *testing.T) {
	literal := regexp.MustCompile(`(\.Warn|\.forgive)\("`)
	testenv.Check(t, filepath.WalkDir(testenv.Root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") && literal.MatchString(testenv.Read(t, path)) {
			t.Errorf("%s gives a warning whose id is not in internal/warning", path)
		}
		return err
	}))
}

func TestTheReadmesTableIsTheReferenceRuns(t *testing.T) {
	if !strings.Contains(testenv.Read(t, testenv.Root, "README.md"),
		testenv.Read(t, testenv.Root, "results", "reference", "tables", "overview.md")) {
		t.Error("run scripts/reference.sh")
	}
}

func TestTheManualListsEveryRule(t *testing.T) {
	table := "The rules are as of " + refusal.Date + ".\n\n| Rule | Rejected by | Warning | Source |\n|---|---|---|---|\n"
	for _, rule := range refusal.Rules {
		id := "`" + rule.ID + "`"
		if rule.ID == "" {
			id = "none, because hosts fix it"
		}
		table += fmt.Sprintf("| %s | %s | %s | %s |\n", rule.Rule, strings.Join(rule.By, ", "), id, rule.Source)
	}
	endsWith(t, "docs/tokens.md", "<!-- rules -->\n", table)
}
