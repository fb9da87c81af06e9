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

// exitStatus is an error that only sets the exit code, because its message has already been printed.
type exitStatus int

const (
	gateFailed  exitStatus = 1
	wrongUsage  exitStatus = 2
	notMeasured exitStatus = 3
	interrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// statusOf returns the exit status for a verdict, or nil for a pass.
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
	delayFirstGC()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// If the reader of stdout exits early, as "| head" does, SIGPIPE must not kill mcpfine before it cleans up. Writes fail instead.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	proc.Shutdown()
	os.Exit(status)
}

// delayFirstGC raises the GC threshold until the first collection. Otherwise GC takes a tenth of a short command's time.
func delayFirstGC() {
	usual := debug.SetGCPercent(400)
	restore := func(percent int) { quiet.Shared(context.Background(), func() { debug.SetGCPercent(percent) }) }
	runtime.AddCleanup(new([64]byte), restore, usual)
}

// app holds the state that all commands share.
type app struct {
	args           []string
	stdout, stderr io.Writer
	// folder is the --out folder, once it has been opened.
	folder *present.Folder
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpfine",
		Short: "What an MCP server costs, why, and whether a change made it worse",
		Long: `mcpfine tells you what an MCP server costs (startup time, tokens, memory, disk), why, and whether
a change made it worse.`,
		Example: `  mcpfine review
  mcpfine init --ci github
  mcpfine compare`,
		Version: currentVersion(), SilenceErrors: true, SilenceUsage: true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	a.installHelp(root)
	answering := func(question string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: question, Title: question})
		for _, command := range commands {
			command.GroupID = question
			root.AddCommand(command)
		}
	}
	answering("Where do I start?", a.reviewCommand(), a.initCommand())
	answering("What does it cost to start?", a.benchCommand(), a.whyCommand(), a.footprintCommand())
	answering("How many tokens does it use?", a.tokensCommand(), a.hostsCommand(), a.sessionCommand(), a.tapCommand())
	answering("Is it reliable?", a.checkCommand(), a.smokeCommand(), a.loadCommand(), a.soakCommand())
	answering("Did a change make it worse?", a.compareCommand(), a.historyCommand())
	answering("How do I publish results?", a.suiteCommand(), a.reportCommand(), a.registryCommand())
	answering("How do I reach a server that needs a login?", a.loginCommand(), a.logoutCommand())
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
		a.sayError(secret.NewMasker(secret.InArgs(args)...).Text(err.Error()))
		return int(wrongUsage)
	}
	return 0
}
