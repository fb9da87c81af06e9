// Mcpfine tells you what an MCP server costs, why, and whether a change made it worse.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/present"
)

// exitStatus is an outcome that has been reported already.
type exitStatus int

const (
	gateFailed  exitStatus = 1
	wrongUsage  exitStatus = 2
	notMeasured exitStatus = 3
	interrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf is the exit status of a verdict.
func statusOf(verdict *record.Verdict) error {
	switch verdict.Outcome {
	case record.Pass:
		return nil
	case record.Fail:
		return gateFailed
	case record.Interrupted:
		return interrupted
	}
	return notMeasured
}

// version is set by the linker in a release.
var version string

func currentVersion() string { return cmp.Or(version, engine.Version()) }

func main() {
	collectLessWhileSmall()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A reader that has gone, as after "| head", must not end the run before it has cleared up. A write then fails instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	proc.Shutdown()
	os.Exit(status)
}

// collectLessWhileSmall spares a short command the collections that would take a tenth of its time. The first one ends that.
func collectLessWhileSmall() {
	usual := debug.SetGCPercent(400)
	restore := func(percent int) { quiet.Beside(context.Background(), func() { debug.SetGCPercent(percent) }) }
	runtime.AddCleanup(new([64]byte), restore, usual)
}

// app is what every command shares.
type app struct {
	args           []string
	stdout, stderr io.Writer
	// folder is that of --out, once it has been opened.
	folder *present.Folder
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpfine",
		Short: "What an MCP server costs, why, and whether a change made it worse",
		Long: `mcpfine tells you what an MCP server costs, why, and whether a change made it worse.
Each command answers on one screen. --detail shows the rest, and --out DIR writes a page.

` + targetHelp + `

Exit status: 0 fine; 1 a gate or a MUST check failed; 2 wrong usage or an unreadable file;
3 a target could not be measured, or a gate could not tell; 130 interrupted.`,
		Example: `  mcpfine review 'node server.js'
  mcpfine compare --base-ref main 'node server.js'`,
		Version: currentVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	groupFlagsInHelp(root)
	answering := func(question string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: question, Title: question})
		for _, command := range commands {
			command.GroupID = question
			root.AddCommand(command)
		}
	}
	answering("Where do I start?", a.reviewCommand())
	answering("What does a start cost?", a.benchCommand(), a.whyCommand(), a.footprintCommand())
	answering("What does the model pay?", a.tokensCommand(), a.hostsCommand(), a.sessionCommand(), a.tapCommand())
	answering("Does it hold up?", a.checkCommand(), a.loadCommand(), a.soakCommand())
	answering("Did a change make it worse?", a.compareCommand(), a.historyCommand())
	answering("How do I publish figures?", a.suiteCommand(), a.reportCommand(), a.registryCommand())
	answering("How do I reach a hosted server?", a.loginCommand(), a.logoutCommand())
	return root
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{args: args, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(allowBareConfig(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if a.folder != nil {
		a.folder.Close()
	}
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	if err != nil {
		a.say("mcpfine: ", secret.NewMasker(secret.InArgs(args)...).Text(err.Error()))
		return int(wrongUsage)
	}
	return 0
}
