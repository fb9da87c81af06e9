package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/check/internal/sdk"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// batchRevision is the only one that allows a JSON array of messages, whose frame is then no stray text.
const batchRevision = "2025-03-26"

var batchFrame = lazy.Regexp(`^\s*[\[\],]\s*$`)

func stdoutClean(p *prober) error {
	p.Close()
	heard := p.heardSoFar()
	var stray []record.StrayText
	for _, text := range heard.Stray {
		if p.Version == batchRevision && batchFrame().MatchString(text.Text) {
			continue
		}
		stray = append(stray, record.StrayText{
			When:   string(text.When),
			Lines:  max(1, heard.Strays[text.When]),
			Sample: p.connector.Masker.Head(text.Text, 120),
		})
	}
	if p.seen.Stdout == nil {
		p.seen.Stdout = &record.Stdout{StrictClient: p.strictClient()}
	}
	if len(p.seen.Stdout.Stray) == 0 {
		p.seen.Stdout.Stray = stray
	}
	if len(stray) > 0 {
		return fmt.Errorf("%s: %q", stray[0].When, stray[0].Sample)
	}
	return p.each(func(e exchange) error { return expect(utf8.Valid(e.Raw), "the reply is not valid UTF-8") })
}

func exitsOnEOF(p *prober) error {
	if p.Close().OnEOF {
		return nil
	}
	return errors.New("it had to be signalled")
}

// strictClient runs the go-sdk's client, which gives up at the first line that is no message.
func (p *prober) strictClient() string {
	t := p.connector.Target
	process, err := proc.Prepare(connection.CommandOf(t))
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return "not run: " + err.Error()
	}
	defer process.Stop(proc.Grace{})
	ctx, cancel := context.WithTimeout(p.ctx, 2*p.patience)
	defer cancel()
	version := wire.LegacyVersion
	if p.era == modern {
		version = wire.ModernVersion
	}
	if err := sdk.ConnectStrictly(ctx, process, version, p.Declares("tools")); err != nil {
		return "dies: " + p.connector.Masker.Head(strings.TrimSpace(cmp.Or(errors.Unwrap(err), err).Error()), 120)
	}
	return "survives"
}
