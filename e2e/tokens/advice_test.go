package tokens

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestAnOrdinarySettingIsNotMaskedInAServersOutput(t *testing.T) {
	name := func(flags ...string) string {
		names := ""
		for _, item := range e2e.Measured(t, 0, "tokens",
			append(flags, e2e.Server(t, "name=deploy_production"))...).Targets[0].Tools.Items {
			names += item.Name + " "
		}
		return names
	}
	for want, flags := range map[string][]string{
		"deploy_production": {"--env", "NODE_ENV=production"},
		"deploy_***":        {"--env", "NODE_ENV=production", "--secret", "NODE_ENV"},
		" deploy_*** ":      {"--env", "API_TOKEN=production"},
	} {
		if got := " " + name(flags...); !strings.Contains(got, want) {
			t.Errorf("%v: %s", flags, got)
		}
	}
}

func TestASecretEchoedWithEscapesIsMasked(t *testing.T) {
	said := e2e.Run(t, 3, "tokens", "--env", "API_KEY=pässwörd-😀-9", "--", "sh",
		testenv.Write(t, t.TempDir(), "s", `printf '%s\n' 'bad key "p\u00e4ssw\u00F6rd-\ud83d\ude00-9"' >&2; exit 1`)).
		Shows(`bad key "***"`)
	if strings.Contains(said.Stdout+said.Stderr, "ssw") {
		t.Error(said.Stderr)
	}
}

func TestAFailedLaunchShowsItsCause(t *testing.T) {
	testenv.Need(t, "node")
	e2e.ScratchRepository(t)
	testenv.Write(t, ".", "server.mjs", `import "absent-package"`)
	e2e.Shell(t, "git add . && git commit -qm three")
	said := e2e.Run(t, 3, "tokens", "node server.mjs").Shows("Cannot find package 'absent-package'")
	if strings.Contains(said.Stderr, "    at ") || strings.Contains(said.Stderr, "--build") {
		t.Error(said.Stderr)
	}
	e2e.Run(t, 3, "compare", "--base-ref", "HEAD", "node server.mjs").Shows("Cannot find package", "--build")
}

// The Python SDK writes these two hints as well as the Go SDK, so they do not identify the SDK.
func TestASafeSlimKeepsHintsAndNoSDKIsGuessed(t *testing.T) {
	const kept = `"inputSchema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object"},` +
		`"annotations":{"readOnlyHint":false,"idempotentHint":false,"destructiveHint":true,"openWorldHint":true}`
	dir := t.TempDir()
	slim := filepath.Join(dir, "slim.json")
	tools := e2e.Measured(t, 0, "tokens", "--slim", slim, testenv.Write(t, dir, "t.json", `[{"name":"a",`+kept+`}]`)).Targets[0].Tools
	text, _ := os.ReadFile(slim)
	if !strings.Contains(strings.Join(strings.Fields(string(text)), ""), kept) || tools.RemovableTokens != 0 || len(tools.Savings) != 2 {
		t.Errorf("%s\n%+v", text, tools.Savings)
	}
	for _, saving := range tools.Savings {
		if strings.Contains(saving.Advice, "ToolAnnotations") {
			t.Error(saving.Advice)
		}
	}
}
