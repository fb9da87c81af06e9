// Package http1 is the connection pool of a minimal HTTP/1.1 client for load tests. Each exchange runs entirely in the caller's
// goroutine. net/http passes every request through three goroutines, which under load takes CPU time from a server on the same machine.
package http1

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/direct"
	"github.com/mcpfine/mcpfine/internal/client/origin"
)

// BufferSize is the size of the buffer for reading responses.
const BufferSize = 16 << 10

// maxIdle is how long a connection may be idle and still be reused. Nothing watches idle connections, so the pool would not notice
// that the server has closed one.
const maxIdle = 1500 * time.Millisecond

// Pool keeps idle connections to one server. It is safe for concurrent use.
type Pool struct {
	Address *url.URL
	lock    sync.Mutex
	idle    []*Conn
}

// NewPool returns an empty pool for an http:// URL.
func NewPool(address *url.URL) *Pool { return &Pool{Address: address} }

// Get returns an idle connection, or dials a new one. Its reads and writes fail at the deadline, unless the deadline is zero.
func (p *Pool) Get(ctx context.Context, deadline time.Time) (*Conn, error) {
	c := p.takeIdle()
	if c == nil {
		dialer := net.Dialer{Deadline: deadline}
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(p.Address.Hostname(), origin.Port(p.Address)))
		if err != nil {
			return nil, err
		}
		c = &Conn{Conn: conn, Direct: direct.New(conn)}
	}
	_ = c.SetDeadline(deadline)
	return c, nil
}

func (p *Pool) takeIdle() *Conn {
	p.lock.Lock()
	defer p.lock.Unlock()
	for len(p.idle) > 0 {
		c := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if time.Since(c.idleSince) < maxIdle {
			return c
		}
		_ = c.Close()
	}
	return nil
}

// Put returns a connection to the pool. The caller passes the current time, which saves reading the clock again.
func (p *Pool) Put(c *Conn, now time.Time) {
	p.lock.Lock()
	defer p.lock.Unlock()
	c.idleSince = now
	p.idle = append(p.idle, c)
}

// Close closes the idle connections.
func (p *Pool) Close() {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, c := range p.idle {
		_ = c.Close()
	}
	p.idle = nil
}

// PostHead returns the start of a POST request, up to the value of its Content-Length header.
func (p *Pool) PostHead(header http.Header) []byte {
	host := cmp.Or(header.Get("Host"), p.Address.Host)
	head := bytes.NewBufferString("POST " + p.Address.RequestURI() + " HTTP/1.1\r\nHost: " + host + "\r\n")
	_ = header.WriteSubset(head, map[string]bool{"Host": true, "Content-Length": true})
	return append(head.Bytes(), "Content-Length: "...)
}

// ReleaseOnClose wraps the response's body so that closing it returns the connection to the pool, or closes the connection if it
// cannot be reused. stopWatching is called first, and must report whether the connection is still open.
func (p *Pool) ReleaseOnClose(c *Conn, response *http.Response, stopWatching func() bool) {
	response.Body = &body{Reader: response.Body, release: func(reachedEOF bool) {
		stillOpen := stopWatching()
		if stillOpen && reachedEOF && !response.Close && c.reader.Buffered()+c.replay.Len() == 0 {
			p.Put(c, time.Now())
		} else {
			_ = c.Close()
		}
	}}
}

// Conn is one connection to the server.
type Conn struct {
	net.Conn
	// Direct reads and writes the same socket with less overhead.
	Direct *direct.Stream
	// reader is created by the first ReadResponse.
	reader *bufio.Reader
	// replay contains the bytes that were passed to Unread.
	replay    bytes.Reader
	idleSince time.Time
}

// Unread pushes back bytes that were read through Direct, so that Read returns them first.
func (c *Conn) Unread(text []byte) { c.replay.Reset(text) }

func (c *Conn) Read(buffer []byte) (int, error) {
	if c.replay.Len() > 0 {
		return c.replay.Read(buffer)
	}
	return c.Conn.Read(buffer)
}

// ReadResponse reads the status line and headers of the next response.
func (c *Conn) ReadResponse() (*http.Response, error) {
	if c.reader == nil {
		c.reader = bufio.NewReaderSize(c, BufferSize)
	}
	return http.ReadResponse(c.reader, nil)
}

// body is a response body that calls release once, when it is closed.
type body struct {
	io.Reader
	release    func(reachedEOF bool)
	reachedEOF bool
}

func (b *body) Read(buffer []byte) (int, error) {
	n, err := b.Reader.Read(buffer)
	b.reachedEOF = b.reachedEOF || errors.Is(err, io.EOF)
	return n, err
}

func (b *body) Close() error {
	if b.release != nil {
		b.release(b.reachedEOF)
	}
	b.release = nil
	return nil
}
