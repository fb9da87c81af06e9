package wire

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
	"strconv"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/direct"
	"github.com/mcpfine/mcpfine/internal/client/origin"
)

// lean is HTTP/1.1 with each exchange wholly in its caller's goroutine. net/http passes every request
// among three goroutines, which under load takes processor time from a server on the same machine.
type lean struct {
	address *url.URL
	lock    sync.Mutex
	idle    []*leanConnection
}

type leanConnection struct {
	net.Conn
	direct *direct.Stream
	// reader is made when the ordinary path first reads a response here.
	reader *bufio.Reader
	// replay is what a lane has read of the response, and given back.
	replay bytes.Reader
	since  time.Time
}

func (c *leanConnection) unread(text []byte) { c.replay.Reset(text) }

func (c *leanConnection) Read(buffer []byte) (int, error) {
	if c.replay.Len() > 0 {
		return c.replay.Read(buffer)
	}
	return c.Conn.Read(buffer)
}

func (c *leanConnection) readResponse() (*http.Response, error) {
	if c.reader == nil {
		c.reader = bufio.NewReaderSize(c, leanBufferSize)
	}
	return http.ReadResponse(c.reader, nil)
}

const (
	// Nothing watches an idle connection, so one that the server may have closed by now is not used again.
	leanIdleLimit = 1500 * time.Millisecond
	// leanEndWait is how long a stream may stay open after its reply before the server is known to keep them open.
	leanEndWait    = 250 * time.Millisecond
	leanBufferSize = 16 << 10
)

// connection gives one that fails at the deadline, unless that is zero.
func (l *lean) connection(ctx context.Context, deadline time.Time) (*leanConnection, error) {
	c := l.takeIdle()
	if c == nil {
		dialer := net.Dialer{Deadline: deadline}
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(l.address.Hostname(), origin.Port(l.address)))
		if err != nil {
			return nil, err
		}
		c = &leanConnection{Conn: conn, direct: direct.New(conn)}
	}
	_ = c.SetDeadline(deadline)
	return c, nil
}

func (l *lean) takeIdle() *leanConnection {
	l.lock.Lock()
	defer l.lock.Unlock()
	for len(l.idle) > 0 {
		c := l.idle[len(l.idle)-1]
		l.idle = l.idle[:len(l.idle)-1]
		if time.Since(c.since) < leanIdleLimit {
			return c
		}
		_ = c.Close()
	}
	return nil
}

// appendPost adds the whole HTTP request, of which the body is given.
func (w *web) appendPost(message []byte, request *Request, body []byte) []byte {
	if request.head == nil {
		request.head = w.lean.head(w.Headers(request))
	}
	message = strconv.AppendInt(append(message, request.head...), int64(len(body)), 10)
	return append(append(message, "\r\n\r\n"...), body...)
}

// head is a POST up to the value of its Content-Length.
func (l *lean) head(header http.Header) []byte {
	host := cmp.Or(header.Get("Host"), l.address.Host)
	head := bytes.NewBufferString("POST " + l.address.RequestURI() + " HTTP/1.1\r\nHost: " + host + "\r\n")
	_ = header.WriteSubset(head, map[string]bool{"Host": true, "Content-Length": true})
	return append(head.Bytes(), "Content-Length: "...)
}

// sendLean returns nothing if the request is redirected, and so must be sent in full.
func (w *web) sendLean(ctx context.Context, request *Request) (*http.Response, error) {
	response, err := w.postLean(ctx, request)
	if err != nil {
		return nil, err
	}
	if response.Header["Set-Cookie"] != nil {
		w.client.Jar.SetCookies(w.lean.address, response.Cookies())
		w.beyondLean.Store(true)
	}
	if response.StatusCode/100 == 3 {
		w.beyondLean.Store(true)
		return nil, response.Body.Close()
	}
	return response, nil
}

// postLean only reads the response to a request that a lane has sent.
func (w *web) postLean(ctx context.Context, request *Request) (response *http.Response, err error) {
	c, isSent := request.sentOn, request.sentOn != nil
	request.sentOn = nil
	if !isSent {
		c, err = w.lean.connection(ctx, time.Time{})
		if err != nil {
			return nil, err
		}
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = c.Close() })
	if !isSent {
		_, err = c.Write(w.appendPost(nil, request, request.Body()))
	}
	if err == nil {
		response, err = c.readResponse()
	}
	if err != nil {
		stopWatching()
		_ = c.Close()
		return nil, err
	}
	response.Body = &leanBody{Reader: response.Body, release: func(whole bool) {
		stillOpen := stopWatching()
		if stillOpen && whole && !response.Close && c.reader.Buffered()+c.replay.Len() == 0 {
			w.lean.keep(c, time.Now())
		} else {
			_ = c.Close()
		}
	}}
	return response, nil
}

// keep saves a connection for the next request.
func (l *lean) keep(c *leanConnection, now time.Time) {
	l.lock.Lock()
	defer l.lock.Unlock()
	c.since = now
	l.idle = append(l.idle, c)
}

func (l *lean) close() {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, c := range l.idle {
		_ = c.Close()
	}
	l.idle = nil
}

// leanBody hands its connection back when it is closed, and says whether it was read to its end.
type leanBody struct {
	io.Reader
	release func(whole bool)
	whole   bool
}

func (b *leanBody) Read(buffer []byte) (int, error) {
	n, err := b.Reader.Read(buffer)
	b.whole = b.whole || errors.Is(err, io.EOF)
	return n, err
}

func (b *leanBody) Close() error {
	if b.release != nil {
		b.release(b.whole)
	}
	b.release = nil
	return nil
}
