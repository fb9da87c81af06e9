package mcpfine_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench/record"
)

// server is a small MCP server for these examples. Yours might be mcpfine.Command("node", "server.js").
var server = mcpfine.Command(os.Args[0], serveFlag).Named("greeter")

func ExampleMeasure() {
	run, err := mcpfine.Measure(context.Background(), mcpfine.Options{Runs: 5}, server)
	if err != nil {
		log.Fatal(err)
	}
	target := run.Targets[0]
	fmt.Println(run.Verdict.Outcome, len(target.Startup.SamplesMS), "launches,", target.Tools.Tokens, "tokens")
	// Output: pass 5 launches, 37 tokens
}

// This example enforces a budget in a Go server's own tests. TestMain lets the test binary act as the server, so no
// separate build is needed. See budget_test.go in mcpfine's source for the complete code.
func ExampleMeasure_budget() {
	options := mcpfine.Options{Measure: []string{"tools"}, Budgets: map[string]float64{record.MetricTokens: 30}}
	run, err := mcpfine.Measure(context.Background(), options, server)
	if err != nil {
		log.Fatal(err)
	}
	if !run.Verdict.Passed() {
		fmt.Println(run.Verdict.Reasons[0])
	}
	// Output: greeter: tokens (full JSON) measured 37 against a budget of 30.
}

func ExampleCompare() {
	wordier := mcpfine.Command("DESCRIPTION=Say hello to someone, by the name that is given.", os.Args[0], serveFlag)
	run, err := mcpfine.Compare(context.Background(), mcpfine.Options{Measure: []string{"tools"}}, server, wordier)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Verdict.Headline)
	fmt.Println(run.Verdict.Reasons[0])
	// Output:
	// Failed: tokens (full JSON) increased by 24% (threshold 5%), and tokens (sent to the model) increased by 24% (threshold 5%)
	// tokens (full JSON) went from 37 to 46 (+24%; threshold 5%): greet was changed (+9).
}

func ExampleCheck() {
	run, err := mcpfine.Check(context.Background(), mcpfine.Options{Checks: []string{"ping", "stdout-clean"}}, server)
	if err != nil {
		log.Fatal(err)
	}
	for _, check := range run.Targets[0].Checks {
		fmt.Println(check.ID, check.Outcome)
	}
	// Output:
	// stdout-clean pass
	// ping pass
}

func ExampleWriteReport() {
	run, err := mcpfine.Measure(context.Background(), mcpfine.Options{Measure: []string{"tools"}}, server)
	if err != nil {
		log.Fatal(err)
	}
	if err := mcpfine.WriteReport(os.Stdout, run, mcpfine.ReportOptions{Format: "csv", Tables: []string{"tokens"}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// server,tools,tokens,model_tokens,deferred_tokens,removable_tokens
	// greeter,1,37,37,2,0
}

func ExamplePackage() {
	memory := mcpfine.Package("npm:@modelcontextprotocol/server-memory@2026.8.31")
	remote := mcpfine.URL("http://localhost:3000/mcp")
	run, err := mcpfine.Measure(context.Background(), mcpfine.Options{Launchers: []string{"node", "npx"}}, memory, remote)
	if err != nil {
		log.Fatal(err)
	}
	if err := mcpfine.WriteReport(os.Stdout, run, mcpfine.ReportOptions{Dir: "results"}); err != nil {
		log.Fatal(err)
	}
}
