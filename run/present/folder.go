package present

import (
	"errors"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/internal/outdir"
)

// Folder is the folder of --out, which is this run's alone until it is closed.
type Folder struct {
	dir *outdir.Dir
}

// OpenFolder takes a folder's lock, and refuses one in which any run would replace somebody else's file. Close must follow.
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

// Close gives the lock up.
func (f *Folder) Close() { f.dir.Close() }

// Foresee refuses a folder in which a run with these measurements could replace somebody else's file.
func (f *Folder) Foresee(measures func(names ...string) bool) error {
	return f.dir.Check(report.PossibleFiles(measures)...)
}

// adoptRecords takes over a run record that is not on the folder's list, such as one that was copied there. The next run keeps
// it as the previous record.
func (f *Folder) adoptRecords() {
	if !f.dir.Exists(RecordName) || f.dir.Owns(RecordName) || f.read(RecordName) == nil {
		return
	}
	f.dir.Adopt(RecordName)
	if f.read(PreviousRecordName) != nil {
		f.dir.Adopt(PreviousRecordName)
	}
}

// save writes the record, the report, and each table and chart. The record goes first, since all else can be drawn
// again from it. The tables and charts of an earlier run go, lest they be taken for this one's.
func (f *Folder) save(run *record.Run, r *report.Report) error {
	earlier := f.read(RecordName)
	isDrawnAgain := earlier != nil && !isAnotherRun(earlier, run)
	if err := f.saveRecord(earlier, run); err != nil {
		return err
	}
	if options := r.Options; options.Chart != "" || len(options.Tables) > 0 { // these were for the one piece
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
