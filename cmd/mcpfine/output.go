package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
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

// show prints a run, and saves it if --out is given.
func (in *invocation) show(run *record.Run) error {
	in.setPrices(run)
	options := in.report
	options.Colour = isTerminal(in.stdout) && os.Getenv("NO_COLOR") == ""
	in.sayProblems(run, in.readsFailuresInTheReport())
	err := present.Write(whileRead{in.stdout}, run, options, in.folder)
	if err == nil && options.Dir != "" {
		in.say("", "Wrote run.json, the report, tables and charts to "+options.Dir)
	}
	return err
}

// whileRead drops what its reader no longer wants, so that the exit status is still the verdict's.
type whileRead struct{ io.Writer }

func (w whileRead) Write(text []byte) (int, error) {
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

// writeFigures leaves a post as it was if the run was cut short.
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

// say writes to stderr, with the prefix on every line.
func (a *app) say(prefix, message string) {
	for line := range strings.SplitSeq(message, "\n") {
		_, _ = fmt.Fprintln(a.stderr, prefix+show.Inert(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    ")))
	}
}

// readsFailuresInTheReport is true if the text, which lists each failure, goes where stderr does.
func (in *invocation) readsFailuresInTheReport() bool {
	isWholeText := cmp.Or(in.report.Format, "text") == "text" && in.report.Chart == "" && len(in.report.Tables)+len(in.report.Select) == 0
	statOf := func(w io.Writer) (info os.FileInfo) {
		if file, ok := w.(*os.File); ok {
			info, _ = file.Stat()
		}
		return info
	}
	return isWholeText && in.kind != bench.InHistory && os.SameFile(statOf(in.stdout), statOf(in.stderr))
}

func (a *app) sayProblems(run *record.Run, areInTheReport bool) {
	saidBusy := false
	for _, target := range run.Targets {
		for _, w := range target.Warnings {
			if w.ID != warning.BusyMachine {
				a.say("warning: ", show.Inert(target.Name+": "+w.Message))
			} else if !saidBusy { // every target has it
				a.say("warning: ", w.Message)
				saidBusy = true
			}
		}
		if target.Error != nil {
			a.sayFailure(target.Name, target.Error, areInTheReport)
		}
	}
}

func (a *app) sayFailure(name string, failure *record.Failure, isInTheReport bool) {
	saysMore := failure.Stderr != "" && strings.TrimSpace(failure.Stderr) != failure.Cause
	switch {
	case !isInTheReport:
		a.say("error: ", show.Inert(name+": "+failure.Error()))
	case saysMore:
		a.say("error: ", show.Inert(name)+" wrote:")
	}
	if saysMore {
		a.say("  | ", failure.Stderr)
	}
}
