package mcpfine

import (
	"cmp"
	"context"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/run/history"
	"github.com/mcpfine/mcpfine/run/tap"
)

// HistoryOfCommits measures a target at the commits in a range such as "v1.0..main", in the repository of the current
// directory, and finds the commits at which a metric changed. Options.Build builds each commit in a temporary copy.
func HistoryOfCommits(ctx context.Context, options Options, commits string, target Target) (*record.Run, error) {
	source, err := target.sourceForCheckouts(options.Build)
	if err != nil {
		return nil, err
	}
	options.Build = cmp.Or(options.Build, source.Build)
	return history.OfCommits(ctx, options, commits, source)
}

// HistoryOfVersions is like HistoryOfCommits, for the most recently published versions of a package.
func HistoryOfVersions(ctx context.Context, options Options, last int, target Target) (*record.Run, error) {
	source, err := target.source()
	if err != nil {
		return nil, err
	}
	return history.OfVersions(ctx, options, last, source)
}

// HistoryOfRuns orders saved runs by date, and finds where their tokens and sizes changed. It starts no server.
func HistoryOfRuns(options Options, paths ...string) (*record.Run, error) {
	return history.OfRuns(options, paths)
}

// SuiteOfLog returns a suite file that replays the calls in a tap log, with their secrets masked. It starts no server.
func SuiteOfLog(path string) ([]byte, error) { return tap.Suite(path) }
