package remedy

import (
	"context"
	"os"
	"strings"

	"github.com/mcpfine/mcpfine/bench/internal/hook"
	"github.com/mcpfine/mcpfine/bench/why/internal/behavior"
	"github.com/mcpfine/mcpfine/launcher"
)

// checkLaunch verifies another way to start the unedited server. That is timed like the user's own command, since a launcher may need
// the network. The named calls are only made in the sandbox, and only if the user's command starts there.
func (l *lab) checkLaunch(ctx context.Context, target *launcher.Target) error {
	if err := l.listing.Check(ctx, behavior.Server{Target: target}); err != nil || len(l.Calls) == 0 || l.NoSandbox != nil {
		return err
	}
	confined := func(t *launcher.Target) behavior.Server {
		if l.Sandbox != nil {
			t = hook.With(t, launcher.Offline...)
			t.Sandbox = l.Sandbox
		}
		return behavior.Server{Target: t}
	}
	if baseline, err := behavior.Record(ctx, confined(l.Target), l.Protocol.Era, l.Calls); err == nil {
		return baseline.Check(ctx, confined(target))
	}
	return nil
}

func (l *lab) direct(ctx context.Context) (trial, error) {
	advice := "Install the server once, and put this in the host's config in place of the launcher:"
	if len(l.SetByLauncher) > 0 {
		advice = "The launcher sets " + strings.Join(l.SetByLauncher, ", ") + ", so the host must too. " + advice
	}
	t := trial{target: l.Direct, against: l.Target, how: []string{advice, inAShell(l.Direct.Argv...)}}
	if install := l.Target.Install; install != nil && install.Command != nil { // mcpfine's own cache is no place for a host to look
		t.how = []string{"Install the server once, and put the second line in the host's config:", inAShell(install.Command...),
			inAShell(append([]string{install.Bin}, install.Args...)...)}
	} else if l.ChangesFolder() {
		t.how[1] = inAShell("cd", l.Direct.Dir) + " && " + t.how[1]
	}
	return t, l.checkLaunch(ctx, t.target)
}

// inAShell leaves the home folder outside the quotes, so that the line still runs once that is masked as a tilde.
func inAShell(words ...string) string {
	home, _ := os.UserHomeDir()
	var quoted []string
	for _, word := range words {
		if rest, isAtHome := strings.CutPrefix(word, home+"/"); isAtHome && home != "" {
			quoted = append(quoted, "~/"+launcher.Join([]string{rest}))
		} else {
			quoted = append(quoted, launcher.Join([]string{word}))
		}
	}
	return strings.Join(quoted, " ")
}
