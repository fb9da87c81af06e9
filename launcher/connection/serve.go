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

// Serve starts a target that is a command serving HTTP, and waits until it listens. For any other
// target it does nothing. Stop must follow.
func (h *Connector) Serve(ctx context.Context) error {
	if h.Target.URL == "" || len(h.Target.Argv) == 0 {
		return nil
	}
	address, err := h.spawnServed()
	if err != nil {
		h.Served = nil
		return h.describe("spawn", err)
	}
	go func(stdout io.Reader) { _, _ = io.Copy(io.Discard, stdout) }(h.Served.Stdout)
	if err := h.awaitPort(ctx, address.Host); err != nil {
		f := h.describe("listen", err)
		f.Status = h.Served.Status()
		served := h.Served
		h.Stop() // which waits for the last of its stderr
		h.explain(f.Failure, served.Stderr())
		return f
	}
	return nil
}

func (h *Connector) spawnServed() (*url.URL, error) {
	address, command, err := withFreePort(h.Target)
	if err != nil {
		return nil, err
	}
	h.URL = address.String()
	h.Served, err = proc.Prepare(command)
	if err != nil {
		return nil, err
	}
	return address, h.Served.Start()
}

// withFreePort puts a free port in place of {port}, and makes sure that a fixed port is free:
// otherwise whatever holds it would be measured.
func withFreePort(t *launcher.Target) (*url.URL, proc.Command, error) {
	address, err := url.Parse(strings.ReplaceAll(t.URL, launcher.Port, "0"))
	if err != nil || !origin.IsLoopback(address) || address.Port() == "" {
		return nil, proc.Command{}, errors.New("a command's url must be on loopback with a port, as in http://127.0.0.1:{port}/mcp")
	}
	listener, err := net.Listen("tcp", address.Host)
	if err != nil {
		return nil, proc.Command{}, fmt.Errorf("%w; stop what holds the port, or write {port} in the url", err)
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
	command := CommandOf(t)
	command.Argv = fill(t.Argv...)
	command.Env = append(fill(t.Env...), "PORT="+port)
	return address, command, nil
}

func (h *Connector) awaitPort(ctx context.Context, hostPort string) error {
	limit := h.Timeout()
	timedOut := fmt.Errorf("timeout: nothing listens on %s after %v; pass the server {port}, or have it read PORT", hostPort, limit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, timedOut)
	defer cancel()
	for {
		if connection, err := new(net.Dialer).DialContext(ctx, "tcp", hostPort); err == nil {
			return connection.Close()
		}
		select {
		case <-h.Served.Exited():
			return errors.New("the server exited before it listened")
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop ends what Serve started. An HTTP server does not watch its stdin, so it is signalled at once.
func (h *Connector) Stop() {
	if h.Served != nil {
		h.Served.Stop(proc.Grace{Term: h.grace.Term})
		_ = h.Served.Stdout.Close()
		h.Served = nil
	}
}
