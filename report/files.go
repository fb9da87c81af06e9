package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
)

const (
	chartFolder = "charts"
	tableFolder = "tables"
	badgeFolder = "badges"
	profileFile = "startup.pprof"
)

// Documents are the files that every run has, beside its record.
var Documents = []string{"report.md", "report.html", "method.md", "junit.xml", "benchstat.txt"}

func filesOfTable(id string, hasChart bool) []string {
	names := []string{tableFolder + "/" + id + ".csv", tableFolder + "/" + id + ".md", tableFolder + "/" + id + ".tex"}
	for _, format := range chart.Formats {
		if hasChart {
			names = append(names, chartFolder+"/"+id+"."+format)
		}
	}
	return names
}

// Files draws the documents, and each table and chart, by their paths in a folder of results.
func (r *Report) Files() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	add := func(name string, write func(io.Writer) error) {
		var content bytes.Buffer
		if failure := write(&content); failure != nil {
			err = errors.Join(err, failure)
			return
		}
		files[name] = content.Bytes()
	}
	writers := []func(io.Writer) error{writeString(r.markdown(true)), r.WriteHTML, r.WriteMethod, r.WriteJUnit, r.WriteBenchstat}
	for i, write := range writers {
		add(Documents[i], write)
	}
	if len(r.having(isExplained)) > 0 {
		add(profileFile, r.WritePprof)
	}
	for _, t := range r.tables {
		add(tableFolder+"/"+t.id+".csv", t.writeCSV)
		if t.onRequest {
			continue
		}
		add(tableFolder+"/"+t.id+".md", writeString(t.markdownAlone()))
		add(tableFolder+"/"+t.id+".tex", writeString(t.latex(r.style().Width)))
		if t.chart == nil {
			continue
		}
		for _, format := range chart.Formats {
			add(chartFolder+"/"+t.id+"."+format, func(w io.Writer) error { return r.drawAlone(w, t, format) })
		}
	}
	for name, target := range r.badgeFiles() {
		add(badgeFolder+"/"+name, func(w io.Writer) error { return chart.WriteBadge(w, target.Name, badgeText(target)) })
	}
	return files, err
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

func writeString(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// BadgePattern matches the badges in a folder of results.
const BadgePattern = badgeFolder + "/*" + badgeEnding

// PossibleFiles lists the tables and charts that a run with these measurements could have.
func PossibleFiles(measures func(names ...string) bool) (names []string) {
	for _, id := range possibleTables(measures) {
		names = append(names, filesOfTable(id, true)...)
	}
	if measures("profile") {
		names = append(names, profileFile)
	}
	return names
}

// FileNames lists the tables and charts that this run has.
func (r *Report) FileNames() (names []string) {
	for _, t := range r.tables {
		names = append(names, filesOfTable(t.id, t.chart != nil)...)
	}
	if len(r.having(isExplained)) > 0 {
		names = append(names, profileFile)
	}
	return names
}
