package report

import (
	"encoding/xml"
	"io"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/finding"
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

func (s *junitSuite) add(finding finding.Finding) {
	c := junitCase{Class: show.Inert(finding.Subject), Name: show.Inert(finding.Name)}
	outcome := &junitOutcome{Message: show.Inert(finding.Detail)}
	switch finding.Outcome {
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

// WriteJUnit writes a test case for each finding that the verdict rests on. One that decides the
// verdict stays even if its target is not shown.
func (r *Report) WriteJUnit(w io.Writer) error {
	suite := &junitSuite{Name: "mcpfine"}
	for _, finding := range r.findings {
		decides := finding.Outcome != record.Pass && finding.Outcome != record.Skip
		if decides || finding.TargetID == "" || r.run.Target(finding.TargetID) != nil {
			suite.add(finding)
		}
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
