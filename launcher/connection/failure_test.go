package connection

import (
	"errors"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

func TestTheNetworkHintIsOnlyAddedWhenPlausible(t *testing.T) {
	for _, c := range []struct {
		err            error
		stderr, stdout string
		wantHint       bool
	}{
		{wire.ErrClosed, "", "", true},
		{wire.ErrClosed, "Starting the server", "", true},
		{wire.ErrClosed, "Warning: the config file is missing", "", true},
		{wire.ErrClosed, "Error: getaddrinfo EAI_AGAIN api.example.com", "", true},
		{wire.ErrClosed, "OSError: [Errno 101] Network is unreachable\nRuntimeError: setup failed", "", true},
		{wire.ErrClosed, "fatal: could not connect to the database", "", true},
		{wire.ErrClosed, "", "error: fetch failed", true},
		{wire.TimeoutError{}, "", "", true},
		{errors.New("the server answered error -32603: fetch failed"), "", "", true},

		{wire.ErrClosed, "Please set GITHUB_TOKEN", "", false},
		{wire.ErrClosed, "fatal: the key was rejected", "", false},
		{wire.ErrClosed, "Error: Cannot find module 'socket.io'", "", false},
		{wire.ErrClosed, "Connecting to stdio\nTypeError: x is not a function", "", false},
		{wire.ErrClosed, "", "usage: server DIR", false},
		{wire.TimeoutError{}, "KeyError: 'API_KEY'", "", false},
		{wire.TooLargeError{Limit: 1}, "", "", false},
	} {
		f := failureError{&record.Failure{Message: c.err.Error(), Stderr: c.stderr}, c.err}
		hint := sandboxAdvice(&sandbox.Sandbox{}, f, c.stdout)
		if strings.Contains(hint, "without a network") != c.wantHint {
			t.Errorf("%+v: the hint is %q", c, hint)
		}
	}
}

func TestAnExitAtStartupHasACauseAndANextStep(t *testing.T) {
	testenv.Need(t, "sh")
	for _, c := range []struct{ script, cause, advice string }{
		{`echo starting >&2; echo "Please set GITHUB_TOKEN" >&2; exit 1`, "Please set GITHUB_TOKEN", "--env GITHUB_TOKEN=VALUE"},
		{`echo "fatal: A_TOKEN or B_TOKEN must be provided" >&2; exit 1`, "fatal: A_TOKEN or B_TOKEN must be provided",
			"--env A_TOKEN=VALUE"},
		{`echo "Error: Cannot find module 'zod'" >&2; exit 1`, "Error: Cannot find module 'zod'", "its dependencies are installed"},
		{`echo "invalid port" >&2; exit 2`, "invalid port", "exited before replying"},
		{`echo "usage: server DIR"`, "", "which arguments it needs"},
		{`exit 0`, "", "no argument is missing"},
		{`exit 1`, "", "run the command yourself to see whether it starts"},
		{`echo "a request failed" >&2; kill -9 $$`, "", "exited before replying"},
	} {
		f := failureOf(t, NewConnector(&launcher.Target{Argv: []string{"sh", "-c", c.script}}))
		if f.Cause != c.cause || !strings.HasSuffix(f.Message, c.advice) {
			t.Errorf("%s: got %#v", c.script, f)
		}
	}
}
