package mcpfine

import (
	"context"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/run/history"
	"github.com/mcpfine/mcpfine/run/tap"
)

// HistoryOfCommits measures a target at the commits of a range such as "v1.0..main", in the repository of the current
// directory, and names those at which a metric stepped. Options.Build builds each, in a temporary copy.
func HistoryOfCommits(ctx context.Context, options Options, commits string, target Target) (*record.Run, error) {
	source, err := target.source()
	if err != nil {
		return nil, err
	}
	return history.OfCommits(ctx, options, commits, source)
}

// HistoryOfVersions does the same for the last published versions of a package.
func HistoryOfVersions(ctx context.Context, options Options, last int, target Target) (*record.Run, error) {
	source, err := target.source()
	if err != nil {
		return nil, err
	}
	return history.OfVersions(ctx, options, last, source)
}

// HistoryOfRuns lays saved runs out by date, and names the steps in their exact figures. It starts nothing.
func HistoryOfRuns(options Options, paths ...string) (*record.Run, error) {
	return history.OfRuns(options, paths)
}

// SuiteOfLog writes a suite file that plays the sessions in a log of tap, with their secrets masked. It starts nothing.
func SuiteOfLog(path string) ([]byte, error) { return tap.Suite(path) }
