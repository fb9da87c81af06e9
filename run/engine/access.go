package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/client/login"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
	"github.com/mcpfine/mcpfine/run/plan"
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

var networkNone = lazy.Regexp(`\s--net(work)?[= ]none\s`)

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
	case target.StartsContainer() && box.ProtectsFiles():
		return errors.New("the sandbox cannot confine a container, because the container engine starts it. " +
			"Use --no-network instead of --sandbox, and start the container with --network=none")
	case target.StartsContainer() && !networkNone().MatchString(line):
		return errors.New("--no-network cannot confine a container, because the container engine starts it. " +
			"Add --network=none to its run command")
	}
	return nil
}

// isolatePlaceholders takes the network away from a target that has placeholder settings, so that it cannot send made-up credentials
// to a real service. It returns a warning that says so, or "" if the target has no placeholders. A replay needs no real
// keys, and has no network anyway.
func (e *Engine) isolatePlaceholders(ctx context.Context, entry *plan.Entry, target *launcher.Target) string {
	variables, inArguments := target.Placeholders()
	if len(target.Argv) == 0 || variables == nil && !inArguments || e.isPreview || entry.Wants(bench.MeasureReplay) {
		return ""
	}
	what, fix := "a required argument has no value", "give the server's full command"
	if variables != nil {
		what, fix = strings.Join(variables, ", ")+" are not set", "export them or pass --env NAME=VALUE"
	}
	if len(variables) == 1 {
		what, fix = variables[0]+" is not set", "export it or pass --env "+variables[0]+"=VALUE"
	}
	if target.Sandbox == nil && target.Err == nil {
		box, err := sandbox.NetworkOnly(ctx)
		if err == nil {
			err = confine(target, box)
		}
		if err != nil {
			target.Err = fmt.Errorf("%s, and placeholders can only be used without network access (%w); %s", what, err, fix)
			return ""
		}
	}
	return what + ", so the server got placeholders and ran without network access. To use real values, " + fix
}
