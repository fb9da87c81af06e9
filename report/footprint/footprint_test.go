package footprint

import (
	"fmt"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/report/section"
)

func target(name string, f record.Footprint) *record.Target {
	return &record.Target{Name: name, Asked: []string{"footprint"}, Footprint: &f}
}

func headlines(view string, targets ...*record.Target) []string {
	run := &record.Run{View: view, Targets: targets}
	return totals(&section.Run{Given: run, Whole: run, Shown: run}).Headlines
}

func TestHeadlineStatesTheInstallSize(t *testing.T) {
	for want, f := range map[string]record.Footprint{
		"s takes 2.00 MB on disk, and loads 3 of its 9 packages at startup.":       {Bytes: 2e6, Packages: new(9), LoadedPackages: new(3)},
		"s takes 2.00 MB on disk, with 1 package. It loads no package at startup.": {Bytes: 2e6, Packages: new(1), LoadedPackages: new(0)},
		"s takes 2.00 MB on disk, with 9 packages.":                                {Bytes: 2e6, Packages: new(9)},
		"s takes 2.00 MB on disk.":                                                 {Bytes: 2e6, Packages: new(0), LoadedPackages: new(0)},
		"The container image of s is 2.00 MB.":                                     {Bytes: 2e6, Image: true},
	} {
		testenv.Equal(t, headlines(record.ViewTables, target("s", f)), []string{want})
	}
}

func TestManyServersShareOneHeadline(t *testing.T) {
	var targets []*record.Target
	for i := range int64(maxSentences + 1) {
		targets = append(targets, target(fmt.Sprint("s", i), record.Footprint{Bytes: (i + 1) * 1e6}))
	}
	testenv.Equal(t, len(headlines(record.ViewTables, targets...)), 1)
}

func TestOtherCommandsGetNoFootprintHeadline(t *testing.T) {
	s := target("s", record.Footprint{Bytes: 2e6})
	testenv.Equal(t, len(headlines(record.ViewCompare, s)), 0)
	s.Asked = append(s.Asked, "startup")
	testenv.Equal(t, len(headlines(record.ViewTables, s)), 0)
}
