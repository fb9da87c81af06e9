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

// What can be found wrong before any time is spent on measuring.

// checkFlags refuses what the library will not see, or would see only afterwards.
func (in *invocation) checkFlags() error {
	problems := []error{in.report.Validate(), input.AtLeast("--context", in.context, 0), input.AtLeast("--price", in.price, 0)}
	for _, setting := range in.offered {
		if setting.Positive && in.given(setting.Flag) && reflect.ValueOf(setting.Into).Elem().IsZero() {
			problems = append(problems, fmt.Errorf("--%s must be above 0", setting.Flag))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if slices.Contains([]string{"png", "pdf", "pprof"}, in.report.Format) && isTerminal(in.stdout) {
		return fmt.Errorf("--format %s is not text; send it to a file, as in: > figure.%[1]s", in.report.Format)
	}
	if in.slim != "" {
		if err := textfile.CheckWritable(in.slim); err != nil {
			return fmt.Errorf("--slim: %w", err)
		}
	}
	return in.openFolder()
}

// openFolder holds the folder of --out from now until the command ends.
func (in *invocation) openFolder() (err error) {
	in.report.Warn = func(message string) { in.say("warning: ", message) }
	if in.report.Dir == "" {
		return nil
	}
	in.folder, err = present.OpenFolder(in.report.Dir)
	return err
}

// checkFolder finds the files of the user's that the tables of a run would replace.
func (in *invocation) checkFolder(outline mcpfine.Outline) error {
	if in.folder == nil {
		return nil
	}
	return in.folder.Foresee(func(names ...string) bool {
		return outline.Measures(names...) || slices.Contains(names, in.command.Name())
	})
}

// checkInputsAreSafe refuses to write a run over one that it reads. A failed gate would otherwise pass when it is tried again.
func (in *invocation) checkInputsAreSafe(targets []mcpfine.Target) error {
	for _, target := range targets {
		if textfile.Same(target.File(), in.slim) {
			return fmt.Errorf("--slim would overwrite %s, which this command reads; name another file", target.File())
		}
		for _, name := range []string{present.RecordName, present.PreviousRecordName} {
			if in.report.Dir != "" && textfile.Same(target.File(), filepath.Join(in.report.Dir, name)) {
				return fmt.Errorf("--out %s would overwrite %s, which this command reads; give --out another folder", in.report.Dir,
					target.File())
			}
		}
	}
	return nil
}

// checkPlan is told what is about to be measured.
func (in *invocation) checkPlan(outline mcpfine.Outline) error {
	if in.slim != "" && len(outline.Targets) > 1 && in.config == "" {
		return errOneCatalogue
	}
	if in.kind != bench.InHistory { // whose targets are not known until its points are built
		if err := in.report.Foresee(outline.Targets, outline.Measures, in.kind == bench.InCompare); err != nil {
			return err
		}
	}
	if err := in.checkSorts(outline.Models); err != nil && !outline.HasSavedRun {
		return err
	}
	if err := errors.Join(in.checkPatch(outline), in.checkFolder(outline)); err != nil {
		return err
	}
	in.warnOfIdleFlags(outline)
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

// warnOfIdleFlags names each flag that was given and will change nothing.
func (in *invocation) warnOfIdleFlags(outline mcpfine.Outline) {
	for _, setting := range in.offered {
		if setting.Idle == nil || !in.given(setting.Flag) {
			continue
		}
		if reason := setting.Idle(outline); reason != "" {
			in.say("warning: ", fmt.Sprintf("--%s has no effect: %s", setting.Flag, reason))
		}
	}
}
