package engine

import (
	"errors"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/login"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// useLogin gives a remote target the log-in that is stored for its URL. A header that the user gave wins.
func useLogin(target *launcher.Target) error {
	if target.URL == "" || len(target.Argv) > 0 || target.Header.Get("Authorization") != "" {
		return nil
	}
	grant, err := login.Find(target.URL, target.Roots)
	if grant != nil {
		target.Login = grant
	}
	return err
}

var (
	containerEngine = lazy.Regexp(`(^|[\s/])(docker|podman|nerdctl|finch)(-compose|-remote)?\s`)
	networkNone     = lazy.Regexp(`\s--net(work)?[= ]none\s`)
)

// confine makes a target start in a sandbox, or says why that cannot be done.
func confine(target *launcher.Target, box *sandbox.Sandbox) error {
	if len(target.Argv) == 0 {
		return nil
	}
	target.Sandbox = box
	line := strings.Join(target.Argv, " ")
	switch {
	case target.URL != "":
		return errors.New("a server that is started without a network cannot be reached over HTTP; use its stdio")
	case containerEngine().MatchString(line) && box.ProtectsFiles():
		return errors.New("a container is started by its engine, which the sandbox cannot reach. " +
			"Use --no-network instead of --sandbox, and start the container with --network=none")
	case containerEngine().MatchString(line) && !networkNone().MatchString(line):
		return errors.New("a container is started by its engine, which has a network; give the engine's run --network=none")
	}
	return nil
}
