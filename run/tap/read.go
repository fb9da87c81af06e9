package tap

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/tokens"
)

// IsLog reports whether a file starts like a log.
func IsLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, 1<<20)).ReadBytes('\n')
	return versionKey.Match(first) && !bytes.Contains(first, []byte(`"targets":`))
}

// The key need not come first, since a log may have been through jq.
var versionKey = regexp.MustCompile(`[{,] ?"tap": ?\d`)

// A logged line is at most one message, in which every byte may have become an escape of six.
const maxLineBytes = 7 * wire.DefaultMaxMessage

// eachEntry reads a log in order, and counts the lines that are damaged.
func eachEntry(path string, hear func(entry)) (damaged int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		var e entry
		switch line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")); {
		case len(bytes.TrimSpace(line)) == 0:
		case wire.Unmarshal(line, &e) != nil || e.Tap == 0:
			damaged++
		case e.Tap > logVersion:
			return 0, fmt.Errorf("%s is a log of version %d; upgrade mcpfine", path, e.Tap)
		default:
			hear(e)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("%s has a line of over %d MiB, which tap never writes; take that line out", path, maxLineBytes>>20)
	}
	return damaged, lines.Err()
}

// Read weighs a log, giving one target for each server's command. Damaged lines are passed over, with a warning.
func Read(path string, counter *tokens.Counter) (*record.Run, error) {
	run := &record.Run{Format: record.Format, View: record.ViewTap, Encoding: counter.Encoding()}
	servers := map[string]*server{}
	sessions := map[string]*conversation{}
	damaged, err := eachEntry(path, func(e entry) {
		if sessions[e.Session] == nil {
			name := secret.NewMasker().Text(cmp.Or(e.Command, "a server whose start is not in the log"))
			if servers[name] == nil {
				servers[name] = newServer(name, counter)
				run.Targets = append(run.Targets, servers[name].target)
			}
			sessions[e.Session] = &conversation{server: servers[name], pending: map[string]request{}}
		}
		if run.Date.IsZero() {
			run.Date = e.At
		}
		sessions[e.Session].hear(e)
	})
	if err != nil {
		return nil, err
	}
	if len(run.Targets) == 0 && damaged > 0 {
		return nil, fmt.Errorf("no line of %s is as tap writes it; use the log as it was before it was edited", path)
	}
	if len(run.Targets) == 0 {
		return nil, fmt.Errorf("%s has no whole line yet; let the host start the server first", path)
	}
	for _, s := range servers {
		s.summarize()
	}
	if damaged > 0 {
		run.Targets[0].Warn(warning.LogDamaged, show.Plural(damaged, "line")+" of the log could not be read and went uncounted")
	}
	secret.NewMasker().Scrub(run)
	return run, nil
}
