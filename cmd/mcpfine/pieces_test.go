package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

const sampleRun = "testdata/released/suite-run-1.json"

var referenceRun = filepath.Join(testenv.Root, "results", "reference", "run.json")

func TestTheWriterDecides(t *testing.T) {
	run := savedRun(t, "bench", "--runs", "3", "--name", "go", "--name", "other", server(t), server(t, "many=2"))
	svg := cli(t, 0, "report", run, "--chart", "startup", "--title", "Mine <b>", "--label", "go=Google's", "--select", "other,go",
		"--theme", "dark", "--width", "8.5cm").stdout
	if !strings.HasPrefix(svg, `<svg xmlns="http://www.w3.org/2000/svg" width="240.94pt"`) || !strings.Contains(svg, ">Mine &lt;b&gt;<") ||
		!strings.Contains(svg, `fill="#14171a"`) || strings.Index(svg, ">other<") > strings.Index(svg, ">Google&#39;s<") {
		t.Error(svg)
	}
	if bare := cli(t, 0, "report", run, "--chart", "startup", "--title", "").stdout; strings.Contains(bare, "Start-up") {
		t.Error(bare)
	}
	table := []string{"report", run, "--table", "startup", "--label", "median=typical", "--columns"}
	cli(t, 0, append(table, "tokens,target,median_ms", "--format", "markdown")...).shows("| tokens | target | typical |")
	cli(t, 2, append(table, "target,mean")...).shows(`no column "mean"; it has target, median_ms`)
	cli(t, 0, "report", run, "--table", "startup").shows("min max")
	cli(t, 2, "report", run, "--chart", "load").shows("it has startup")
	cli(t, 2, "report", run, "--label", "absent=x").shows(`nothing is called "absent"`)
	cli(t, 2, "report", run, "--chart", "startup", "--width", "8.5").shows("as in 8.5cm")

	out := t.TempDir()
	cli(t, 0, "report", run, "--chart", "startup", "--title", "Mine", "--out", out)
	if strings.Contains(testenv.Read(t, out, "report.md"), "Mine") ||
		!strings.Contains(testenv.Read(t, out, "method.md"), "1 round of warm-up") {
		t.Error("--out lacks its method, or has the piece's title")
	}
	rows, err := csv.NewReader(strings.NewReader(cli(t, 0, "report", run, "--table", "samples", "--format", "csv").stdout)).ReadAll()
	second := strconv.FormatFloat(readRun(t, run).Targets[0].Startup.SamplesMS[1], 'f', -1, 64)
	if err != nil || fmt.Sprint(rows[0], rows[2]) != "[target round metric value] [go 1 startup_ms "+second+"]" {
		t.Error(rows[:3], err)
	}
}

func TestASuitesFiguresAreRebuiltByOneCommand(t *testing.T) {
	file := suiteFile(t, `
targets: [{name: a, command: %q, measure: [tools]}, {name: b, saved: %q}]
figures:
  - {file: post/rank.svg, chart: ranking, labels: {a: Ours}, theme: transparent}
  - {file: post/tokens.tex, table: tokens, columns: [server, tokens], title: Two catalogues}`, server(t), savedTools(t, oneTool))
	out, post := t.TempDir(), filepath.Join(filepath.Dir(file), "post")
	for _, command := range [][]string{{"suite", file, "--out", out}, {"report", filepath.Join(out, "run.json"), "--figures", file}} {
		testenv.Check(t, os.RemoveAll(post))
		cli(t, 0, command...)
		if !strings.Contains(testenv.Read(t, post, "rank.svg"), ">Ours<") ||
			!strings.Contains(testenv.Read(t, post, "tokens.tex"), "{Two cat") {
			t.Error(command)
		}
	}
	cli(t, 2, "suite", suiteFile(t, "targets: [{command: a}]\nfigures: [{file: a.jpg, chart: startup}]")).
		shows("figure 1: its file must end")
	cli(t, 2, "suite", suiteFile(t, "targets: [{command: %q}]\nfigures: [{file: a.svg, chart: startup, sort: size}]", server(t))).
		shows(`figure 1: --sort cannot be "size"`)
}

func TestFilesGoByTheirBaseNameAndCostsHaveACurrency(t *testing.T) {
	path := savedTools(t, oneTool)
	said := cli(t, 0, "tokens", "--price", "3000", "--currency", "€", path).shows("tools.json 1", "€")
	if strings.Contains(said.stdout, filepath.Dir(path)) {
		t.Error(said.stdout)
	}
}

