package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// Gateway receives every TCP connection that a sandboxed program makes, to any address and port. The only exception is a connection
// to a port on which the program itself listens.
type Gateway interface {
	// Env returns variables to add to the program's environment.
	Env() []string
	// Attach is called for each new sandbox, before its program starts.
	Attach(*Network) error
	// Accepts reports whether to accept a connection to an address. If not, the program gets "connection refused".
	Accepts(netip.AddrPort) bool
	// Serve handles an accepted connection, whose local address is the one that the program asked for. The context ends with the
	// sandbox.
	Serve(context.Context, net.Conn)
}

// Visitor is called with the network of each new sandbox, before its program starts.
type Visitor func(*Network) error

// WithGateway returns a sandbox whose connections all go to the gateway.
func (s *Sandbox) WithGateway(gateway Gateway) (*Sandbox, error) {
	if err := s.checkPrivateNetwork(); err != nil {
		return nil, err
	}
	changed := *s
	changed.gateway = gateway
	return &changed, nil
}

// VisitedBy returns a sandbox in whose network the visitor can listen and connect.
func (s *Sandbox) VisitedBy(visitor Visitor) (*Sandbox, error) {
	if err := s.checkPrivateNetwork(); err != nil {
		return nil, err
	}
	changed := *s
	changed.visitors = append(slices.Clip(s.visitors), visitor)
	return &changed, nil
}

// HasGateway reports whether the sandbox's connections go to a gateway.
func (s *Sandbox) HasGateway() bool { return s != nil && s.gateway != nil }

func (s *Sandbox) checkPrivateNetwork() error {
	switch {
	case s != nil && s.method == supervisor.Namespaces:
		return nil
	case s != nil && s.method != supervisor.Seatbelt:
		return errors.New("a private network needs user namespaces. " + howToEnable())
	}
	return errors.New("a private network needs Linux with user namespaces")
}

// Network is the private network of one sandboxed program. Its sockets are closed when the sandbox ends.
type Network struct {
	ctx         context.Context
	cancel      context.CancelFunc
	closersLock sync.Mutex
	closers     []io.Closer
	// lock allows one request at a time to the supervisor.
	lock       sync.Mutex
	supervisor *net.UnixConn
}

func newNetwork(supervisor *net.UnixConn) *Network {
	n := &Network{supervisor: supervisor}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	return n
}

func (n *Network) closeAtEnd(c io.Closer) {
	n.closersLock.Lock()
	defer n.closersLock.Unlock()
	if n.ctx.Err() != nil {
		_ = c.Close()
	}
	n.closers = append(n.closers, c)
}

func (n *Network) close() {
	n.cancel()
	_ = n.supervisor.Close()
	n.closersLock.Lock()
	closers := n.closers
	n.closersLock.Unlock()
	for _, c := range closers {
		_ = c.Close()
	}
}
