// Package export writes a run in the formats of other tools.
package export

import (
	"encoding/xml"
	"io"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/report/section"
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

func (s *junitSuite) add(f finding.Finding) {
	c := junitCase{Class: show.Inert(f.Subject), Name: show.Inert(f.Name)}
	outcome := &junitOutcome{Message: show.Inert(f.Detail)}
	switch f.Outcome {
	case record.Pass:
		c.Output, outcome = outcome.Message, nil
	case record.Skip:
		outcome.XMLName.Local = "skipped"
		s.Skipped++
	case record.Fail:
		outcome.XMLName.Local = "failure"
		s.Failures++
	default:
		outcome.XMLName.Local = "error"
		s.Errors++
	}
	c.Outcome = outcome
	s.Tests++
	s.Cases = append(s.Cases, c)
}

// JUnit writes a test case for each finding behind the verdict. A finding that makes the run fail is included
// even if --select hides its target.
func JUnit(r *section.Run, findings []finding.Finding, w io.Writer) error {
	suite := &junitSuite{Name: "mcpfine"}
	for _, f := range findings {
		if f.IsAdverse() || f.TargetID == "" || r.Shown.Target(f.TargetID) != nil {
			suite.add(f)
		}
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   *junitSuite
	}{Suite: suite}, "", " ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}
