// Incident-variants serves the incident server with the variants that its arguments name.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine/servers/go/internal/incident"
)

func has(variant string) bool { return slices.Contains(os.Args[1:], variant) }

func newServer() *mcp.Server {
	server := incident.NewServer()
	if has("boom") {
		mcp.AddTool(server, &mcp.Tool{Name: "boom", Description: "Fail with an unhandled error."},
			func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
				return nil, nil, errors.New("connect to 10.0.3.7:5432 failed: database incidents_prod, user svc_incidents")
			})
	}
	if has("counter") {
		for name, calls := range map[string]*atomic.Int64{"count": new(atomic.Int64), "count_in_module": &moduleCalls} {
			mcp.AddTool(server, &mcp.Tool{Name: name, Description: "Count calls."},
				func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
					return incident.Reply(calls.Add(1))
				})
		}
	}
	if has("ask") {
		mcp.AddTool(server, &mcp.Tool{Name: "ask_roots", Description: "Ask the client for its roots."}, askRoots)
	}
	return server
}

var moduleCalls atomic.Int64

func askRoots(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	listed, err := request.Session.ListRoots(ctx, nil) //nolint:staticcheck // what the deprecation breaks is the point
	if err != nil {
		return nil, nil, err
	}
	return incident.Reply(len(listed.Roots))
}

func main() {
	if has("dirty") {
		fmt.Println("incident server starting")
	}
	if has("http") {
		log.Fatal(serveHTTP(newServer()))
	}
	if err := newServer().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
