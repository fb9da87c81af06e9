package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/show"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string `xml:"classname,attr"`
	Name    string `xml:"name,attr"`
	Outcome *junitOutcome
	Output  string `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	XMLName xml.Name
	Message string `xml:"message,attr"`
}

// add appends a case. Its element is failure, error or skipped, or empty for a pass.
func (s *junitSuite) add(target, name, element, message string) {
	c := junitCase{Class: show.Inert(target), Name: show.Inert(name), Output: show.Inert(message)}
	if count := map[string]*int{"failure": &s.Failures, "error": &s.Errors, "skipped": &s.Skipped}[element]; count != nil {
		*count++
		c.Outcome, c.Output = &junitOutcome{xml.Name{Local: element}, c.Output}, ""
	}
	s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
}

// WriteJUnit writes a test case for each target, gated metric, budget and check.
func (r *Report) WriteJUnit(w io.Writer) error {
	suite := &junitSuite{Name: "mcpfine"}
	for _, target := range r.run.Targets {
		switch {
		case target.Error != nil:
			suite.add(target.Name, "measured", "error", target.Error.Error())
		case target.Skipped != "":
			suite.add(target.Name, "measured", "skipped", target.Skipped)
		default:
			suite.add(target.Name, "measured", "", "")
		}
		for _, c := range target.Checks {
			suite.addCheck(target.Name, c)
		}
	}
	for _, caution := range r.cautions() {
		suite.add("run", "whole", "skipped", caution)
	}
	if r.run.Gate != nil {
		suite.addGate(r.run.Gate)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   *junitSuite
	}{Suite: suite}, "", " ")
	if err != nil {
		return err
	}
	return writeString(xml.Header + string(text) + "\n")(w)
}

func (s *junitSuite) addGate(gate *record.Gate) {
	for _, c := range gate.Comparisons {
		if c.Problem != "" {
			s.add(c.Name, "compared", "error", c.Problem)
		}
		for _, change := range c.Changes {
			element := map[string]string{record.Regression: "failure", record.Inconclusive: "skipped"}[change.Verdict]
			if change.Advisory {
				element = "skipped"
			}
			s.add(c.Name, change.Metric, element, changeText(change))
		}
	}
	for _, b := range gate.Budgets {
		s.add(b.Target, "budget "+b.Metric, map[string]string{record.Fail: "failure", record.NotMeasured: "error"}[b.Verdict], budgetText(b))
	}
}

// A failure that does not block, such as a SHOULD, is shown as skipped, so that it is seen and fails nothing.
func (s *junitSuite) addCheck(target string, c record.Check) {
	element, message := "skipped", c.Detail
	if isFailure(c) {
		message = fmt.Sprintf("%s: %s %s. %s Request: %s Reply: %s", levelText(c), c.Rule, c.Detail, c.Fix, c.Request, c.Reply)
	}
	if c.Blocking {
		element = "failure"
	} else if c.Outcome == record.Pass {
		element = ""
	}
	s.add(target, c.ID, element, message)
}
