package check

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/bench/check/internal/sdk"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/launcher/connection"
)

// batchRevision is the only protocol version that allows a JSON array of messages. Its brackets and commas are not stray text.
const batchRevision = "2025-03-26"

var batchFrame = lazy.Regexp(`^\s*[\[\],]\s*$`)

func stdoutClean(p *prober) error {
	p.Close()
	heard := p.outputSoFar()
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
		return fmt.Errorf("the server wrote non-MCP text to stdout %s: %q", stray[0].When, stray[0].Sample)
	}
	return p.each(func(e exchange) error { return expect(utf8.Valid(e.Raw), "the reply is not valid UTF-8") })
}

func exitsOnEOF(p *prober) error {
	if p.Close().OnEOF {
		return nil
	}
	return errors.New("the server kept running after stdin closed, so mcpfine had to stop it with a signal")
}

// strictClient reports what happens to a strict client, in a new process.
func (p *prober) strictClient() string {
	ctx, cancel := context.WithTimeout(p.ctx, 2*p.shortTimeout)
	defer cancel()
	version := wire.LegacyVersion
	if p.era == modern {
		version = wire.ModernVersion
	}
	return p.connector.Masker.Head(sdk.TryStrictClient(ctx, connection.CommandOf(p.connector.Target), version, p.Declares("tools")), 126)
}
