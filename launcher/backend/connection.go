package backend

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/launcher/sandbox"
)

// connection is one connection from the server.
type connection struct {
	net.Conn
	reader *bufio.Reader
	// scheme is http or https, and destination is the host name and port that the server connected to.
	scheme, destination string
	accepted            time.Time
	requests            atomic.Int64
	upstream            upstream
}

func (c *connection) Read(buffer []byte) (int, error) { return c.reader.Read(buffer) }

// sniffTimeout is how long a connection may stay silent before it is taken for a protocol in which the service speaks first.
const sniffTimeout = 3 * time.Second

// otherPorts has the usual ports of databases, message brokers, mail, LDAP and SSH.
var otherPorts = []uint16{
	21, 22, 25, 110, 143, 389, 465, 587, 636, 993, 995, 1433, 1521, 1883, 3306, 4222, 5432, 5671, 5672, 6379, 6380, 6543, 7687, 8883, 9042,
	9092, 11211, 26257, 27017,
}

func isOtherProtocol(address netip.AddrPort) bool { return slices.Contains(otherPorts, address.Port()) }

// Serve finds out from its first bytes which protocol a connection uses, and serves the connection until it is closed.
func (b *Backend) Serve(ctx context.Context, raw net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = raw.Close() })
	defer context.AfterFunc(b.refusal.Load(), cancel)()
	address := raw.LocalAddr().(*net.TCPAddr).AddrPort()
	c := &connection{Conn: raw, reader: bufio.NewReader(raw), scheme: "http", destination: b.names.of(address), accepted: clock.Now()}
	if isOtherProtocol(address) {
		b.serveOther(ctx, c)
		return
	}
	if address.Port() != 80 && address.Port() != 443 {
		_ = raw.SetReadDeadline(time.Now().Add(sniffTimeout))
	}
	first, err := c.reader.Peek(1)
	_ = raw.SetReadDeadline(time.Time{})
	const tlsHandshake = 0x16
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		b.serveOther(ctx, c)
		return
	case err != nil:
		return
	case first[0] == tlsHandshake:
		secure := tls.Server(c, b.authority.configFor(c.destination))
		if secure.HandshakeContext(ctx) != nil {
			b.note(Untrusted, c.destination)
			return
		}
		c = &connection{Conn: secure, reader: bufio.NewReader(secure), scheme: "https", destination: c.destination, accepted: c.accepted}
	}
	if start, _ := c.reader.Peek(len("GET ")); len(start) > 0 && !startsRequest(start) {
		b.serveOther(ctx, c)
		return
	}
	b.serveHTTP(ctx, c)
}

// requestStarts has the first four bytes of HTTP/2's preface, and of each method of HTTP and WebDAV.
const requestStarts = "PRI |GET |POST|PUT |PATC|DELE|HEAD|OPTI|CONN|TRAC|QUER|PROP|MKCO|MKCA|COPY|MOVE|LOCK|UNLO|REPO|SEAR|PURG"

func startsRequest(start []byte) bool {
	return slices.Contains(strings.Split(requestStarts, "|"), string(start))
}

func (b *Backend) serveHTTP(ctx context.Context, c *connection) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.upstream.ctx = ctx
	server := http.Server{
		Handler:     http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { b.serveRequest(w, r, c) }),
		BaseContext: func(net.Listener) context.Context { return context.WithValue(ctx, upstreamKey{}, &c.upstream) },
		ErrorLog:    log.New(io.Discard, "", 0),
		Protocols:   new(http.Protocols),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // the connection has already been decrypted
	_ = server.Serve(&oneConnection{Conn: &closeNotifier{c, cancel}, done: ctx.Done()})
}

// serveOther handles a protocol other than HTTP. It closes the connection, unless the backend forwards such connections.
func (b *Backend) serveOther(ctx context.Context, c *connection) {
	b.note(NotHTTP, c.destination)
	if !b.forwardsOthers {
		return
	}
	dial := new(net.Dialer).DialContext
	if c.scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	if service, err := dial(ctx, "tcp", c.destination); err == nil {
		sandbox.Join(c, service)
	}
}

// oneConnection is a listener that returns one connection, and then waits until that connection is done.
type oneConnection struct {
	net.Conn
	done       <-chan struct{}
	isAccepted bool
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if !l.isAccepted {
		l.isAccepted = true
		return l.Conn, nil
	}
	<-l.done
	return nil, net.ErrClosed
}

func (l *oneConnection) Addr() net.Addr { return l.LocalAddr() }

type closeNotifier struct {
	net.Conn
	closed func()
}

func (c *closeNotifier) Close() error {
	defer c.closed()
	return c.Conn.Close()
}
