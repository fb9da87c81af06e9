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

// IsLog reports whether a file starts like a tap log.
func IsLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, 1<<20)).ReadBytes('\n')
	return versionKey.Match(first) && !bytes.Contains(first, []byte(`"targets":`))
}

// versionKey matches the "tap" key anywhere in a line, because a tool such as jq may have reordered the keys.
var versionKey = regexp.MustCompile(`[{,] ?"tap": ?\d`)

// A log line contains at most one message, in which every byte may have become a six-byte escape.
const maxLineBytes = 7 * wire.DefaultMaxMessage

// eachEntry calls handle for each entry of a log in order, and returns the number of damaged lines.
func eachEntry(path string, handle func(entry)) (damaged int, err error) {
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
			return 0, fmt.Errorf("%s uses log format %d, which is too new; upgrade mcpfine", path, e.Tap)
		default:
			handle(e)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return 0, fmt.Errorf("%s has a line longer than %d MiB, which tap never writes; remove that line", path, maxLineBytes>>20)
	}
	return damaged, lines.Err()
}

// Read analyzes a log and returns a record with one target per server command. Damaged lines are skipped with a warning.
func Read(path string, counter *tokens.Counter) (*record.Run, error) {
	run := &record.Run{Format: record.Format, View: record.ViewTap, Encoding: counter.Encoding()}
	servers := map[string]*server{}
	sessions := map[string]*session{}
	damaged, err := eachEntry(path, func(e entry) {
		if sessions[e.Session] == nil {
			name := secret.NewMasker().Text(cmp.Or(e.Command, "unknown server (its launch is not in the log)"))
			if servers[name] == nil {
				servers[name] = newServer(name, counter)
				run.Targets = append(run.Targets, servers[name].target)
			}
			sessions[e.Session] = &session{server: servers[name], pending: map[string]request{}}
		}
		if run.Date.IsZero() {
			run.Date = e.At
		}
		sessions[e.Session].handle(e)
	})
	if err != nil {
		return nil, err
	}
	if len(run.Targets) == 0 && damaged > 0 {
		return nil, fmt.Errorf("%s contains no valid tap log entries; use the original, unedited log", path)
	}
	if len(run.Targets) == 0 {
		return nil, fmt.Errorf("%s has no entries yet; let the host start the server first", path)
	}
	for _, s := range servers {
		s.summarize()
	}
	if damaged > 0 {
		run.Targets[0].Warn(warning.LogDamaged, "skipped "+show.Plural(damaged, "line")+" of the log that could not be read")
	}
	secret.NewMasker().Scrub(run)
	return run, nil
}
