package protocol

import (
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestOnlyAFailedMustFailsUnlessStrictOrAllowed(t *testing.T) {
	e2e.Run(t, 0, "check", e2e.Server(t, "bad-cursor")).Shows("bad-cursor SHOULD legacy, modern", "Protocol version support over stdio")
	e2e.Run(t, 1, "check", "--strict", e2e.Server(t, "bad-cursor"))
	e2e.Run(t, 1, "check", "--format", "junit", e2e.Server(t, "ping")).Shows(`failures="1"`, `name="ping"> <failure`)
	e2e.Run(t, 0, "check", "--allow", "ping,tool-names", e2e.Server(t, "ping")).Shows("MUST, allowed",
		"remove tool-names from the allow list")
	e2e.Run(t, 2, "check", "--allow", "pong", e2e.Server(t))
}

func TestAServerThatDoesNotStartIsOneError(t *testing.T) {
	if target := e2e.Measured(t, 3, "check", e2e.Server(t, "crash")).Targets[0]; target.Error == nil || len(target.Checks) > 0 {
		t.Errorf("%+v", target)
	}
}

func TestAuthorizationChecksUseTheGivenTokens(t *testing.T) {
	address := e2e.Listening(t, "auth")
	e2e.Run(t, 0, "check", address).Shows("only the authorization checks ran", "malformed 401 invalid_token scope")
	e2e.Run(t, 3, "check", "--token", "right=stale-token", address).Shows("HTTP 401")
	output := e2e.Run(t, 0, "check", "--detail", "--token", "right=good-token", "--token", "no-scope=scopeless-token", address).
		Shows("expired not tested", "no-scope 403 insufficient_scope", "right (valid) 200")
	if strings.Contains(output.Stdout, "good-token") ||
		strings.Contains(e2e.Run(t, 0, "check", "--format", "json", "--token", "right=good-token", address).Stdout, "good-token") {
		t.Error("a token is in the output")
	}
}

func TestTheCostOfTryingDiscoverFirstIsReported(t *testing.T) {
	for fault, want := range map[string]string{"": "ms for a refusal", "dies-unopened": "a restart"} {
		dir := t.TempDir()
		output := e2e.Run(t, 0, "check", "--out", dir, e2e.Server(t, "legacy-only", fault))
		answer := ""
		for _, fact := range e2e.ReadRun(t, dir, "run.json").Targets[0].Behaviour.Facts {
			if fact.Question == "trying server/discover first" {
				answer = fact.Answer
			}
		}
		if strings.TrimLeft(answer, "0123456789,. ") != want {
			t.Errorf("fault %q: got %q, want %q", fault, answer, want)
		}
		output.Shows(strings.TrimSuffix(answer, " for a refusal")) // the table only shows the time
	}
}

func TestCheckOfTheAwkwardServer(t *testing.T) {
	testenv.Slow(t)
	script := testenv.Shared(t, "awkward_server.py")
	for mode, want := range map[string]string{"clean": "", "modern-only": "", "banner": "stdout-clean", "orphan": "exits-on-eof"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			status := 0
			if mode == "banner" {
				status = 1
			}
			for _, c := range e2e.Measured(t, status, "check", "--", "python3", script, mode).Targets[0].Checks {
				if c.ID == want && c.Outcome != "fail" || c.ID != want && c.Blocking {
					t.Errorf("%+v", c)
				}
			}
		})
	}
}

func TestTheAuthVariantIsCheckedWithSignedTokens(t *testing.T) {
	testenv.Installs(t)
	const file = "targets: [{server: go, variants: [http, auth], measure: [check], checks: [token-required, resource-metadata]}]"
	e2e.Run(t, 0, "suite", e2e.SuiteFile(t, file)).
		Shows("other-audience 401", "expired 401", "no-scope 403", "right (valid) 200", "resource metadata served")
}
