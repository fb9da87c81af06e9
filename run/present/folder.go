package present

import (
	"errors"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/internal/outdir"
)

// Folder is the --out folder. It is locked until it is closed.
type Folder struct {
	dir *outdir.Dir
}

// OpenFolder locks a folder, and returns an error if any run would overwrite the user's own files there. The caller must call Close.
func OpenFolder(path string) (*Folder, error) {
	dir, err := outdir.Open(path)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	f.adoptRecords()
	if err := dir.Check(append([]string{RecordName}, report.Documents...)...); err != nil {
		f.Close()
		return nil, err
	}
	if dir.Exists(RecordName) {
		if err := dir.Check(PreviousRecordName); err != nil {
			f.Close()
			return nil, err
		}
	}
	return f, nil
}

// Close releases the lock.
func (f *Folder) Close() { f.dir.Close() }

// CheckAhead returns an error if a run with these measurements could overwrite the user's own files.
func (f *Folder) CheckAhead(measures func(names ...string) bool) error {
	return f.dir.Check(report.PossibleFiles(measures)...)
}

// adoptRecords treats a run record that is not on the folder's list, such as one that was copied there, as written by mcpfine.
// The next run then keeps it as the previous record.
func (f *Folder) adoptRecords() {
	if !f.dir.Exists(RecordName) || f.dir.Owns(RecordName) || f.read(RecordName) == nil {
		return
	}
	f.dir.Adopt(RecordName)
	if f.read(PreviousRecordName) != nil {
		f.dir.Adopt(PreviousRecordName)
	}
}

// save writes the record, the report, and every table and chart. The record is written first, because everything else can be
// regenerated from it. Tables and charts of an earlier run are removed, so that they are not mistaken for this run's.
func (f *Folder) save(run *record.Run, r *report.Report) error {
	earlier := f.read(RecordName)
	isDrawnAgain := earlier != nil && !isAnotherRun(earlier, run)
	if err := f.saveRecord(earlier, run); err != nil {
		return err
	}
	if options := r.Options; options.Chart != "" || len(options.Tables) > 0 { // these options only apply to stdout
		options.Chart, options.Tables, options.Title, options.Columns = "", nil, nil, nil
		r, _ = Report(run, options)
	}
	files, undrawn := r.Files()
	isKept := func(name string) bool {
		_, isNew := files[name]
		return isNew || name == RecordName || name == PreviousRecordName || isDrawnAgain && strings.HasPrefix(name, report.RequestFolder)
	}
	return errors.Join(undrawn, f.dir.Write(files), f.dir.Prune(isKept))
}
