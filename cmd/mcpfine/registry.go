package main

import (
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/run/engine"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/run/registry"
)

func (a *app) registryCommand() *cobra.Command {
	var address, from, save string
	crawl := registry.Crawl{Announce: func(text string) { a.say("", text) }}
	command := &cobra.Command{
		Use:   "registry",
		Short: "Count the servers in the official MCP registry",
		Long: `Downloads the registry's list, and counts the servers by how they are installed, the packages by
registry and transport, and the remote servers by transport.`,
		Example: `  mcpfine registry --save crawl.jsonl
  mcpfine registry --from crawl.jsonl --out figures`,
		Args: cobra.NoArgs,
	}
	in := a.invocation(command, bench.InRegistry, "format out")
	flags := command.Flags()
	flags.StringVar(&address, "url", registry.Official, "URL of the registry")
	flags.StringVar(&from, "from", "", "read pages saved with --save from `FILE`, without using the network")
	flags.StringVar(&save, "save", "", "save the downloaded pages to `FILE`")
	flags.DurationVar(&crawl.Pause, "pause", 250*time.Millisecond, "time to wait between pages")
	flags.DurationVar(&crawl.Timeout, "timeout", wire.DefaultTimeout, "timeout for each page")
	command.MarkFlagsMutuallyExclusive("from", "url")
	command.MarkFlagsMutuallyExclusive("from", "save")
	in.listUnder(commonGroup, "from", "save")
	in.listUnder("Crawl", "url", "pause", "timeout")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		err = errors.Join(in.checkFlags(), input.AtLeast("--pause", crawl.Pause, 0),
			input.AtLeast("--timeout", crawl.Timeout, time.Millisecond))
		if err != nil {
			return err
		}
		in.warnOfUnusedFlags(mcpfine.Outline{})
		if from != "" && (in.given("pause") || in.given("timeout")) {
			in.say("warning: ", "--pause and --timeout have no effect: --from reads a file")
		}
		if err := in.report.CheckAhead(nil, func(names ...string) bool { return slices.Contains(names, "registry") }, false); err != nil {
			return err
		}
		if err := in.checkFolder(mcpfine.Outline{}); err != nil {
			return err
		}
		run := engine.NewRun(a.args)
		if from != "" {
			run.Registry, err = registry.Read(from)
		} else {
			run.Registry, err = crawlRegistry(command.Context(), crawl, address, save)
		}
		if err != nil {
			return err
		}
		run.Version, run.Machine, run.Interrupted = currentVersion(), nil, command.Context().Err() != nil
		secret.NewMasker(secret.InArgs(a.args)...).Scrub(run)
		gate.Decide(run)
		if err := in.show(run); err != nil {
			return err
		}
		return statusOf(run.Verdict)
	}
	return command
}

func crawlRegistry(ctx context.Context, crawl registry.Crawl, address, save string) (*record.Registry, error) {
	if err := new(launcher.Target).SetURL(address); err != nil {
		return nil, err
	}
	var err error
	crawl.URL, err = url.Parse(address)
	if err != nil {
		return nil, err
	}
	if save == "" {
		return crawl.Run(ctx), nil
	}
	draft, err := textfile.NewDraft(save)
	if err != nil {
		return nil, err
	}
	defer draft.Discard()
	crawl.Save = draft
	tally := crawl.Run(ctx)
	if tally.Pages == 0 {
		return tally, nil
	}
	if info, err := os.Stat(save); err == nil && info.Mode().IsRegular() && !tally.Complete { // keep the earlier, complete file
		crawl.Announce("The download did not finish, so its pages were saved to " + save + ".partial.")
		return tally, draft.CommitAs(save + ".partial")
	}
	return tally, draft.Commit()
}
