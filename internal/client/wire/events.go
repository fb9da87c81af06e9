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
	// data is that of the event under way.
	data []byte
	// lastID and retry say where and when to resume.
	lastID string
	retry  time.Duration
	// hangUp, if set, ends the wait for the blank line after a whole reply. unended remembers a server that sends none.
	hangUp  func()
	unended *atomic.Bool
}

func (w *web) newEvents(stream io.Reader) *events {
	e := &events{in: w.inbox, stream: stream, limit: w.maxMessage}
	e.lines = newLineScanner(e, e.limit, '\r', '\n')
	return e
}

// blankLineWait is far more than lies between two writes of one event.
const blankLineWait = 300 * time.Millisecond

// Read is called by the scanner only when it has no whole line left.
func (e *events) Read(buffer []byte) (int, error) {
	if e.hangUp == nil || !e.holdsReply() {
		return e.stream.Read(buffer)
	}
	if e.unended.Load() {
		return 0, io.EOF
	}
	timer := time.AfterFunc(blankLineWait, e.hangUp)
	n, err := e.stream.Read(buffer)
	if !timer.Stop() {
		e.unended.Store(true)
		e.in.heldUp.Store(true)
	}
	return n, err
}

func (e *events) holdsReply() bool {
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
	if e.holdsReply() {
		e.in.forgive(warning.UnendedEvent,
			"an event lacks the blank line that ends it, so other clients never see the reply; end it with two newlines")
		return name, e.takeData(), nil
	}
	return "", nil, ErrClosed
}

// nextMessage skips events that hold no JSON-RPC message.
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
