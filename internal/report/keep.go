package report

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// The files that hold the record in a folder of results, and the record that it replaced.
const (
	RecordName         = "run.json"
	PreviousRecordName = "run.previous.json"
)

// CheckWritable makes the folder, and finds out whether a run could be saved there.
func CheckWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return textfile.CheckWritable(filepath.Join(dir, RecordName))
}

// saveRecord touches the earlier record only once the new one is whole on the disk.
func saveRecord(dir string, run *record.Run) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	path := filepath.Join(dir, RecordName)
	draft, err := textfile.NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := run.Write(draft); err != nil {
		return fmt.Errorf("cannot write %s, so any earlier one is kept: %w", path, withoutPath(err))
	}
	if holdsAnotherRun(path, run) {
		if err := os.Rename(path, filepath.Join(dir, PreviousRecordName)); err != nil {
			return err
		}
	}
	return draft.Commit()
}

func withoutPath(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return cause.Err
	}
	return err
}

// holdsAnotherRun is false when a run is drawn again in its own folder, even at another price.
func holdsAnotherRun(path string, run *record.Run) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	earlier, err := record.Read(path)
	if err != nil || !earlier.Date.Equal(run.Date) || earlier.Seed != run.Seed {
		return true
	}
	earlier.Context, earlier.Price, earlier.Currency = run.Context, run.Price, run.Currency
	before, now := sha256.New(), sha256.New()
	return errors.Join(earlier.Write(before), run.Write(now)) != nil || !bytes.Equal(before.Sum(nil), now.Sum(nil))
}
