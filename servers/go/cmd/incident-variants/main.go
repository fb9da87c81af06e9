// Incident-variants serves the incident server with the variants that its arguments name.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"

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
	return server
}

func main() {
	if has("dirty") {
		fmt.Println("incident server starting")
	}
	if err := newServer().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
