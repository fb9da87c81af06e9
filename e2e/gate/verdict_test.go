package gate

import (
	"encoding/xml"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestStatusHeadlineRecordAndJUnitAgree(t *testing.T) {
	partialCrawl := testenv.Write(t, t.TempDir(), "crawl.json", `{"servers": [], "metadata": {"nextCursor": "more"}}`)
	for _, c := range []struct {
		status            int
		outcome, headline string
		args              []string
	}{
		{0, "pass", "Passed: ", []string{"tokens", "--max-tokens=1000", e2e.Server(t)}},
		{1, "fail", "Failed: ", []string{"tokens", "--max-tokens=10", e2e.Server(t)}},
		{1, "fail", "Failed: ", []string{"check", "--checks=ping", e2e.Server(t, "ping")}},
		{3, "unmeasured", "Not measured", []string{"tokens", e2e.Server(t), e2e.Server(t, "crash")}},
		{3, "unmeasured", "Not measured", []string{"check", "--checks=ping", e2e.Server(t), e2e.Server(t, "crash")}},
		{3, "unmeasured", "Not measured", []string{"compare", "--measure=tools", e2e.Server(t, "crash"), e2e.Server(t)}},
		{3, "unmeasured", "Not measured", []string{"registry", "--from", partialCrawl}},
	} {
		dir := t.TempDir()
		output := e2e.Run(t, c.status, append(c.args, "--out", dir)...)
		run := e2e.ReadRun(t, dir, "run.json")
		var junit struct {
			Failures []struct{} `xml:"testsuite>testcase>failure"`
			Errors   []struct{} `xml:"testsuite>testcase>error"`
		}
		testenv.Check(t, xml.Unmarshal([]byte(testenv.Read(t, dir, "junit.xml")), &junit))
		if run.Verdict.Outcome != c.outcome || !strings.HasPrefix(output.Stdout, c.headline) ||
			(len(run.Verdict.Reasons) > 0) != (c.status > 0) {
			t.Errorf("%v: %+v", c.args, run.Verdict)
		}
		if (len(junit.Failures) > 0) != (c.status == 1) || (len(junit.Errors) > 0) != (c.status == 3) {
			t.Errorf("%v: %+v", c.args, junit)
		}
		if run.Gate != nil && (run.Gate.Verdict == "pass") != (c.status == 0) {
			t.Errorf("%v: the gate's verdict is %s", c.args, run.Gate.Verdict)
		}
	}
}

// With --out, each table is built several times in one process.
func TestAnIncompleteCrawlIsMarkedOnceInEachHeading(t *testing.T) {
	dir := t.TempDir()
	crawl := testenv.Write(t, t.TempDir(), "crawl.json",
		`{"servers": [{"name": "a", "remotes": [{"type": "sse"}]}, {"name": "b"}], "metadata": {"nextCursor": "more"}}`)
	output := e2e.Run(t, 3, "registry", "--from", crawl, "--out", dir)
	for _, text := range []string{output.Stdout, testenv.Read(t, dir, "report.md"), testenv.Read(t, dir, "report.html")} {
		e2e.Result{T: t, Stdout: text}.Shows("Of 2 servers so far, 2 (100%)", "remotes so far").Lacks("so far so far", "so fars")
	}
}

func TestAMergedReportBlamesTheServerThatFailed(t *testing.T) {
	small, large := t.TempDir(), t.TempDir()
	e2e.Run(t, 0, "tokens", "--name=s", "--max-tokens=200", "--out", small, e2e.Server(t))
	e2e.Run(t, 1, "tokens", "--name=s", "--max-tokens=200", "--out", large, e2e.Server(t, "many=9"))
	merged := e2e.Measured(t, 0, "report", filepath.Join(small, "run.json"), filepath.Join(large, "run.json"))
	blamed := merged.Target(merged.Gate.Budgets[1].TargetID)
	if merged.Verdict.Outcome != "fail" || !strings.HasPrefix(merged.Verdict.Reasons[0], "s (run 2): tokens (full JSON) measured") ||
		blamed.Tools.Count != 12 {
		t.Errorf("%+v", merged.Verdict)
	}
}
