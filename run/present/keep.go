package present

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mcpfine/mcpfine/bench/record"
)

// The names of the record in an --out folder, and of the record that it replaced.
const (
	RecordName         = "run.json"
	PreviousRecordName = "run.previous.json"
)

// saveRecord writes the record. It only overwrites an earlier record after a complete copy of it is on disk.
func (f *Folder) saveRecord(earlier, run *record.Run) error {
	var text bytes.Buffer
	if err := errors.Join(run.Write(&text), f.dir.Check(RecordName)); err != nil {
		return err
	}
	if earlier != nil && isAnotherRun(earlier, run) && !f.keepsPrevious(earlier, run) {
		saved, err := os.ReadFile(f.dir.File(RecordName))
		if err == nil {
			err = f.dir.Write(map[string][]byte{PreviousRecordName: saved})
		}
		if err != nil {
			return fmt.Errorf("this run was not saved, and the earlier run.json is unchanged: %w", err)
		}
	}
	if err := f.dir.Write(map[string][]byte{RecordName: text.Bytes()}); err != nil {
		return fmt.Errorf("this run was not saved, and any earlier run.json is unchanged: %w", err)
	}
	return nil
}

// read returns the record in a file, or nil if the file is not a record.
func (f *Folder) read(name string) *record.Run {
	run, _ := record.Read(f.dir.File(name))
	return run
}

// keepsPrevious reports whether the previous record is the best of the three, so that a series of bad runs cannot displace a good one.
func (f *Folder) keepsPrevious(current, next *record.Run) bool {
	previous := f.read(PreviousRecordName)
	return previous != nil && worth(previous) > max(worth(current), worth(next))
}

// worth ranks a run that passed above one that failed, and both above an incomplete run.
func worth(run *record.Run) int {
	return slices.Index([]string{record.Fail, record.Pass}, completed(run, "").Verdict.Outcome)
}

// isAnotherRun reports whether two records come from different runs. A different --price or --context does not count.
func isAnotherRun(earlier, run *record.Run) bool {
	if !earlier.Date.Equal(run.Date) || earlier.Seed != run.Seed {
		return true
	}
	repriced := *earlier
	repriced.Context, repriced.Price, repriced.Currency = run.Context, run.Price, run.Currency
	before, now := sha256.New(), sha256.New()
	return errors.Join(repriced.Write(before), run.Write(now)) != nil || !bytes.Equal(before.Sum(nil), now.Sum(nil))
}
