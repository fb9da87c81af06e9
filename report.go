package mcpfine

import (
	"cmp"
	"errors"
	"io"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/toollist"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/gate"
	"github.com/mcpfine/mcpfine/run/present"
	"github.com/mcpfine/mcpfine/run/tap"
	"github.com/mcpfine/mcpfine/tokens"
)

// ReportOptions controls how a run is shown. The zero value shows the main tables as plain text. The common fields are:
//
//	Format string    text, json, markdown, csv, latex, html, junit, benchstat and others; for a Chart, svg, png or pdf
//	Dir    string    a folder that also receives run.json, the HTML report, and every table and chart
//	Detail bool      show every table in text output
//	Tables []string  the ids of the only tables to show
//	Chart  string    the id of the one chart to write
//	Select []string  the only targets to show, in this order
type ReportOptions = report.Options

// WriteReport writes a report of a run. It starts no server, and does not modify the run. If the options name a table or
// target that the run lacks, it still writes the report, so that no measurement is lost, and then returns the error.
func WriteReport(w io.Writer, run *record.Run, options ReportOptions) error {
	return present.Write(w, run, options, nil)
}

// ReadRuns reads saved runs and tap logs, and merges them into one run with one verdict.
// A log's tokens are counted with the given encoding, or with the default encoding if that is empty.
func ReadRuns(encoding string, paths ...string) (*record.Run, error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no run to read")
	}
	var runs []*record.Run
	for _, path := range paths {
		run, err := readRunOrLog(path, cmp.Or(encoding, tokens.DefaultEncoding))
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	merged, err := record.Merge(runs...)
	if err == nil && len(runs) > 1 {
		gate.Decide(merged)
	}
	return merged, err
}

// PlanCut adds a plan for a goal, such as "50%", to each tool list in a saved run. For a tap log, unused tools are cut first.
func PlanCut(run *record.Run, goal string) error {
	counter, err := tokens.New(cmp.Or(run.Encoding, tokens.DefaultEncoding))
	for _, target := range run.Targets {
		if err == nil {
			err = toollist.Plan(counter, target, goal)
		}
		if err == nil && target.Tools != nil && run.Config != "" {
			target.Tools.Goal.Server = target.Name
		}
	}
	return err
}

func readRunOrLog(path, encoding string) (*record.Run, error) {
	if !tap.IsLog(path) {
		return record.Read(path)
	}
	counter, err := tokens.New(encoding)
	if err != nil {
		return nil, err
	}
	run, err := tap.Read(path, counter)
	if err != nil {
		return nil, err
	}
	run.Identify()
	for _, target := range run.Targets {
		target.Labels = map[string]string{record.LabelKind: "tap", record.LabelServer: target.Name}
	}
	gate.Decide(run)
	return run, nil
}
