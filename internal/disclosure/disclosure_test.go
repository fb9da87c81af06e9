package disclosure

import (
	"fmt"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
)

func TestDisclosure(t *testing.T) {
	for text, want := range map[string]string{
		"connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents": "leaks [an address credentials]",
		"Error: x\n    at run (/srv/app/main.js:3:9)":                                  "leaks [a path a stack trace]",
		"the key hunter2hunter2 was rejected":                                          "leaks [credentials]",
		"Error executing tool boom":                                                    "says nothing useful []",
		"MCP error -32603: Internal error":                                             "says nothing useful []",
		"No incident INC-9. Call search_incidents first; token: expired in 1.2.3.4.5":  "helps []",
	} {
		payload := record.Payload{Name: "boom", Outcome: record.OutcomeToolError, Body: &record.Text{Text: text}}
		result := &record.Target{Payloads: []record.Payload{payload}}
		Assess(result, []string{"hunter2hunter2"})
		if d := result.Payloads[0].Disclosure; fmt.Sprint(d.Verdict, " ", d.Leaks) != want {
			t.Errorf("%q: %+v", text, d)
		}
	}
}
