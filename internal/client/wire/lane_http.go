package wire

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/mcpfine/mcpfine/internal/client/direct"
	"github.com/mcpfine/mcpfine/internal/client/wire/internal/http1"
	"github.com/mcpfine/mcpfine/internal/clock"
)

// httpLane is the fast path for load tests over Streamable HTTP. It handles a 200 response that contains only the reply, as JSON or
// as one event. Any other response is replayed from its first byte to the regular path, so no request is sent twice.
type httpLane struct {
	*streamable
	// inUse is closed when the lane's context ends.
	inUse        atomic.Pointer[http1.Conn]
	stopWatching func() bool

	body, message, event []byte
	recorder             recorder
	reader               *bufio.Reader
	response             fasthttp.Response
	skimmer              skimmer
	reply                Reply
}

// recorder sends a request on its first Read. It keeps the response bytes read so far, and the first error.
type recorder struct {
	socket       *direct.Stream
	unsent, read []byte
	err          error
}

func (t *recorder) Read(buffer []byte) (int, error) {
	n, err := t.socket.SendAndRead(t.unsent, buffer)
	t.unsent, t.read, t.err = nil, append(t.read, buffer[:n]...), cmp.Or(t.err, err)
	return n, err
}

func newHTTPLane(ctx context.Context, s *streamable) *httpLane {
	l := &httpLane{streamable: s}
	l.reader = bufio.NewReaderSize(&l.recorder, http1.BufferSize)
	l.response.Header.SetNoDefaultContentType(true)
	l.stopWatching = context.AfterFunc(ctx, func() {
		if c := l.inUse.Load(); c != nil {
			_ = c.Close()
		}
	})
	return l
}

func (l *httpLane) exchange(ctx context.Context, request *Request, deadline time.Time) (*Reply, error) {
	if l.needsNetHTTP.Load() || l.keepsStreamsOpen.Load() {
		return l.owner.DoOnce(ctx, request)
	}
	l.moveToCurrentSession(request)
	l.moveToCurrentToken(request)
	c, err := l.pool.Get(ctx, deadline)
	if err != nil {
		return nil, l.failureOf(ctx, request, err)
	}
	l.inUse.Store(c)
	if ctx.Err() != nil { // canceled before there was a connection to close
		_ = c.Close()
	}
	l.body = request.appendBody(l.body[:0])
	l.message = l.appendPost(l.message[:0], request, l.body)
	l.recorder = recorder{socket: c.Direct, unsent: l.message, read: l.recorder.read[:0]}
	l.reader.Reset(&l.recorder)
	isSimple, isReusable := l.receive(c, request)
	l.inUse.Store(nil)
	switch {
	case isReusable:
		l.pool.Put(c, l.reply.At)
	case isSimple:
		_ = c.Close()
	case l.recorder.err != nil && !errors.Is(l.recorder.err, io.EOF):
		_ = c.Close()
		return nil, l.failureOf(ctx, request, l.recorder.err)
	default:
		return l.fallBack(ctx, request, c, deadline)
	}
	l.owner.noteEncoding(&l.reply)
	return &l.reply, nil
}

func (l *httpLane) failureOf(ctx context.Context, request *Request, err error) error {
	if os.IsTimeout(err) {
		err = l.owner.timedOut
	}
	return &StepError{request.Method, cmp.Or(context.Cause(ctx), err)}
}

// fallBack lets the regular path read the response, within the remaining time.
func (l *httpLane) fallBack(ctx context.Context, request *Request, c *http1.Conn, deadline time.Time) (*Reply, error) {
	c.Unread(l.recorder.read)
	_ = c.SetDeadline(time.Time{})
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, l.owner.timedOut)
	defer cancel()
	request.sentOn = c
	return l.owner.DoOnce(ctx, request)
}

// receive reads the response into l.reply if the fast path can handle it. It also reports whether the connection can be reused.
func (l *httpLane) receive(c *http1.Conn, request *Request) (isSimple, isReusable bool) {
	header := &l.response.Header
	if header.Read(l.reader) != nil || !isPlain(header) {
		return false, false
	}
	if hasPrefix(header.ContentType(), "application/json") {
		l.response.StreamBody = false
		isSimple = l.response.ReadBody(l.reader, l.maxMessage) == nil && l.take(l.response.Body(), request)
		isReusable = isSimple && (header.ContentLength() >= 0 || header.ReadTrailer(l.reader) == nil)
	} else if hasPrefix(header.ContentType(), "text/event-stream") {
		l.response.StreamBody = true
		_ = l.response.ReadBody(l.reader, 0) // only opens the stream
		isSimple = l.take(l.firstEvent(), request)
		isReusable = isSimple && l.awaitEnd(c)
	}
	return isSimple, isReusable && !header.ConnectionClose() && l.reader.Buffered() == 0
}

func hasPrefix(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }

// isPlain reports whether a response is a 200 with no encoding, no cookie, and a body whose end is marked.
func isPlain(header *fasthttp.ResponseHeader) bool {
	const chunked = -1
	return header.StatusCode() == http.StatusOK && header.ContentLength() >= chunked &&
		len(header.ContentEncoding()) == 0 && len(header.Peek("Set-Cookie")) == 0
}

// take stores the text in l.reply and reports true if it is the reply to the request.
func (l *httpLane) take(text []byte, request *Request) bool {
	at := clock.Now()
	id, like := l.skimmer.skim(text)
	if string(id) != request.ID {
		return false
	}
	l.reply = Reply{Message: like.Message, Raw: like.raw, At: at, Status: http.StatusOK}
	return true
}

// firstEvent reads to the end of the first data line. It returns the data if that completes a simple event, and nil otherwise.
func (l *httpLane) firstEvent() []byte {
	l.event = l.event[:0]
	for !bytes.HasSuffix(l.event, []byte("\n")) || !bytes.Contains(l.event, []byte("data:")) {
		l.event = slices.Grow(l.event, http1.BufferSize)
		n, err := l.response.BodyStream().Read(l.event[len(l.event):cap(l.event)])
		l.event = l.event[:len(l.event)+n]
		if err != nil && n == 0 || len(l.event) > l.maxMessage {
			return nil
		}
	}
	return onlyData(l.event)
}

// onlyData returns the data of an event that has exactly one data line after an optional name and id. Otherwise it returns nil.
func onlyData(event []byte) []byte {
	for hasPrefix(event, "event:") || hasPrefix(event, "id:") {
		_, event, _ = bytes.Cut(event, []byte("\n"))
	}
	line, rest, _ := bytes.Cut(event, []byte("\n"))
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	if !isData || string(rest) != "\n" && string(rest) != "\r\n" {
		return nil
	}
	return data
}

// awaitEnd reports whether the stream ended right after its reply, as it should.
func (l *httpLane) awaitEnd(c *http1.Conn) bool {
	_ = c.SetDeadline(time.Now().Add(streamEndWait))
	_, err := io.Copy(io.Discard, l.response.BodyStream())
	if os.IsTimeout(l.recorder.err) {
		l.keepsStreamsOpen.Store(true)
	}
	return err == nil && l.recorder.err == nil
}
