package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/internal/input"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/run/present"
)

// This file has the checks that run before measuring, so that a mistake does not waste a long run.

// checkFlags rejects invalid flags that the library never sees, or would only see after measuring.
func (in *invocation) checkFlags() error {
	problems := []error{in.report.Validate(), input.AtLeast("--context", in.context, 0), input.AtLeast("--price", in.price, 0)}
	for _, setting := range in.offered {
		if setting.Positive && in.given(setting.Flag) && reflect.ValueOf(setting.Into).Elem().IsZero() {
			problems = append(problems, fmt.Errorf("--%s must be greater than 0", setting.Flag))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if slices.Contains([]string{"png", "pdf", "pprof"}, in.report.Format) && isTerminal(in.stdout) {
		return fmt.Errorf("--format %s writes binary data; redirect it to a file, for example: > figure.%[1]s", in.report.Format)
	}
	if in.slim != "" {
		if err := textfile.CheckWritable(in.slim); err != nil {
			return fmt.Errorf("--slim: %w", err)
		}
	}
	return in.openFolder()
}

// openFolder locks the --out folder until the command ends.
func (in *invocation) openFolder() (err error) {
	in.report.Warn = func(message string) { in.say("warning: ", message) }
	if in.report.Dir == "" {
		return nil
	}
	in.folder, err = present.OpenFolder(in.report.Dir)
	return err
}

// checkFolder returns an error if the run's tables would overwrite the user's own files in the --out folder.
func (in *invocation) checkFolder(outline mcpfine.Outline) error {
	if in.folder == nil {
		return nil
	}
	return in.folder.CheckAhead(func(names ...string) bool {
		return outline.Measures(names...) || slices.Contains(names, in.command.Name())
	})
}

// checkInputsAreSafe returns an error if an output would overwrite one of the inputs. Otherwise a failed comparison could
// replace its own baseline, and pass the next time.
func (in *invocation) checkInputsAreSafe(targets []mcpfine.Target) error {
	for _, target := range targets {
		if textfile.Same(target.File(), in.slim) {
			return fmt.Errorf("--slim would overwrite %s, which is an input of this command; choose another file", target.File())
		}
		for _, name := range []string{present.RecordName, present.PreviousRecordName} {
			if in.report.Dir != "" && textfile.Same(target.File(), filepath.Join(in.report.Dir, name)) {
				return fmt.Errorf("--out %s would overwrite %s, which is an input of this command; choose another folder",
					in.report.Dir, target.File())
			}
		}
	}
	return nil
}

// checkPlan checks the output flags against what the library is about to measure.
func (in *invocation) checkPlan(outline mcpfine.Outline) error {
	if in.slim != "" && len(outline.Targets) > 1 && in.config == "" {
		return errSlimNeedsOneServer
	}
	if in.kind != bench.InHistory { // history does not know its targets until it has built them
		if err := in.report.CheckAhead(outline.Targets, outline.Measures, in.kind == bench.InCompare); err != nil {
			return err
		}
	}
	if err := in.checkSorts(outline.Models); err != nil && !outline.HasSavedRun {
		return err
	}
	if err := errors.Join(in.checkPatch(outline), in.checkFolder(outline)); err != nil {
		return err
	}
	in.warnOfUnusedFlags(outline)
	return nil
}

func (in *invocation) checkSorts(models []string) error {
	for i, figure := range in.figures {
		if err := figure.Options.CheckSort(models); err != nil {
			return fmt.Errorf("figure %d: %w", i+1, err)
		}
	}
	return in.report.CheckSort(models)
}

// warnOfUnusedFlags warns about each flag that was given but has no effect on this run.
func (in *invocation) warnOfUnusedFlags(outline mcpfine.Outline) {
	for _, setting := range in.offered {
		if setting.Unused == nil || !in.given(setting.Flag) {
			continue
		}
		if reason := setting.Unused(outline); reason != "" {
			in.say("warning: ", fmt.Sprintf("--%s has no effect: %s", setting.Flag, reason))
		}
	}
}
