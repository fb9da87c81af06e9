package sdk

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// ConnectStrictly connects with the Go SDK's client, which disconnects at the first line on stdout that is not a message.
func ConnectStrictly(ctx context.Context, process *proc.Process, version string, listsTools bool) error {
	defer context.AfterFunc(ctx, func() { _ = process.Stdout.Close() })()
	pipes := &mcp.IOTransport{Reader: process.Stdout, Writer: process.Stdin}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcpfine", Version: "1"}, nil)
	session, err := client.Connect(ctx, pipes, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		return err
	}
	defer session.Close()
	if listsTools {
		_, err = session.ListTools(ctx, nil)
	}
	return err
}
