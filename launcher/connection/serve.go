package connection

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/origin"
	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/launcher"
)

// Serve starts a target whose command serves HTTP, and waits until it listens. For any other target it does nothing.
// The caller must call Stop.
func (c *Connector) Serve(ctx context.Context) error {
	if c.Target.URL == "" || len(c.Target.Argv) == 0 {
		return nil
	}
	address, err := c.spawnServed()
	if err != nil {
		c.Served = nil
		return c.describe("spawn", err)
	}
	go func(stdout io.Reader) { _, _ = io.Copy(io.Discard, stdout) }(c.Served.Stdout)
	if err := c.awaitPort(ctx, address.Host); err != nil {
		f := c.describe("listen", err)
		f.Status = c.Served.Status()
		served := c.Served
		c.Stop() // also waits for the rest of stderr
		c.explain(f.Failure, served.Stderr())
		return f
	}
	return nil
}

func (c *Connector) spawnServed() (*url.URL, error) {
	address, command, err := withFreePort(c.Target)
	if err != nil {
		return nil, err
	}
	c.URL = address.String()
	c.Served, err = proc.Prepare(command)
	if err != nil {
		return nil, err
	}
	return address, c.Served.Start()
}

// withFreePort replaces {port} with a free port in the URL and the command. It also checks that a fixed port is free,
// because mcpfine would otherwise measure whichever program is using it.
func withFreePort(t *launcher.Target) (*url.URL, proc.Command, error) {
	address, err := url.Parse(strings.ReplaceAll(t.URL, launcher.Port, "0"))
	if err != nil || !origin.IsLoopback(address) || address.Port() == "" {
		return nil, proc.Command{}, errors.New(
			"a target with a command needs a url with a loopback address and a port, such as http://127.0.0.1:{port}/mcp")
	}
	listener, err := net.Listen("tcp", address.Host)
	if err != nil {
		return nil, proc.Command{}, fmt.Errorf(
			"%w; stop the program that is using the port, or write {port} in the url to get a free one", err)
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	address.Host = net.JoinHostPort(address.Hostname(), port)
	fill := func(words ...string) (filled []string) {
		for _, word := range words {
			filled = append(filled, strings.ReplaceAll(word, launcher.Port, port))
		}
		return filled
	}
	published := *t
	if t.Sandbox.HasGateway() {
		published.Sandbox, err = t.Sandbox.Publishing(address.Host)
	}
	command := CommandOf(&published)
	command.Argv = fill(t.Argv...)
	command.Env = append(fill(t.Env...), "PORT="+port)
	return address, command, err
}

func (c *Connector) awaitPort(ctx context.Context, hostPort string) error {
	limit := c.Timeout()
	timedOut := fmt.Errorf("timeout: nothing is listening on %s after %v; "+
		"pass {port} in the server's arguments, or make the server read the PORT environment variable", hostPort, limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timedOut)
	defer cancel()
	for {
		if connection, err := new(net.Dialer).DialContext(ctx, "tcp", hostPort); err == nil {
			return connection.Close()
		}
		select {
		case <-c.Served.Exited():
			return errors.New("the server exited before it started listening")
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop stops the process that Serve started. An HTTP server does not watch its stdin, so Stop sends SIGTERM right away.
func (c *Connector) Stop() {
	if c.Served != nil {
		c.Served.Stop(proc.Grace{Term: c.Grace.Term})
		_ = c.Served.Stdout.Close()
		c.Served = nil
	}
}
