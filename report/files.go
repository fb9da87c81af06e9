package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/chart"
	"github.com/mcpfine/mcpfine/report/format"
	"github.com/mcpfine/mcpfine/report/section"
)

const (
	chartFolder = "charts"
	tableFolder = "tables"
	badgeFolder = "badges"
	profileFile = "startup.pprof"
)

// Documents lists the files that --out writes for every run, in addition to the record.
var Documents = append([]string{"report.md", "method.md"}, slices.Sorted(maps.Keys(documentFormats))...)

var documentFormats = map[string]string{"report.html": "html", "junit.xml": "junit", "benchstat.txt": "benchstat"}

func filesOfTable(id string, hasChart bool) []string {
	names := []string{tableFolder + "/" + id + ".csv", tableFolder + "/" + id + ".md", tableFolder + "/" + id + ".tex"}
	for _, ending := range chart.Formats {
		if hasChart {
			names = append(names, chartFolder+"/"+id+"."+ending)
		}
	}
	return names
}

// Files renders the documents, tables and charts. The keys are their paths in the --out folder.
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
	add("report.md", writeString(r.markdown(chartFolder)))
	add("method.md", writeString(r.wholeMethod()))
	for name, written := range documentFormats {
		add(name, func(w io.Writer) error { return r.writeAs(written, w) })
	}
	if len(r.Having(section.IsProfiled)) > 0 {
		add(profileFile, func(w io.Writer) error { return r.writeAs("pprof", w) })
	}
	for _, t := range r.tables {
		add(tableFolder+"/"+t.ID+".csv", func(w io.Writer) error { return format.CSV(t, w) })
		if t.OnRequest {
			continue
		}
		add(tableFolder+"/"+t.ID+".md", writeString(format.Markdown(t)))
		add(tableFolder+"/"+t.ID+".tex", writeString(format.LaTeX(t, r.style().Width)))
		if t.Chart == nil {
			continue
		}
		for _, ending := range chart.Formats {
			add(chartFolder+"/"+t.ID+"."+ending, func(w io.Writer) error { return r.drawAlone(w, t, ending) })
		}
	}
	for _, target := range r.Given.Targets {
		for _, run := range target.Hosts {
			for moment, body := range run.Requests {
				files[fmt.Sprintf("%s%s/%s.%s.json", RequestFolder, target.ID, fileStem(target.HostKey(run)), moment)] = body
			}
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
	for _, target := range r.Having(section.HasTools) {
		stem := fileStem(target.Name)
		name := stem + badgeEnding
		for n := 2; files[name] != nil; n++ {
			name = fmt.Sprint(stem, "-", n, badgeEnding)
		}
		files[name] = target
	}
	return files
}

// fileStem turns a target's name into a short, safe file name.
func fileStem(name string) string {
	stem := strings.Trim(unsafeInFileName.ReplaceAllString(strings.ToLower(name), "-"), "-.")
	if stem == "" {
		return "server"
	}
	return fmt.Sprintf("%.80s", stem)
}

func badgeText(target *record.Target) string {
	tokens := show.Plural(cmp.Or(target.Tools.ModelTokens, target.Tools.Tokens), "token")
	switch {
	case !section.IsTimed(target):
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

// RequestFolder holds the requests that hosts sent. They are not in the record, so report cannot write them again.
const RequestFolder = "requests/"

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
