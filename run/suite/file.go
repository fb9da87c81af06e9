// Package suite reads a suite file into the entries of a plan.
package suite

import (
	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/run/plan"
)

// ProjectFile is the suite file that commands use when they are given a folder, or no target.
const ProjectFile = "mcpfine.yaml"

// Version is the suite file format that this release reads.
const Version = 1

// File is a suite file.
type File struct {
	Version int  `yaml:"version"`
	Runs    int  `yaml:"runs"`
	Warmup  *int `yaml:"warmup"`
	// Build is the shell command that installs and builds a fresh checkout, for compare and history. It runs in the file's folder.
	Build string `yaml:"build"`
	// FailOnBreaking makes compare fail on breaking changes.
	FailOnBreaking bool `yaml:"fail_on_breaking"`
	// Request and Budgets are the defaults for every entry.
	bench.Request `yaml:",inline"`
	Budgets       Budgets  `yaml:"budgets"`
	Targets       []*Entry `yaml:"targets"`
	Figures       []Figure `yaml:"figures"`
}

// Figure is a chart or table to write. The file's extension selects the format. The other keys correspond to the flags of report.
type Figure struct {
	File    string            `yaml:"file"`
	Chart   string            `yaml:"chart"`
	Table   string            `yaml:"table"`
	Method  bool              `yaml:"method"`
	Title   *string           `yaml:"title"`
	Labels  map[string]string `yaml:"labels"`
	Columns []string          `yaml:"columns"`
	Select  []string          `yaml:"select"`
	Sort    string            `yaml:"sort"`
	Reverse bool              `yaml:"reverse"`
	Top     int               `yaml:"top"`
	Width   string            `yaml:"width"`
	Theme   string            `yaml:"theme"`
}

// Entry is a plan entry, plus the keys that have a special syntax in a suite file.
type Entry struct {
	plan.Entry `yaml:",inline"`
	Command    Words   `yaml:"command"`
	Budgets    Budgets `yaml:"budgets"`
}

// planned returns the entry with the file's defaults filled in.
func (e *Entry) planned(file *File) plan.Entry {
	entry := e.Entry
	entry.Request = file.OverriddenBy(e.Request)
	entry.Command, entry.Budgets = e.Command, bench.Layered(file.Budgets, e.Budgets)
	return entry
}