func TestEveryTableAndAFigureFitOneColumnOfAPaper(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "pdflatex", "pdffonts", "pdftotext")
	dir := t.TempDir()
	testenv.Write(t, dir, "figure.pdf", cli(t, 0, "report", referenceRun, "--chart", "tokens-by-key", "--format", "pdf", "--width",
		"8cm").stdout)
	paper := `\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}\noindent\includegraphics{figure.pdf}`
	for i, run := range []string{referenceRun, sampleRun, "testdata/released/compare-1.json"} {
		out := filepath.Join(dir, strconv.Itoa(i))
		cli(t, 0, "report", run, "--out", out)
		tables, _ := filepath.Glob(filepath.Join(out, "tables", "*.tex"))
		for _, table := range tables {
			paper += fmt.Sprintf("\n\\input{%s}\\clearpage", table)
		}
	}
	testenv.Write(t, dir, "paper.tex", paper+`\end{document}`)
	t.Chdir(dir)
	log := shell(t, "pdflatex -interaction=nonstopmode -halt-on-error paper.tex 2>&1")
	if strings.Contains(log, "Overfull") || strings.Contains(log, "Float too large") {
		t.Error(shell(t, "grep -B1 -A1 -e Overfull -e 'too large' paper.log"))
	}
	fonts := shell(t, "pdffonts figure.pdf; pdftotext figure.pdf -")
	if !regexp.MustCompile(`(?s)WinAnsi +yes.*inputSchema`).MatchString(fonts) {
		t.Error(fonts)
	}
	for _, main := range []string{"startup", "launchers", "tokens", "footprint", "load", "memory", "versus"} {
		if blocks := strings.Count(testenv.Read(t, "0", "tables", main+".tex"), `\toprule`); blocks != 1 {
			t.Errorf("%s takes %d blocks", main, blocks)
		}
	}
}

const threeTools = `{"tools": [
	{"name": "ask", "description": "Asks.", "inputSchema": {"type": "object"}},
	{"name": "find", "description": "Finds what was asked for, wherever it may be.", "inputSchema": {"type": "object", "title": "Find"}},
	{"name": "get", "description": "Gets one thing.", "inputSchema": {"type": "object"}}]}`

func TestAFilterIsNamedOnEveryPiece(t *testing.T) {
	run := savedRun(t, "tokens", "--only", "find", savedTools(t, threeTools))
	for _, piece := range [][]string{
		{"--chart", "treemap"}, {"--chart", "tokens-by-key"}, {"--table", "tools"}, {"--table", "tokens", "--format", "latex"},
		{"--table", "tokens", "--format", "markdown"},
	} {
		if out := cli(t, 0, append([]string{"report", run}, piece...)...).stdout; strings.Count(out, "leaves out 2 more tools") != 1 {
			t.Errorf("%s: %s", piece, out)
		}
	}
	cli(t, 0, "report", run, "--format", "markdown").shows("As filtered, tools.json lists 1 tool")
}

func TestPiecesGoByWhatTheyShow(t *testing.T) {
	dir := t.TempDir()
	run := savedRun(t, "tokens", testenv.Write(t, dir, "three.json", threeTools), testenv.Write(t, dir, "one.json", oneTool))
	if out := cli(t, 0, "report", run, "--table", "tokens", "--select", "one.json").stdout; strings.Contains(out, "three.json") {
		t.Error(out)
	}
	if out := cli(t, 0, "report", run, "--table", "ranking", "--top", "1").shows("the heaviest 1 of 2").
		stdout; strings.Contains(out, "one.json") {
		t.Error(out)
	}
	cli(t, 0, "report", run, "--chart", "treemap", "--label", "inputSchema=Schemas").shows("are in Schemas")
	cli(t, 2, "report", run, "--chart", "ranking", "--sort", "size").shows(`--sort cannot be "size"`)
}

func TestASavingAndABudgetSayWhoseFigureTheyQuote(t *testing.T) {
	tools := savedTools(t, threeTools)
	cli(t, 0, "tokens", "--model", "gpt-oss", tools).shows("Hosts would pass on", "gpt-oss would be spared 0 of")
	cli(t, 1, "tokens", "--max-tool-tokens", "1", tools).shows("(find, get, ask)")
}
