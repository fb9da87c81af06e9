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
	"github.com/mcpfine/mcpfine/internal/clock"
)

// httpLane is the short cut over Streamable HTTP. It takes a 200 that holds the reply and nothing else, as JSON or as
// one event. Any other response is read again from its first byte by the ordinary path, so no request is sent twice.
type httpLane struct {
	*streamable
	// inUse is closed when the lane's context ends.
	inUse        atomic.Pointer[leanConnection]
	stopWatching func() bool

	body, message, event []byte
	tape                 tape
	reader               *bufio.Reader
	response             fasthttp.Response
	skimmer              skimmer
	reply                Reply
}

// tape sends a request at its first read. It keeps what has been read of the response, and the error that ended it.
type tape struct {
	socket       *direct.Stream
	unsent, read []byte
	err          error
}

func (t *tape) Read(buffer []byte) (int, error) {
	n, err := t.socket.SendAndRead(t.unsent, buffer)
	t.unsent, t.read, t.err = nil, append(t.read, buffer[:n]...), cmp.Or(t.err, err)
	return n, err
}

func newHTTPLane(ctx context.Context, s *streamable) *httpLane {
	l := &httpLane{streamable: s}
	l.reader = bufio.NewReaderSize(&l.tape, leanBufferSize)
	l.response.Header.SetNoDefaultContentType(true)
	l.stopWatching = context.AfterFunc(ctx, func() {
		if c := l.inUse.Load(); c != nil {
			_ = c.Close()
		}
	})
	return l
}

func (l *httpLane) exchange(ctx context.Context, request *Request, deadline time.Time) (*Reply, error) {
	if l.beyondLean.Load() || l.lingers.Load() {
		return l.owner.DoOnce(ctx, request)
	}
	l.moveToCurrentSession(request)
	l.moveToCurrentToken(request)
	c, err := l.lean.connection(ctx, deadline)
	if err != nil {
		return nil, l.failureOf(ctx, request, err)
	}
	l.inUse.Store(c)
	if ctx.Err() != nil { // it ended before there was a connection to close
		_ = c.Close()
	}
	l.body = request.appendBody(l.body[:0])
	l.message = l.appendPost(l.message[:0], request, l.body)
	l.tape = tape{socket: c.direct, unsent: l.message, read: l.tape.read[:0]}
	l.reader.Reset(&l.tape)
	isUsual, isReusable := l.receive(c, request)
	l.inUse.Store(nil)
	switch {
	case isReusable:
		l.lean.keep(c, l.reply.At)
	case isUsual:
		_ = c.Close()
	case l.tape.err != nil && !errors.Is(l.tape.err, io.EOF):
		_ = c.Close()
		return nil, l.failureOf(ctx, request, l.tape.err)
	default:
		return l.handOver(ctx, request, c, deadline)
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

// handOver has the ordinary path read the response, in the time that is left.
func (l *httpLane) handOver(ctx context.Context, request *Request, c *leanConnection, deadline time.Time) (*Reply, error) {
	c.unread(l.tape.read)
	_ = c.SetDeadline(time.Time{})
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, l.owner.timedOut)
	defer cancel()
	request.sentOn = c
	return l.owner.DoOnce(ctx, request)
}

// receive fills the lane's reply if the response is the usual one, and says too whether the connection can take another request.
func (l *httpLane) receive(c *leanConnection, request *Request) (isUsual, isReusable bool) {
	header := &l.response.Header
	if header.Read(l.reader) != nil || !isPlain(header) {
		return false, false
	}
	if hasPrefix(header.ContentType(), "application/json") {
		l.response.StreamBody = false
		isUsual = l.response.ReadBody(l.reader, l.maxMessage) == nil && l.take(l.response.Body(), request)
		isReusable = isUsual && (header.ContentLength() >= 0 || header.ReadTrailer(l.reader) == nil)
	} else if hasPrefix(header.ContentType(), "text/event-stream") {
		l.response.StreamBody = true
		_ = l.response.ReadBody(l.reader, 0) // only opens the stream
		isUsual = l.take(l.firstEvent(), request)
		isReusable = isUsual && l.awaitEnd(c)
	}
	return isUsual, isReusable && !header.ConnectionClose() && l.reader.Buffered() == 0
}

func hasPrefix(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }

// isPlain is true of a success whose headers ask nothing of the client, and say where its body ends.
func isPlain(header *fasthttp.ResponseHeader) bool {
	const chunked = -1
	return header.StatusCode() == http.StatusOK && header.ContentLength() >= chunked &&
		len(header.ContentEncoding()) == 0 && len(header.Peek("Set-Cookie")) == 0
}

// take makes the text the lane's reply, if it answers the request.
func (l *httpLane) take(text []byte, request *Request) bool {
	at := clock.Now()
	id, like := l.skimmer.skim(text)
	if string(id) != request.ID {
		return false
	}
	l.reply = Reply{Message: like.Message, Raw: like.raw, At: at, Status: http.StatusOK}
	return true
}

// firstEvent reads until a line of data has ended, and gives that data if it is all of a plain event.
func (l *httpLane) firstEvent() []byte {
	l.event = l.event[:0]
	for !bytes.HasSuffix(l.event, []byte("\n")) || !bytes.Contains(l.event, []byte("data:")) {
		l.event = slices.Grow(l.event, leanBufferSize)
		n, err := l.response.BodyStream().Read(l.event[len(l.event):cap(l.event)])
		l.event = l.event[:len(l.event)+n]
		if err != nil && n == 0 || len(l.event) > l.maxMessage {
			return nil
		}
	}
	return onlyData(l.event)
}

// onlyData is the data of an event that has one line of it, after its name and id if it has those.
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

// awaitEnd reports whether the stream ended after its reply, as it should at once.
func (l *httpLane) awaitEnd(c *leanConnection) bool {
	_ = c.SetDeadline(time.Now().Add(leanEndWait))
	_, err := io.Copy(io.Discard, l.response.BodyStream())
	if os.IsTimeout(l.tape.err) {
		l.lingers.Store(true)
	}
	return err == nil && l.tape.err == nil
}
