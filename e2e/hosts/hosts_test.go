package hosts

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestHostsWorkInSuitesBudgetsAndComparisons(t *testing.T) {
	host := hostsToTest(t)[0]
	small, _ := scripted(t, oneTool, "")
	large, _ := scripted(t, oneTool, numbered("rule", 100))
	suite := e2e.SuiteFile(t, "{hosts: [%s], budgets: {host_tokens: 100}, targets: [{command: %q, measure: [tools]}]}", host, large)
	e2e.Run(t, 1, "suite", suite).Shows("against a budget of 100 (" + host + ")")
	e2e.Run(t, 1, "compare", "--measure", "hosts", "--host", host, small, large).Shows("tokens in " + host + " went from")
	same := e2e.Measured(t, 0, "compare", "--measure", "hosts", hostFlag(t), "--max-token-growth", "0%", small, small)
	for i, run := range same.Targets[0].Hosts {
		testenv.Equal(t, *run.FirstTokens, *same.Targets[1].Hosts[i].FirstTokens)
	}
}

func TestAHostSeesNoUserDataAndItsRequestsStayOutOfTheRecord(t *testing.T) {
	const private = "what-only-the-user-knows"
	flag := hostFlag(t)
	e2e.Run(t, 0, "hosts", flag, "--install-only") // while npm still has the user's settings
	home := e2e.Repository(t, map[string]string{
		"CLAUDE.md": private, "AGENTS.md": private, "GEMINI.md": private, ".claude/CLAUDE.md": private, ".codex/AGENTS.md": private,
		".gemini/GEMINI.md": private, private: "", ".claude/skills/s/SKILL.md": "---\nname: s\ndescription: " + private + "\n---\n",
		".agents/skills/s/SKILL.md": "---\nname: s\ndescription: " + private + "\n---\n", "tmp/.keep": "",
	})
	for _, name := range []string{"HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("TMPDIR", filepath.Join(home, "tmp"))
	t.Setenv("NODE_DISABLE_COMPILE_CACHE", "1") // npm would otherwise keep its own cache in TMPDIR
	t.Setenv("ANTHROPIC_MODEL", private)
	server, _ := scripted(t, oneTool, "The key is hunter2222.")
	out, before := t.TempDir(), e2e.Shell(t, e2e.ListFiles)
	e2e.Run(t, 0, "hosts", flag, "--env", "API_KEY=hunter2222", "--out", out, server).Shows("It is not what a provider would bill")
	e2e.Run(t, 0, "report", filepath.Join(out, "run.json"), "--out", out)
	requests := 0
	for name, text := range e2e.FilesIn(t, out) {
		isRequest := strings.HasPrefix(name, "requests/")
		if isRequest {
			requests++
		}
		if strings.Contains(text, private) || strings.Contains(text, "hunter2222") || !isRequest && strings.Contains(text, "You are ") {
			t.Errorf("%s contains the user's data, a secret or the host's prompt", name)
		}
	}
	if requests < 2*len(hostsToTest(t)) {
		t.Errorf("there are only %d requests", requests)
	}
	testenv.Equal(t, e2e.Shell(t, e2e.ListFiles), before)
}

func TestOtherHostsAreMeasuredWhenOneCannotBeInstalled(t *testing.T) {
	host := hostsToTest(t)[1]
	run := e2e.Measured(t, 3, "hosts", "--host", "gemini@0.0.0-none,"+host, e2e.SavedTools(t, oneTool))
	absent, other := run.Targets[0].Hosts[0], run.Targets[0].Hosts[1]
	if absent.FirstTokens != nil || other.FirstTokens == nil ||
		!strings.Contains(run.Verdict.Reasons[0], "gemini 0.0.0-none was not measured") {
		t.Errorf("%+v %+v", run.Targets[0].Hosts, run.Verdict)
	}
	e2e.Run(t, 2, "hosts", "--host", "cursor", "x").Shows(`cannot run the host "cursor"; use one of claude-code, codex`)
	e2e.Run(t, 2, "bench", "--host", "codex,gemini", "x").Shows("--host cannot be")
}

func TestAHostThatTruncatesTextNeverHadTheSecret(t *testing.T) {
	const key = "sk-live-Zq81LmN4pX7vB2cR9tYw3Ee5Gh6Jk0AaBbCcDd0011"
	flag, out := hostFlag(t), t.TempDir()
	// Wherever a host truncates these instructions, the cut is likely to fall inside a key.
	server, _ := scripted(t, oneTool, strings.Repeat("The key is "+key+". ", 100))
	call := `say={"text": "` + key + ` ", "times": 5000}`
	e2e.Run(t, 0, "hosts", flag, "--env", "API_KEY="+key, "--call", call, "--out", out, server)
	for name, text := range e2e.FilesIn(t, out) {
		if strings.Contains(text, key[:10]) || strings.Contains(text, key[40:]) {
			t.Errorf("%s contains part of the key", name)
		}
	}
}
