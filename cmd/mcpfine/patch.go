package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/launcher"
)

// checkPatch comes before anything is measured. A file is replaced only if it is a diff itself.
func (in *invocation) checkPatch(outline mcpfine.Outline) error {
	if in.patch == "" {
		return nil
	}
	old, _ := os.ReadFile(in.patch)
	switch {
	case len(outline.Targets) > 1:
		return errors.New("--patch writes one server's edit; give one target, or pick one with --server")
	case in.noRemedies:
		return errors.New("--patch needs the remedies; leave out --no-remedies")
	case len(old) > 0 && !bytes.HasPrefix(old, []byte("diff ")):
		return fmt.Errorf("--patch would replace %s, which is no diff; name another file", in.patch)
	}
	return textfile.CheckWritable(in.patch)
}

func (in *invocation) writePatch(run *record.Run) error {
	if in.patch == "" {
		return nil
	}
	if len(run.Targets) == 0 {
		return errors.New("--patch has no server to edit, because this shard has no targets; leave out --shard")
	}
	patch := cmp.Or(run.Targets[0].Patch, &record.Patch{})
	if patch.Diff == "" {
		in.say("", "No patch was written: "+cmp.Or(patch.None, "no edit was proven to save anything")+".")
		return nil
	}
	if err := textfile.Write(in.patch, []byte(patch.Diff)); err != nil {
		return fmt.Errorf("--patch: %w", err)
	}
	in.say("", "Wrote the patch. Apply it with: "+launcher.Join([]string{"git", "apply", in.patch}))
	return nil
}
