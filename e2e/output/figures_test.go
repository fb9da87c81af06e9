package output

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

const sampleRun = "../../cmd/mcpfine/testdata/released/suite-run-1.json"

var referenceRun = filepath.Join(testenv.Root, "results", "reference", "run.json")

func TestFlagsCustomizeOneChartOrTable(t *testing.T) {
	run := e2e.SavedRun(t, "bench", "--runs", "3", "--name", "go", "--name", "other", e2e.Server(t), e2e.Server(t, "many=2"))
	svg := e2e.Run(t, 0, "report", run, "--chart", "startup", "--title", "Mine <b>", "--label", "go=Google's", "--select", "other,go",
		"--theme", "dark", "--width", "8.5cm").Stdout
	if !strings.HasPrefix(svg, `<svg xmlns="http://www.w3.org/2000/svg" width="240.94pt"`) || !strings.Contains(svg, ">Mine &lt;b&gt;<") ||
		!strings.Contains(svg, `fill="#14171a"`) || strings.Index(svg, ">other<") > strings.Index(svg, ">Google&#39;s<") {
		t.Error(svg)
	}
	if untitled := e2e.Run(t, 0, "report", run, "--chart", "startup", "--title", "").Stdout; strings.Contains(untitled, "Startup") {
		t.Error(untitled)
	}
	e2e.Run(t, 0, "report", run, "--chart", "startup").Shows("Startup")
	table := []string{"report", run, "--table", "startup", "--label", "median=typical", "--columns"}
	e2e.Run(t, 0, append(table, "tokens,target,median_ms", "--format", "markdown")...).Shows("| tokens (full JSON) | target | typical |")
	e2e.Run(t, 2, append(table, "target,mean")...).Shows(`no column "mean"; its columns are target, median_ms`)
	e2e.Run(t, 0, "report", run, "--table", "startup").Shows("min max")
	e2e.Run(t, 2, "report", run, "--chart", "load").Shows("available charts: startup")
	e2e.Run(t, 2, "report", run, "--label", "absent=x").Shows(`no target, heading or series is called "absent"`)
	e2e.Run(t, 2, "report", run, "--chart", "startup", "--width", "8.5").Shows("such as 8.5cm")

	out := t.TempDir()
	e2e.Run(t, 0, "report", run, "--chart", "startup", "--title", "Mine", "--out", out)
	if strings.Contains(testenv.Read(t, out, "report.md"), "Mine") ||
		!strings.Contains(testenv.Read(t, out, "method.md"), "1 warmup round") {
		t.Error("--out lacks the method, or its report has the chart's title")
	}
	rows, err := csv.NewReader(strings.NewReader(e2e.Run(t, 0, "report", run, "--table", "samples", "--format", "csv").Stdout)).ReadAll()
	second := strconv.FormatFloat(e2e.ReadRun(t, run).Targets[0].Startup.SamplesMS[1], 'f', -1, 64)
	if err != nil || fmt.Sprint(rows[0], rows[2]) != "[target round metric value] [go 1 startup_ms "+second+"]" {
		t.Error(rows[:3], err)
	}
}

func TestASuitesFiguresAreRebuiltByOneCommand(t *testing.T) {
	file := e2e.SuiteFile(t, `
targets: [{name: a, command: %q, measure: [tools]}, {name: b, saved: %q}]
figures:
  - {file: post/rank.svg, chart: ranking, labels: {a: Ours}, theme: transparent}
  - {file: post/tokens.tex, table: tokens, columns: [server, tokens],
	title: Two tool lists}`, e2e.Server(t), e2e.SavedTools(t, e2e.OneTool))
	out, post := t.TempDir(), filepath.Join(filepath.Dir(file), "post")
	for _, command := range [][]string{{"suite", file, "--out", out}, {"report", filepath.Join(out, "run.json"), "--figures", file}} {
		testenv.Check(t, os.RemoveAll(post))
		e2e.Run(t, 0, command...)
		if !strings.Contains(testenv.Read(t, post, "rank.svg"), ">Ours<") ||
			!strings.Contains(testenv.Read(t, post, "tokens.tex"), "{Two tool lists") {
			t.Error(command)
		}
	}
	e2e.Run(t, 2, "suite", e2e.SuiteFile(t, "targets: [{command: a}]\nfigures: [{file: a.jpg, chart: startup}]")).
		Shows("figure 1: the file name must end")
	e2e.Run(t, 2, "suite", e2e.SuiteFile(t, "targets: [{command: %q}]\nfigures: [{file: a.svg, chart: startup, sort: size}]",
		e2e.Server(t))).
		Shows(`figure 1: --sort cannot be "size"`)
}

func TestFilesAreShownByTheirBaseNameAndCostsHaveACurrency(t *testing.T) {
	path := e2e.SavedTools(t, e2e.OneTool)
	said := e2e.Run(t, 0, "tokens", "--price", "3000", "--currency", "€", path).Shows("tools.json 1", "€")
	if tables, _, _ := strings.Cut(said.Stdout, "Next:"); strings.Contains(tables, filepath.Dir(path)) {
		t.Error(said.Stdout)
	}
}

