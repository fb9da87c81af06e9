package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// checkPatch validates --patch before anything is measured. An existing file is only overwritten if it is a diff.
func (in *invocation) checkPatch(outline mcpfine.Outline) error {
	if in.noRemedies && in.options.Remedies != nil {
		return errors.New("--remedy and --no-remedies cannot be used together")
	}
	if in.patch == "" {
		return nil
	}
	old, _ := os.ReadFile(in.patch)
	switch {
	case len(outline.Targets) > 1:
		return errors.New("--patch works on one server; give one target, or select one with --server")
	case in.noRemedies:
		return errors.New("--patch cannot be used with --no-remedies, because a patch comes from trying optimizations")
	case len(old) > 0 && !bytes.HasPrefix(old, []byte("diff ")):
		return fmt.Errorf("--patch would overwrite %s, which is not a diff; choose another file", in.patch)
	}
	return textfile.CheckWritable(in.patch)
}

func (in *invocation) writePatch(run *record.Run) error {
	if in.patch == "" {
		return nil
	}
	if len(run.Targets) == 0 {
		return errors.New("--patch has no server to edit, because this shard has no targets; remove --shard")
	}
	patch := run.Targets[0].Patch
	if patch == nil || patch.Diff == "" {
		reason := "no edit was both safe and measurably faster"
		if patch != nil && patch.None != "" {
			reason = patch.None
		} else if run.Targets[0].Error != nil {
			reason = "the server could not be measured"
		}
		in.say("", "No patch was written: "+reason+".")
		return nil
	}
	if err := textfile.Write(in.patch, []byte(patch.Diff)); err != nil {
		return fmt.Errorf("--patch: %w", err)
	}
	in.say("", "Wrote the patch. Apply it with: "+launcher.Join([]string{"git", "apply", in.patch}))
	return nil
}
