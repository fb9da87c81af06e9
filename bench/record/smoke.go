package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Smoke is the result of calling every tool while the server's backend fails.
type Smoke struct {
	Tools    []SmokeTool    `json:"tools"`
	Findings []SmokeFinding `json:"findings"`
	// Warnings has results that may be problems, but that a correct tool can also produce. They never fail a run.
	Warnings []SmokeFinding `json:"warnings,omitempty"`
	Hosts    []SmokeHost    `json:"hosts,omitempty"`
	// TimeoutMS is how long mcpfine waited for a call.
	TimeoutMS float64 `json:"timeout_ms"`
}

// SmokeTool is one tool in a smoke test.
type SmokeTool struct {
	Tool      string         `json:"tool"`
	Arguments jsontext.Value `json:"arguments"`
	// Requests has the first requests that the tool sent to a backend that answered with HTTP 500.
	Requests []Request `json:"requests"`
	// NotTested is the reason why the tool did not reach the backend. It is empty for a tool that was tested.
	NotTested string `json:"not_tested,omitzero"`
	// TestedInBase marks a tool that was not tested, although it was tested in the base of a comparison.
	TestedInBase bool `json:"tested_in_base,omitzero"`
}

// The ids of the findings of a smoke test, and of its warning.
const (
	SmokeErrorAsSuccess = "error-as-success"
	SmokeNoTimeout      = "no-timeout"
	SmokeRetryStorm     = "retry-storm"
	SmokeCrash          = "crash"
	SmokeErrorLeaks     = "error-leaks"
	SmokeOutputSchema   = "output-schema"
	SmokeReadOnlyWrites = "read-only-writes"
	SmokeHiddenFailure  = "hidden-failure"
)

// SmokeIDs lists the ids of the findings, most harmful first.
var SmokeIDs = []string{
	SmokeCrash, SmokeReadOnlyWrites, SmokeErrorLeaks, SmokeErrorAsSuccess, SmokeNoTimeout, SmokeRetryStorm, SmokeOutputSchema,
}

// SmokeFinding is one problem of one tool.
type SmokeFinding struct {
	ID string `json:"id" mask:"no"`
	// Tool is empty for a crash that no single call reproduced.
	Tool string `json:"tool"`
	// Message says what the tool did, in the same words for all tools with that problem. Detail adds what is specific to this tool.
	Message string `json:"message"`
	Detail  string `json:"detail,omitzero"`
	// Text is the start of the result that the model would read, and Tokens is the size of that whole result.
	Text   string `json:"text,omitzero"`
	Tokens *int   `json:"tokens,omitzero"`
	// Allowed marks a finding that --allow accepts, and Old marks one that the base of a comparison also has. Neither fails the run.
	Allowed bool `json:"allowed,omitzero"`
	Old     bool `json:"old,omitzero"`
}

// SmokeHost is a host that the server contacted.
type SmokeHost struct {
	Host      string `json:"host"`
	AtStartup bool   `json:"at_startup,omitzero"`
	// Tools is the number of tools during whose calls the host was contacted.
	Tools int `json:"tools"`
	// NotHTTP is true if the server used another protocol, and so was refused.
	NotHTTP bool `json:"not_http,omitzero"`
}

// Tested returns the number of tools that reached the backend.
func (s *Smoke) Tested() (count int) {
	for _, tool := range s.Tools {
		if tool.NotTested == "" {
			count++
		}
	}
	return count
}

// Fails reports whether the finding fails a run.
func (f SmokeFinding) Fails() bool { return !f.Allowed && !f.Old }

// SmokeGroup is a list of findings that differ only in their tool.
type SmokeGroup []SmokeFinding

// GroupFindings groups the tools that share a problem. Groups that fail the run come first, and then the most harmful.
func GroupFindings(findings []SmokeFinding) (groups []SmokeGroup) {
	for _, f := range findings {
		i := slices.IndexFunc(groups, func(g SmokeGroup) bool {
			return g[0].ID == f.ID && g[0].Message == f.Message && g[0].Allowed == f.Allowed && g[0].Old == f.Old
		})
		if i < 0 {
			groups, i = append(groups, nil), len(groups)
		}
		groups[i] = append(groups[i], f)
	}
	rank := func(g SmokeGroup) int {
		if g[0].Fails() {
			return slices.Index(SmokeIDs, g[0].ID)
		}
		return len(SmokeIDs) + slices.Index(SmokeIDs, g[0].ID)
	}
	slices.SortStableFunc(groups, func(a, b SmokeGroup) int { return cmp.Or(rank(a)-rank(b), len(b)-len(a)) })
	return groups
}

// Sentence describes a group, as in "24 of 24 tools returned HTTP 500 as a success". tools is the number of the server's tools.
func (g SmokeGroup) Sentence(tools int) string {
	if len(g) == 1 {
		return cmp.Or(g[0].Tool, "a tool") + " " + g[0].Message
	}
	return fmt.Sprintf("%d of %d tools %s", len(g), tools, g[0].Message)
}
