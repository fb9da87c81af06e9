package sdk

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// TryStrictClient starts a server and connects with the Go SDK's client, which disconnects at the first line on stdout that is not a
// message. It returns the value for record.Stdout.StrictClient.
func TryStrictClient(ctx context.Context, command proc.Command, version string, listsTools bool) string {
	process, err := proc.Prepare(command)
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return "not run: " + err.Error()
	}
	defer process.Stop(proc.Grace{})
	if err := connect(ctx, process, version, listsTools); err != nil {
		return "dies: " + strings.TrimSpace(cmp.Or(errors.Unwrap(err), err).Error())
	}
	return "survives"
}

func connect(ctx context.Context, process *proc.Process, version string, listsTools bool) error {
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
