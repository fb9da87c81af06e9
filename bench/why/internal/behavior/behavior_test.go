package behavior

import (
	"fmt"
	"testing"

	"github.com/mcpfine/mcpfine/bench/script"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestADifferenceIsNamedUnlessTheServerVariesThereAnyway(t *testing.T) {
	const users, events = "GET api.example/users", "POST telemetry.example/events"
	usual := func() observation {
		return observation{answers: []answer{{text: "a"}, {}}, requests: map[string]string{users: "page=1"}}
	}
	baseline := &Baseline{
		scripts: [][]script.Call{{{Tool: "stable"}, {Tool: "clock"}}}, expected: []observation{usual()},
		varying: map[string]bool{events: true},
	}
	for _, c := range []struct {
		change func(*observation)
		want   string
	}{
		{func(o *observation) { o.answers[1].text, o.requests[events] = "noon", "id=7" }, "<nil>"},
		{func(o *observation) { o.answers[0].text = "b" }, "the result of stable changed"},
		{func(o *observation) { o.answers[1].failed = true }, "the result of clock changed"},
		{func(o *observation) { o.answers = o.answers[:1] }, "the server did not respond to the call to clock"},
		{func(o *observation) { o.requests[users] = "page=2" }, "the server's requests changed: " + users},
		{func(o *observation) { delete(o.requests, users) }, "the server's requests changed: " + users},
		{func(o *observation) { o.requests["GET new.example/"] = "q" }, "the server's requests changed: GET new.example/"},
		{func(o *observation) { o.tools = []string{"{}"} }, "the tool list changed"},
	} {
		seen := usual()
		c.change(&seen)
		testenv.Equal(t, fmt.Sprint(baseline.compare([]observation{seen})), c.want)
	}
}

func TestErrorsThatOnlyDifferInCodePositionsAreEqual(t *testing.T) {
	for _, c := range []struct {
		a, b    string
		isEqual bool
	}{
		{`"Error: no\n    at f (a.js:1:2)"`, `"Error: no\n    at g (b.js:7:1)"`, true},
		{`"File \"a.py\", line 3"`, `"File \"a.py\", line 5"`, true},
		{`"e.map is not a function"`, `"Xt.map is not a function"`, true},
		{`"e.map is not a function"`, `"e.filter is not a function"`, false},
		{`"Error: no\n    at f (a.js:1:2)"`, `"Error: f is not defined\n    at f (a.js:1:2)"`, false},
	} {
		if got := withoutCodePositions(c.a) == withoutCodePositions(c.b); got != c.isEqual {
			t.Errorf("%s and %s: equal is %v", c.a, c.b, got)
		}
	}
}
