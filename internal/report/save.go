package report

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/mcpfine/mcpfine/internal/chart"
)

const (
	chartFolder = "charts"
	tableFolder = "tables"
)

// Save writes the record, the report, and each table and chart into a folder. The record goes first,
// since all else can be drawn again from it.
func (r *Report) Save(dir string) error {
	var failures []error
	save := func(name string, write func(io.Writer) error) {
		var content bytes.Buffer
		path := filepath.Join(dir, name)
		err := errors.Join(write(&content), os.MkdirAll(filepath.Dir(path), 0o755))
		if err == nil {
			err = os.WriteFile(path, content.Bytes(), 0o644)
		}
		failures = append(failures, err)
	}
	if save("run.json", r.run.Write); failures[0] != nil {
		return failures[0]
	}
	removeEarlierFiles(dir)
	whole := *r
	whole.Tables = nil
	save("report.md", writeString(whole.markdown(true)))
	save("junit.xml", r.WriteJUnit)
	save("benchstat.txt", r.WriteBenchstat)
	for _, t := range r.tables {
		save(filepath.Join(tableFolder, t.id+".csv"), t.writeCSV)
		save(filepath.Join(tableFolder, t.id+".md"), writeString(t.markdown()))
		if t.chart == nil {
			continue
		}
		for _, format := range chart.Formats {
			save(filepath.Join(chartFolder, t.id+"."+format), func(w io.Writer) error { return chart.Write(w, t.chart, format) })
		}
	}
	return errors.Join(failures...)
}

// removeEarlierFiles deletes the tables and charts of an earlier run, lest they be taken for this
// one's. It goes by their names, and leaves any other file alone.
func removeEarlierFiles(dir string) {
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
