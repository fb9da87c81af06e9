package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/warning"
	"github.com/mcpfine/mcpfine/run/present"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// terminalWidth returns the number of columns that w has, or 0 if that is unknown. COLUMNS overrides it, as it does for ls.
func terminalWidth(w io.Writer) int {
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		return columns
	}
	if !isTerminal(w) {
		return 0
	}
	columns, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	return columns
}

// show prints a run, and saves it if --out is given.
func (in *invocation) show(run *record.Run) error {
	in.setPrices(run)
	options := in.report
	options.Colour = isTerminal(in.stdout) && os.Getenv("NO_COLOR") == ""
	options.TerminalWidth = terminalWidth(in.stdout)
	in.printProblems(run, in.reportGoesWithStderr())
	err := present.Write(ignoreBrokenPipe{in.stdout}, run, options, in.folder)
	if err == nil && options.Dir != "" {
		in.say("", "Wrote run.json, the report, tables and charts to "+options.Dir)
	}
	return err
}

// ignoreBrokenPipe drops output once the reader has gone, so that the exit code still reflects the verdict.
type ignoreBrokenPipe struct{ io.Writer }

func (w ignoreBrokenPipe) Write(text []byte) (int, error) {
	written, err := w.Writer.Write(text)
	if errors.Is(err, syscall.EPIPE) {
		return len(text), nil
	}
	return written, err
}

func (in *invocation) setPrices(run *record.Run) {
	run.Context, run.Price = cmp.Or(in.context, run.Context), cmp.Or(in.price, run.Price)
	run.Currency = cmp.Or(in.currency, run.Currency)
}

// writeFigures writes the charts and tables that a suite file lists. An interrupted run leaves the existing files alone.
func (in *invocation) writeFigures(run *record.Run) (err error) {
	if run.Interrupted {
		return nil
	}
	for _, figure := range in.figures {
		figure.Options.Theme = cmp.Or(in.report.Theme, figure.Options.Theme)
		figure.Options.Width = cmp.Or(in.report.Width, figure.Options.Width)
		figure.Options.Warn = in.report.Warn
		failure := figure.Write(run)
		if failure == nil {
			in.say("", "Wrote "+figure.File)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// sayError writes an error to stderr. A command to paste, and a line that continues a sentence after one, get no prefix.
func (a *app) sayError(message string) {
	for line := range strings.SplitSeq(message, "\n") {
		if strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "or ") {
			a.say("", line)
		} else {
			a.say("mcpfine: ", line)
		}
	}
}

// say writes to stderr, with the prefix on every line.
func (a *app) say(prefix, message string) {
	for line := range strings.SplitSeq(message, "\n") {
		_, _ = fmt.Fprintln(a.stderr, prefix+show.Inert(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    ")))
	}
}

// reportGoesWithStderr reports whether the full text report goes to the same place as stderr. Problems that the report shows
// then need not be printed twice.
func (in *invocation) reportGoesWithStderr() bool {
	isWholeText := cmp.Or(in.report.Format, "text") == "text" && in.report.Chart == "" && len(in.report.Tables)+len(in.report.Select) == 0
	statOf := func(w io.Writer) (info os.FileInfo) {
		if file, ok := w.(*os.File); ok {
			info, _ = file.Stat()
		}
		return info
	}
	return isWholeText && in.kind != bench.InHistory && os.SameFile(statOf(in.stdout), statOf(in.stderr))
}

// printProblems writes the run's warnings and errors to stderr. With skipReported, it omits those that the report shows.
func (a *app) printProblems(run *record.Run, skipReported bool) {
	saidBusy := false
	for _, target := range run.Targets {
		prefix := target.Name + ": "
		if len(run.Targets) == 1 {
			prefix = ""
		}
		for _, w := range target.Warnings {
			isAnAction := slices.ContainsFunc(target.Actions, func(action record.Action) bool { return action.ID == w.ID })
			switch {
			case isAnAction && skipReported && len(run.Targets) == 1:
			case w.ID != warning.BusyMachine:
				a.say("warning: ", show.Inert(prefix+w.Message))
			case !saidBusy: // every target has this warning
				a.say("warning: ", w.Message)
				saidBusy = true
			}
		}
		if target.Error != nil {
			a.printFailure(target.Name, target.Error, skipReported)
		}
	}
}

func (a *app) printFailure(name string, failure *record.Failure, isInTheReport bool) {
	stderrAddsDetail := failure.Stderr != "" && strings.TrimSpace(failure.Stderr) != failure.Cause
	switch {
	case !isInTheReport:
		a.say("error: ", show.Inert(name+": "+failure.Error()))
	case stderrAddsDetail:
		a.say("error: ", show.Inert(name)+" wrote this to stderr:")
	}
	if stderrAddsDetail {
		a.say("  | ", failure.Stderr)
	}
}