func TestEveryTableAndAFigureFitOneColumnOfAPaper(t *testing.T) {
	testenv.Slow(t)
	testenv.Need(t, "pdflatex", "pdffonts", "pdftotext")
	dir := t.TempDir()
	testenv.Write(t, dir, "figure.pdf", e2e.Run(t, 0, "report", referenceRun, "--chart", "tokens-by-key", "--format", "pdf", "--width",
		"8cm").Stdout)
	paper := `\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}\noindent\includegraphics{figure.pdf}`
	for i, run := range []string{referenceRun, sampleRun, "../../cmd/mcpfine/testdata/released/compare-1.json"} {
		out := filepath.Join(dir, strconv.Itoa(i))
		e2e.Run(t, 0, "report", run, "--out", out)
		tables, _ := filepath.Glob(filepath.Join(out, "tables", "*.tex"))
		for _, table := range tables {
			paper += fmt.Sprintf("\n\\input{%s}\\clearpage", table)
		}
	}
	testenv.Write(t, dir, "paper.tex", paper+`\end{document}`)
	t.Chdir(dir)
	log := e2e.Shell(t, "pdflatex -interaction=nonstopmode -halt-on-error paper.tex 2>&1")
	if strings.Contains(log, "Overfull") || strings.Contains(log, "Float too large") {
		t.Error(e2e.Shell(t, "grep -B1 -A1 -e Overfull -e 'too large' paper.log"))
	}
	fonts := e2e.Shell(t, "pdffonts figure.pdf; pdftotext figure.pdf -")
	if !regexp.MustCompile(`(?s)WinAnsi +yes.*inputSchema`).MatchString(fonts) {
		t.Error(fonts)
	}
	for _, main := range []string{"startup", "launchers", "tokens", "footprint", "load", "memory", "versus"} {
		if blocks := strings.Count(testenv.Read(t, "0", "tables", main+".tex"), `\toprule`); blocks != 1 {
			t.Errorf("%s is split into %d blocks", main, blocks)
		}
	}
}

const threeTools = `{"tools": [
	{"name": "ask", "description": "Asks.", "inputSchema": {"type": "object"}},
	{"name": "find", "description": "Finds what was asked for, wherever it may be.", "inputSchema": {"type": "object", "title": "Find"}},
	{"name": "get", "description": "Gets one thing.", "inputSchema": {"type": "object"}}]}`

func TestEveryChartAndTableMentionsAFilter(t *testing.T) {
	run := e2e.SavedRun(t, "tokens", "--only", "find", e2e.SavedTools(t, threeTools))
	for _, flags := range [][]string{
		{"--chart", "treemap"}, {"--chart", "tokens-by-key"}, {"--table", "tools"}, {"--table", "tokens", "--format", "latex"},
		{"--table", "tokens", "--format", "markdown"},
	} {
		if out := e2e.Run(t, 0, append([]string{"report", run}, flags...)...).Stdout; strings.Count(out, "excludes 2 more tools") != 1 {
			t.Errorf("%s: %s", flags, out)
		}
	}
	e2e.Run(t, 0, "report", run, "--format", "markdown").Shows("After filtering, tools.json lists 1 tool")
}

func TestNotesAndTitlesDescribeOnlyWhatIsShown(t *testing.T) {
	dir := t.TempDir()
	run := e2e.SavedRun(t, "tokens", testenv.Write(t, dir, "three.json", threeTools), testenv.Write(t, dir, "one.json", e2e.OneTool))
	if out := e2e.Run(t, 0, "report", run, "--table", "tokens", "--select", "one.json").Stdout; strings.Contains(out, "three.json") {
		t.Error(out)
	}
	if out := e2e.Run(t, 0, "report", run, "--table", "ranking", "--top", "1").Shows("the largest 1 of 2").
		Stdout; strings.Contains(out, "one.json") {
		t.Error(out)
	}
	e2e.Run(t, 0, "report", run, "--chart", "treemap", "--label", "inputSchema=Schemas").Shows("are in Schemas")
	e2e.Run(t, 2, "report", run, "--chart", "ranking", "--sort", "size").Shows(`--sort cannot be "size"`)
}

func TestASavingAndABudgetSayWhatTheyCount(t *testing.T) {
	tools := e2e.SavedTools(t, threeTools)
	// gpt-oss never sees the removable title, so its row has a saving of 0, and no sentence claims one.
	e2e.Run(t, 0, "tokens", "--model", "gpt-oss", tools).
		Shows("That saves 4 of the 65 tokens sent to the model", "safe to remove tools.json gpt-oss 55 0.85x 0 ").Lacks("For gpt-oss")
	e2e.Run(t, 1, "tokens", "--max-tool-tokens", "1", tools).Shows("(find, get, ask)")
}
