package calls

import (
	"os"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

const search = `search={"id":"3f2b8c1e-5a47-4d09-9c3e-7b1a2d4e6f80"}`

func TestARecordingHasNoCredentialsAndReplaysWithoutItsBackend(t *testing.T) {
	service := startAPI(t, 0, true)
	recorded := e2e.Measured(t, 0, "session", "--runs", "3", "--call", search, "--record", "a.har", tickets()).Targets[0].Session
	testenv.Equal(t, service.requests.Load(), 2)
	har := testenv.Read(t, "a.har")
	for _, credential := range []string{key, issuedToken, cookie} {
		if strings.Contains(har, credential) {
			t.Errorf("%s is in:\n%s", credential, har)
		}
	}
	service.Close()
	t.Setenv("TICKETS_KEY", "mcpfine-placeholder")
	t.Setenv("TICKETS_URL", "https://localhost:4443")
	replayed := e2e.Measured(t, 0, "session", "--runs", "2", "--call", search, "--replay", "a.har", tickets()).Targets[0].Session
	testenv.Equal(t, replayed.Tokens, recorded.Tokens)
	testenv.Equal(t, replayed.Steps[0].Requests[1].String(), "GET https://localhost:4443/search")
	e2e.Run(t, 0, "load", "--duration", "200ms", "--call", search, "--replay", "a.har", tickets()).Shows("answered from a.har")
}

func TestARequestWithoutAnAnswerIsNeverAPass(t *testing.T) {
	startAPI(t, 0, false)
	e2e.Run(t, 0, "session", "--runs", "1", "--call", search, "--record", "a.har", tickets())
	replay := func(call string) e2e.Result {
		return e2e.Run(t, 3, "session", "--runs", "1", "--call", call, "--replay", "a.har", tickets())
	}
	replay("optional").Shows("a.har has no answer for GET", "/extras")
	replay(strings.Replace(search, "3f2b", "0000", 1)).Shows("a.har has no answer for GET", "/search")
}

func TestMoreRequestsFailAComparison(t *testing.T) {
	startAPI(t, 0, false)
	e2e.Run(t, 0, "tokens", "--call", "report", "--record", "a.har", tickets())
	compare := func(status int, head string) e2e.Result {
		return e2e.Run(t, status, "compare", "--measure", "session", "--runs", "8", "--max-slowdown", "1000%", "--call", "report",
			"--replay", "a.har", tickets(), head)
	}
	compare(0, tickets())
	compare(1, tickets("chatty")).Shows("requests of report (step 1) went from 2 to 3", "it now also sends GET", "/tickets")
	compare(1, "TICKETS_URL=https://new.example.test "+tickets()).Shows("Failed: head sends 1 new request", "contacts new.example.test")
}

func TestTheProjectFileCanNameARecording(t *testing.T) {
	service := startAPI(t, 0, false)
	file := "targets: [{command: '" + tickets() + "', calls: [{tool: details}]}]\nreplay: a.har\n"
	testenv.Write(t, ".", "server/mcpfine.yaml", file)
	e2e.Run(t, 3, "session", "--runs", "1", "server").Shows("does not exist; create it with --record")
	e2e.Run(t, 0, "session", "--runs", "1", "--record", "server/a.har", "server")
	service.Close()
	testenv.Equal(t, len(e2e.Measured(t, 0, "session", "--runs", "1", "server").Targets[0].Session.Steps[0].Requests), 6)
}

func TestAFailedRecordingDestroysNothing(t *testing.T) {
	service := startAPI(t, 0, false)
	record := func(status int, file string, more ...string) e2e.Result {
		return e2e.Run(t, status, append([]string{"session", "--runs", "1", "--call", "details", "--record", file, tickets()}, more...)...)
	}
	record(2, testenv.Write(t, ".", "notes.txt", "mine")).Shows("would overwrite")
	record(0, "a.har")
	before, requests := testenv.Read(t, "a.har"), service.requests.Load()
	record(3, "a.har", "--env", "TICKETS_KEY=mcpfine-placeholder").Shows("never sent to a real backend")
	testenv.Equal(t, service.requests.Load(), requests)
	service.Close()
	record(3, "a.har").Shows("nothing was saved, because the backend could not be reached")
	testenv.Equal(t, testenv.Read(t, "a.har"), before)
	testenv.Check(t, os.WriteFile("a.har", []byte(before[:len(before)/2]), 0o600))
	e2e.Run(t, 2, "session", "--call", "details", "--replay", "a.har", tickets()).Shows("a.har is not a valid HAR file")
}
