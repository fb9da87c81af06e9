package remedy

import (
	"context"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/launcher"
)

// checkLaunch verifies another way to start the unedited server. The new command is timed under the same conditions as the user's
// command, because a launcher may need the network. The --call calls are only made in the sandbox, and only if the user's command
// starts there.
func (o *optimizer) checkLaunch(ctx context.Context, target *launcher.Target) error {
	if err := o.listing.Check(ctx, behavior.Server{Target: target}); err != nil || len(o.Calls.Named) == 0 || o.NoSandbox != nil {
		return err
	}
	confined := func(t *launcher.Target) behavior.Server {
		if o.Sandbox != nil {
			t = hook.With(t, launcher.Offline...)
			t.Sandbox = o.Sandbox
		}
		return behavior.Server{Target: t}
	}
	if baseline, err := behavior.Record(ctx, confined(o.Target), o.Protocol.Era, behavior.Calls{Named: o.Calls.Named}); err == nil {
		return baseline.Check(ctx, confined(target))
	}
	return nil
}

// direct prepares the trial that starts the server without its launcher.
func (o *optimizer) direct(ctx context.Context) (trial, error) {
	advice := "Install the server once, and use this command in the host's config instead of the launcher:"
	if o.Shim != "" {
		advice = "Your command goes through the " + o.Shim + " on every launch. To skip it, use this command in the host's config:"
	}
	if len(o.SetByLauncher) > 0 {
		advice = "The launcher sets " + strings.Join(o.SetByLauncher, ", ") + ", which you must also set in the host's config. " + advice
	}
	t := trial{target: o.Direct, baseline: o.Target, how: []string{advice, launcher.JoinForReport(o.Direct.Argv...)}}
	if install := o.Target.Install; install != nil && install.Command != nil { // A host's config should not point into mcpfine's cache.
		t.how = []string{"Run the first command once to install the server, and use the second in the host's config:",
			launcher.JoinForReport(install.Command...),
			launcher.JoinForReport(append([]string{install.Bin}, install.Args...)...)}
	} else if o.ChangesFolder() {
		t.how[1] = launcher.JoinForReport("cd", o.Direct.Dir) + " && " + t.how[1]
	}
	return t, o.checkLaunch(ctx, t.target)
}
