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

// The files that hold the record in a folder of results, and the record that it replaced.
const (
	RecordName         = "run.json"
	PreviousRecordName = "run.previous.json"
)

// saveRecord touches the earlier record only once a copy of that is whole on the disk.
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
			return fmt.Errorf("the earlier record is kept, and this one is not saved: %w", err)
		}
	}
	if err := f.dir.Write(map[string][]byte{RecordName: text.Bytes()}); err != nil {
		return fmt.Errorf("any earlier record is kept, and this one is not saved: %w", err)
	}
	return nil
}

// read is nil for anything but a record.
func (f *Folder) read(name string) *record.Run {
	run, _ := record.Read(f.dir.File(name))
	return run
}

// keepsPrevious is true while the previous record is the best of the three, so that no row of bad runs pushes a good one out.
func (f *Folder) keepsPrevious(current, next *record.Run) bool {
	previous := f.read(PreviousRecordName)
	return previous != nil && worth(previous) > max(worth(current), worth(next))
}

// worth puts a run that passed above one that failed, and that above one that is not whole.
func worth(run *record.Run) int {
	return slices.Index([]string{record.Fail, record.Pass}, completed(run, "").Verdict.Outcome)
}

// isAnotherRun is false when a run is drawn again in its own folder, even at another price.
func isAnotherRun(earlier, run *record.Run) bool {
	if !earlier.Date.Equal(run.Date) || earlier.Seed != run.Seed {
		return true
	}
	repriced := *earlier
	repriced.Context, repriced.Price, repriced.Currency = run.Context, run.Price, run.Currency
	before, now := sha256.New(), sha256.New()
	return errors.Join(repriced.Write(before), run.Write(now)) != nil || !bytes.Equal(before.Sum(nil), now.Sum(nil))
}
