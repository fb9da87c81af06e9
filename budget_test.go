package mcpfine_test

import (
	"cmp"
	"context"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine"
	"github.com/mcpfine/mcpfine/bench/record"
)

// This file is a complete example of how a Go server can enforce a token budget in its own tests.

const serveFlag = "-serve-mcp"

// TestMain lets the test binary act as the server, so no separate build is needed.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, serveFlag) {
		if err := newServer().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

func TestTheToolListStaysWithinItsBudget(t *testing.T) {
	options := mcpfine.Options{
		Measure: []string{"tools"},
		Budgets: map[string]float64{record.MetricTokens: 500, record.MetricToolTokens: 100},
	}
	run, err := mcpfine.Measure(t.Context(), options, mcpfine.Command(os.Args[0], serveFlag))
	if err != nil {
		t.Fatal(err)
	}
	if !run.Verdict.Passed() {
		t.Error(run.Verdict.Reasons)
	}
}

func newServer() *mcp.Server {
	type input struct {
		Name string `json:"name"`
	}
	greet := func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Hello, " + in.Name}}}, nil, nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "greeter", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "greet", Description: cmp.Or(os.Getenv("DESCRIPTION"), "Say hello.")}, greet)
	return server
}
