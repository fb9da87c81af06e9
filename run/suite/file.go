// Package suite reads a suite file into the entries of a plan.
package suite

import (
	"time"

	"github.com/mcpfine/mcpfine/bench"
	"github.com/mcpfine/mcpfine/run/plan"
)

// Version is the suite file format that this release reads.
const Version = 1

// File is a suite file.
type File struct {
	Version  int  `yaml:"version"`
	Runs     int  `yaml:"runs"`
	Warmup   *int `yaml:"warmup"`
	Defaults `yaml:",inline"`
	Targets  []*Entry `yaml:"targets"`
	Figures  []Figure `yaml:"figures"`
}

// Figure is one chart or table to write, in the format of its file's ending. The other keys are the flags of report.
type Figure struct {
	File    string            `yaml:"file"`
	Chart   string            `yaml:"chart"`
	Table   string            `yaml:"table"`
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

// Defaults can be given for the whole file and again for one entry.
type Defaults struct {
	Measure            []string      `yaml:"measure"`
	Era                string        `yaml:"era"`
	Timeout            time.Duration `yaml:"timeout"`
	ClientCapabilities []string      `yaml:"client_capabilities"`
	Budgets            Budgets       `yaml:"budgets"`
	Load               Loading       `yaml:"load"`
	Models             []string      `yaml:"models"`
	FailOnRefusal      bool          `yaml:"fail_on_refusal"`
}

// Entry is one server. It gives one row, or one for each launcher.
type Entry struct {
	Name   string            `yaml:"name"`
	Labels map[string]string `yaml:"labels"`

	Server   string   `yaml:"server"`
	Variants []string `yaml:"variants"`
	Package  string   `yaml:"package"`
	Bin      string   `yaml:"bin"`
	Command  Words    `yaml:"command"`
	URL      string   `yaml:"url"`
	Saved    string   `yaml:"saved"`
	Project  string   `yaml:"project"`

	Launchers []string          `yaml:"launchers"`
	Args      []string          `yaml:"args"`
	Env       map[string]string `yaml:"env"`
	Dir       string            `yaml:"dir"`
	Headers   map[string]string `yaml:"headers"`
	Transport string            `yaml:"transport"`

	Defaults `yaml:",inline"`
	Calls    []Call            `yaml:"calls"`
	Checks   []string          `yaml:"checks"`
	Allow    []string          `yaml:"allow"`
	Tokens   map[string]string `yaml:"tokens"`
	// Extra entries are measured only when all are asked for.
	Extra        bool     `yaml:"extra"`
	ExtraMeasure []string `yaml:"extra_measure"`

	Group      string `yaml:"group"`
	MoreRounds int    `yaml:"more_rounds"`
}

// Call names a real tool to call.
type Call struct {
	Tool      string      `yaml:"tool"`
	Arguments JSON        `yaml:"arguments"`
	Repeat    int         `yaml:"repeat"`
	Expect    Expectation `yaml:"expect"`
}

// Loading says how to load a server.
type Loading struct {
	Duration    time.Duration `yaml:"duration"`
	Concurrency int           `yaml:"concurrency"`
	Rate        float64       `yaml:"rate"`
	Session     bool          `yaml:"session"`
	// Calls stand in for the entry's own.
	Calls []Call `yaml:"calls"`
}

func (l Loading) planned() plan.Load {
	return plan.Load{Duration: l.Duration, Concurrency: l.Concurrency, Rate: l.Rate, Session: l.Session, Calls: plannedCalls(l.Calls)}
}

func plannedCalls(given []Call) (calls []bench.Call) {
	for _, call := range given {
		calls = append(calls, bench.Call{
			Tool: call.Tool, Arguments: []byte(call.Arguments), Repeat: call.Repeat,
			Expect: string(call.Expect),
		})
	}
	return calls
}

func (d Defaults) client() plan.Client {
	return plan.Client{Era: d.Era, Timeout: d.Timeout, ClientCapabilities: d.ClientCapabilities}
}

// planned is the entry with the file's defaults filled in.
func (e *Entry) planned(file Defaults) plan.Entry {
	return plan.Entry{
		Name:          e.Name,
		Labels:        e.Labels,
		Incident:      e.Server,
		Variants:      e.Variants,
		Package:       e.Package,
		Bin:           e.Bin,
		Command:       e.Command,
		URL:           e.URL,
		Saved:         e.Saved,
		Project:       e.Project,
		Launchers:     e.Launchers,
		Args:          e.Args,
		Env:           e.Env,
		Dir:           e.Dir,
		Headers:       e.Headers,
		Transport:     e.Transport,
		Client:        file.client().Under(e.client()),
		Measure:       plan.FirstGiven(e.Measure, file.Measure),
		Budgets:       plan.Layered(file.Budgets, e.Budgets),
		Load:          e.Load.planned().Or(file.Load.planned()),
		Calls:         plannedCalls(e.Calls),
		Models:        plan.FirstGiven(e.Models, file.Models),
		FailOnRefusal: e.FailOnRefusal || file.FailOnRefusal,
		Checks:        e.Checks,
		Allow:         e.Allow,
		Tokens:        e.Tokens,
		Group:         e.Group,
		MoreRounds:    e.MoreRounds,
		Extra:         e.Extra,
		ExtraMeasure:  e.ExtraMeasure,
	}
}
