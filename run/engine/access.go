package engine

import (
	"errors"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/login"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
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

// cutOff has a target start without a network, or says why that cannot be done.
func cutOff(target *launcher.Target) error {
	target.NoNetwork = true
	line := strings.Join(target.Argv, " ")
	switch {
	case len(target.Argv) == 0:
		return nil
	case target.URL != "":
		return errors.New("a server that is started without a network cannot be reached over HTTP; use its stdio")
	case containerEngine().MatchString(line) && !networkNone().MatchString(line):
		return errors.New("a container is started by its engine, which has a network; give the engine's run --network=none")
	}
	return nil
}
