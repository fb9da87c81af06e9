package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/report/chart"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

const (
	chartFolder = "charts"
	tableFolder = "tables"
	badgeFolder = "badges"
	profileFile = "startup.pprof"
)

// Save writes the record, the report, and each table and chart into a folder. The record goes first,
// since all else can be drawn again from it.
func (r *Report) Save(dir string) error {
	if err := saveRecord(dir, r.given); err != nil {
		return err
	}
	var failures []error
	save := func(name string, write func(io.Writer) error) {
		failures = append(failures, saveFile(filepath.Join(dir, name), write))
	}
	removeEarlierFiles(dir)
	options := r.Options
	if options.Chart != "" || len(options.Tables) > 0 { // these were for the one piece
		options.Chart, options.Tables, options.Title, options.Columns = "", nil, nil, nil
		r, _ = New(r.given, options)
	}
	save("report.md", writeString(r.markdown(true)))
	save("report.html", r.WriteHTML)
	save("method.md", r.WriteMethod)
	save("junit.xml", r.WriteJUnit)
	save("benchstat.txt", r.WriteBenchstat)
	if len(r.having(isExplained)) > 0 {
		save(profileFile, r.WritePprof)
	}
	for _, t := range r.tables {
		save(filepath.Join(tableFolder, t.id+".csv"), t.writeCSV)
		if t.onRequest {
			continue
		}
		save(filepath.Join(tableFolder, t.id+".md"), writeString(t.markdownAlone()))
		save(filepath.Join(tableFolder, t.id+".tex"), writeString(t.latex(r.style().Width)))
		if t.chart == nil {
			continue
		}
		for _, format := range chart.Formats {
			save(filepath.Join(chartFolder, t.id+"."+format),
				func(w io.Writer) error { return chart.Write(w, r.figure(t, true), r.style(), format) })
		}
	}
	for name, target := range r.badgeFiles() {
		save(filepath.Join(badgeFolder, name), func(w io.Writer) error { return chart.WriteBadge(w, target.Name, badgeText(target)) })
	}
	return errors.Join(failures...)
}

// saveFile makes the content first, so that a failure to make it leaves no half-written file.
func saveFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := errors.Join(write(&content), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return textfile.Write(path, content.Bytes())
}

var unsafeInFileName = regexp.MustCompile(`[^a-z0-9_.+]+`)

const badgeEnding = ".badge.svg"

func (r *Report) badgeFiles() map[string]*record.Target {
	files := map[string]*record.Target{}
	for _, target := range r.having(hasTools) {
		stem := fileStem(target.Name)
		name := stem + badgeEnding
		for n := 2; files[name] != nil; n++ {
			name = fmt.Sprint(stem, "-", n, badgeEnding)
		}
		files[name] = target
	}
	return files
}

// fileStem makes a target's name safe and short enough to name a file.
func fileStem(name string) string {
	stem := strings.Trim(unsafeInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-.")
	if stem == "" {
		return "server"
	}
	return fmt.Sprintf("%.80s", stem)
}

func badgeText(target *record.Target) string {
	tokens := show.Plural(target.Tools.Tokens, "token")
	switch {
	case !isTimed(target):
		return tokens
	case target.IsConnection():
		return tokens + ", connects in " + show.MS(target.Startup.MedianMS)
	default:
		return tokens + ", starts in " + show.MS(target.Startup.MedianMS)
	}
}

// removeEarlierFiles deletes the tables and charts of an earlier run, lest they be taken for this
// one's. It goes by their names, and leaves any other file alone.
func removeEarlierFiles(dir string) {
	_ = os.Remove(filepath.Join(dir, profileFile))
	badges, _ := fs.Glob(os.DirFS(dir), badgeFolder+"/*"+badgeEnding)
	for _, badge := range badges {
		_ = os.Remove(filepath.Join(dir, badge))
	}
	for _, section := range sections {
		for _, folder := range []string{tableFolder, chartFolder} {
			for _, format := range append([]string{"csv", "md", "tex"}, chart.Formats...) {
				_ = os.Remove(filepath.Join(dir, folder, section.id+"."+format))
			}
		}
	}
}

func writeString(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}
