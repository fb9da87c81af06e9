package present

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/report"
	"github.com/mcpfine/mcpfine/run/internal/outdir"
)

// Folder is the folder of --out, which is this run's alone until it is closed.
type Folder struct {
	dir *outdir.Dir
	// unlisted has the files that were drawn with the record that is there, by a release that kept no list.
	unlisted []string
}

// OpenFolder takes a folder's lock, and refuses one in which any run would replace somebody else's file. Close must follow.
func OpenFolder(path string) (*Folder, error) {
	dir, err := outdir.Open(path)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	f.adoptRecords()
	if err := f.check(slices.Concat([]string{RecordName}, report.Documents)); err != nil {
		f.Close()
		return nil, err
	}
	if dir.Exists(RecordName) {
		if err := f.check([]string{PreviousRecordName}); err != nil {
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
	return f.check(report.PossibleFiles(measures))
}

func (f *Folder) check(names []string) error {
	return f.dir.Check(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(f.unlisted, name) })...)
}

// adoptRecords makes a folder usable whose record is not on its list, as the first two releases left theirs.
// Nothing tells for sure which of its files were edited, so they are set aside when their turn comes, and never deleted.
func (f *Folder) adoptRecords() {
	if !f.dir.Exists(RecordName) || f.dir.Owns(RecordName) {
		return
	}
	run := f.read(RecordName)
	if run == nil {
		return
	}
	f.dir.Adopt(RecordName)
	if f.read(PreviousRecordName) != nil {
		f.dir.Adopt(PreviousRecordName)
	}
	r, _ := Report(run, report.Options{})
	badges, _ := fs.Glob(os.DirFS(f.dir.Path), report.BadgePattern)
	f.unlisted = f.writtenTogether(slices.Concat(report.Documents, badges, r.FileNames()))
}

// writtenTogether picks the unlisted files that are about as old as most of them. The others are the user's, or were edited.
func (f *Folder) writtenTogether(names []string) (together []string) {
	const longestWriting = 2 * time.Minute
	times := map[string]time.Time{}
	for _, name := range append(names, RecordName) {
		if info, err := os.Lstat(f.dir.File(name)); err == nil && info.Mode().IsRegular() {
			times[name] = info.ModTime()
		}
	}
	if len(times) <= len(report.Documents) { // a release writes more than that, so the record was put here by hand
		return nil
	}
	usual := slices.SortedFunc(maps.Values(times), time.Time.Compare)[len(times)/2]
	for _, name := range names {
		if written, exists := times[name]; exists && written.Sub(usual).Abs() < longestWriting && !f.dir.Owns(name) {
			together = append(together, name)
		}
	}
	return together
}

// save writes the record, the report, and each table and chart. The record goes first, since all else can be drawn
// again from it. The tables and charts of an earlier run go, lest they be taken for this one's.
func (f *Folder) save(run *record.Run, r *report.Report) error {
	if len(f.unlisted) > 0 {
		aside, err := f.dir.SetAside(f.unlisted)
		if err != nil {
			return err
		}
		notice := "an earlier release wrote to " + r.Options.Dir + ". Its tables and charts are now in " + aside + ", which you may delete"
		if r.Options.Warn != nil {
			r.Options.Warn(notice)
		}
		f.unlisted = nil
	}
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
