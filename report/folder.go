package report

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/mcpfine/mcpfine/report/internal/outdir"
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
	if err := f.check(slices.Concat([]string{RecordName}, documents)); err != nil {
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
	var names []string
	for _, id := range possibleTables(measures) {
		names = append(names, filesOfTable(id, true)...)
	}
	if measures("profile") {
		names = append(names, profileFile)
	}
	return f.check(names)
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
	r, _ := New(run, Options{})
	badges, _ := fs.Glob(os.DirFS(f.dir.Path), badgeFolder+"/*"+badgeEnding)
	drawn := slices.Concat(documents, badges)
	for _, t := range r.tables {
		drawn = append(drawn, filesOfTable(t.id, t.chart != nil)...)
	}
	if len(r.having(isExplained)) > 0 {
		drawn = append(drawn, profileFile)
	}
	f.unlisted = f.writtenTogether(drawn)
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
	if len(times) <= len(documents) { // a release writes more than that, so the record was put here by hand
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
