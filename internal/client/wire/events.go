package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"

	"github.com/mcpfine/mcpfine/internal/warning"
)

// events reads server-sent events.
type events struct {
	in      *inbox
	stream  io.Reader
	lines   *bufio.Scanner
	limit   int
	afterCR bool
	// data is the data of the event that is being read.
	data []byte
	// lastID and retry tell the client where and when to resume.
	lastID string
	retry  time.Duration
	// hangUp, if set, stops the wait for the blank line after a complete reply. unended records that this server never sends it.
	hangUp  func()
	unended *atomic.Bool
}

func (w *httpBase) newEvents(stream io.Reader) *events {
	e := &events{in: w.inbox, stream: stream, limit: w.maxMessage}
	e.lines = newLineScanner(e, e.limit, '\r', '\n')
	return e
}

// blankLineWait is much longer than the gap between two writes of the same event.
const blankLineWait = 300 * time.Millisecond

// Read implements io.Reader for the scanner, which calls it only when it has no complete line left.
func (e *events) Read(buffer []byte) (int, error) {
	if e.hangUp == nil || !e.hasCompleteReply() {
		return e.stream.Read(buffer)
	}
	if e.unended.Load() {
		return 0, io.EOF
	}
	timer := time.AfterFunc(blankLineWait, e.hangUp)
	n, err := e.stream.Read(buffer)
	if !timer.Stop() {
		e.unended.Store(true)
		e.in.delayed.Store(true)
	}
	return n, err
}

func (e *events) hasCompleteReply() bool {
	if !bytes.HasSuffix(e.data, []byte("}\n")) {
		return false
	}
	message, ok := Decode(e.data)
	return ok && message.Method == ""
}

func (e *events) takeData() []byte {
	data := e.data[:len(e.data)-1]
	e.data = nil
	return data
}

// next returns the next event that has data, and ErrClosed at the end of the stream.
func (e *events) next() (name string, data []byte, err error) {
	for e.lines.Scan() {
		line := e.lines.Bytes()
		secondHalfOfCRLF := e.afterCR && line[0] == '\n'
		e.afterCR = line[len(line)-1] == '\r'
		if secondHalfOfCRLF {
			continue
		}
		line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), byteOrderMark)
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case len(line) == 0 && len(e.data) > 1:
			return name, e.takeData(), nil
		case len(line) == 0:
			name, e.data = "", nil
		case string(field) == "data":
			e.data = append(append(e.data, value...), '\n')
			if len(e.data) > e.limit {
				return "", nil, TooLargeError{e.limit}
			}
		case string(field) == "event":
			name = string(value)
		case string(field) == "id":
			e.lastID = string(value)
		case string(field) == "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				e.retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
	if errors.Is(e.lines.Err(), bufio.ErrTooLong) {
		return "", nil, TooLargeError{e.limit}
	}
	if e.hasCompleteReply() {
		e.in.noteFault(warning.UnendedEvent,
			"a server-sent event does not end with a blank line, so other clients never see the reply; end each event with two newlines")
		return name, e.takeData(), nil
	}
	return "", nil, ErrClosed
}

// nextMessage returns the next event that contains a JSON-RPC message, and skips all others.
func (e *events) nextMessage() (*Reply, error) {
	for {
		_, data, err := e.next()
		reply := &Reply{Raw: data, At: clock.Now()}
		if err == nil {
			reply.Message, err = e.in.decode(data)
		}
		if err != nil || reply.JSONRPC != "" {
			return reply, err
		}
	}
}
