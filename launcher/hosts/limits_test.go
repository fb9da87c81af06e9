package hosts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
)

func TestOnlyExceededLimitsAreNamed(t *testing.T) {
	for tools, want := range map[int]string{
		100: "",
		101: "Windsurf allows 100 tools in total",
		129: "Windsurf allows 100 tools in total; VS Code allows 128 tools per request",
	} {
		if got := Any.ToolCount(tools); got != want || ByID("codex").ToolCount(tools) != "" {
			t.Errorf("%d tools: %q", tools, got)
		}
	}
}

func TestEachHostHasItsOwnLimits(t *testing.T) {
	starting := func(ms float64) *record.Target { return &record.Target{Startup: &record.Timing{P95MS: ms}} }
	tool := func(name, description string) *record.Target {
		definition := fmt.Appendf(nil, `{"description":%q}`, description)
		return &record.Target{Tools: &record.Tools{Listing: record.Listing{Items: []record.Item{{Name: name, Definition: definition}}}}}
	}
	server := func(host string, length int) Hosting {
		return Hosting{Host: host, Name: strings.Repeat("s", length)}
	}
	for i, c := range []struct {
		target  *record.Target
		hosting Hosting
		want    string // the end of the only warning
	}{
		{starting(2000), Hosting{}, ""},
		{starting(11_000), Hosting{}, ": Continue waits 20 s"},
		{starting(3000), server("opencode", 1), ""},
		{starting(16_000), server("opencode", 1), ": opencode waits 30 s"},
		{starting(16_000), Hosting{Host: "codex", Timeout: time.Minute}, ""},
		{starting(600), Hosting{Host: "codex", Timeout: time.Second}, ": Codex is configured to wait 1s for this server"},
		{tool("echo", ""), server("claude-code", 53), ""},
		{tool("echo", ""), server("claude-code", 54),
			"65 characters: Claude Code's requests reportedly fail if a tool name exceeds 64 characters"},
		{tool("echo", ""), server("gemini", 54), ""},
		{tool("echo", ""), server("gemini", 55), "64 characters: Gemini CLI shortens tool names over 63 characters"},
		{tool("echo", ""), server("vscode", 100), ""},
		{tool("a", strings.Repeat("字", 700)), Hosting{}, ""},
		{tool("a", strings.Repeat("😀", 1025)), Hosting{},
			"2,050 characters: Claude Code before 2.1.296 truncates descriptions to 2,048 characters"},
		{tool("a", strings.Repeat("x", 5000)), server("codex", 1), ""},
	} {
		Warn(c.target, c.hosting)
		got := ""
		for _, warning := range c.target.Warnings {
			got += warning.Message
		}
		if !strings.HasSuffix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("row %d: %q", i, got)
		}
	}
}

func TestWhichVariablesEachHostPassesToAServer(t *testing.T) {
	for line, want := range map[string]bool{
		"codex PATH=/bin": true, "codex OTHER=1": false, "continue OTHER=1": false, "copilot Path=/bin": true,
		"gemini OTHER=1": true, "gemini MY_TOKEN=1": false, "gemini DB=https://me:word@h": false, "gemini GEMINI_CLI_KEY=1": true,
	} {
		host, pair, _ := strings.Cut(line, " ")
		name, value, _ := strings.Cut(pair, "=")
		if ByID(host).Inherits(name, value) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestLongInstructionsAndALongDescriptionAreBothReported(t *testing.T) {
	long := strings.Repeat("x", 5000)
	items := []record.Item{{Name: "search", Definition: fmt.Appendf(nil, `{"description":%q}`, long)}}
	target := &record.Target{Instructions: &record.Text{Text: long}, Tools: &record.Tools{Listing: record.Listing{Items: items}}}
	Warn(target, Hosting{})
	for _, want := range []string{"instructions have 5,000 characters", "description of search has 5,000 characters"} {
		if len(target.Warnings) != 1 || !strings.Contains(target.Warnings[0].Message, want) {
			t.Errorf("%q is not in %v", want, target.Warnings)
		}
	}
}
