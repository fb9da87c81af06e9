package engine

import (
	"errors"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/login"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// useLogin gives a remote target the stored login for its URL, unless the user set an Authorization header.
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

// confine makes a target start in the sandbox, or returns an error that says why it cannot.
func confine(target *launcher.Target, box *sandbox.Sandbox) error {
	if len(target.Argv) == 0 {
		return nil
	}
	target.Sandbox = box
	line := strings.Join(target.Argv, " ")
	switch {
	case target.URL != "":
		return errors.New("a server that runs without a network cannot be reached over HTTP; start it in stdio mode instead")
	case containerEngine().MatchString(line) && box.ProtectsFiles():
		return errors.New("the sandbox cannot confine a container, because the container engine starts it. " +
			"Use --no-network instead of --sandbox, and start the container with --network=none")
	case containerEngine().MatchString(line) && !networkNone().MatchString(line):
		return errors.New("--no-network cannot confine a container, because the container engine starts it. " +
			"Add --network=none to its run command")
	}
	return nil
}
