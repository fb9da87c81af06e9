package wire

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// lean is HTTP/1.1 with each exchange wholly in its caller's goroutine. net/http passes every request
// among three goroutines, which under load takes processor time from a server on the same machine.
type lean struct {
	lock sync.Mutex
	idle []*leanConnection
}

type leanConnection struct {
	net.Conn
	*bufio.ReadWriter
	host  string
	since time.Time
}

// Nothing watches an idle connection, so one that the server may have closed by now is not used again.
const leanIdleLimit = 1500 * time.Millisecond

func (l *lean) connection(request *http.Request) (*leanConnection, error) {
	host := net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), "80"))
	l.lock.Lock()
	for len(l.idle) > 0 {
		c := l.idle[len(l.idle)-1]
		if l.idle = l.idle[:len(l.idle)-1]; c.host == host && time.Since(c.since) < leanIdleLimit {
			l.lock.Unlock()
			return c, nil
		}
		_ = c.Close()
	}
	l.lock.Unlock()
	conn, err := new(net.Dialer).DialContext(request.Context(), "tcp", host)
	if err != nil {
		return nil, err
	}
	return &leanConnection{Conn: conn, ReadWriter: bufio.NewReadWriter(bufio.NewReaderSize(conn, 16<<10), bufio.NewWriter(conn)), host: host}, nil
}

func (l *lean) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "http" {
		return http.DefaultTransport.RoundTrip(request)
	}
	c, err := l.connection(request)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(request.Context(), func() { _ = c.Close() })
	var response *http.Response
	if err = errors.Join(request.Write(c.Writer), c.Flush()); err == nil {
		response, err = http.ReadResponse(c.Reader, request)
	}
	if err != nil {
		keep()
		_ = c.Close()
		return nil, err
	}
	response.Body = &leanBody{Reader: response.Body, release: func(whole bool) {
		if !keep() || !whole || response.Close {
			_ = c.Close()
			return
		}
		l.lock.Lock()
		defer l.lock.Unlock()
		c.since, l.idle = time.Now(), append(l.idle, c)
	}}
	return response, nil
}

func (l *lean) CloseIdleConnections() {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, c := range l.idle {
		_ = c.Close()
	}
	l.idle = nil
}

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
