package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/client/direct"
	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// ErrClosed reports that the server closed its side of the connection.
var ErrClosed = errors.New("the server closed the connection before replying")

type stdio struct {
	*inbox
	stdin *direct.Stream
	// listen starts the reader goroutine.
	listen func()
	lock   sync.Mutex
	// queued and spare are swapped on each write, so that their memory is reused.
	queued, spare  []byte
	writing        bool
	drained        chan struct{}
	timedHandshake atomic.Pointer[timedHandshake]
}

// NewStdio returns a client for a server's stdin and stdout. It starts reading when Listen is called, and stops at EOF.
func NewStdio(stdin, stdout io.ReadWriter, options Options) *Client {
	s := &stdio{inbox: newInbox(), stdin: direct.New(stdin), drained: make(chan struct{})}
	client := newClient(s, s.inbox, options)
	stamped := direct.NewStampedReader(stdout)
	lines := newLineScanner(stamped, client.options.MaxMessage, '\n')
	ready, listening := make(chan struct{}), make(chan struct{})
	s.listen = sync.OnceFunc(func() { close(listening) })
	go func() {
		defer close(s.drained)
		Decode([]byte(`{"id":0,"result":{"a":[{}]}}`)) // grows this goroutine's stack before the clock starts
		close(ready)
		<-listening
		if a := s.timedHandshake.Load(); a != nil && a.isQuick {
			stamped.ReadEarly(QuickStart)
		}
		for lines.Scan() {
			line, at := lines.Bytes(), stamped.LastRead
			if s.timedHandshake.Load().answer(line) {
				stamped.ReadEarly(quickestReply)
			}
			if !s.pipeline.Load().skim(line, at) {
				s.parseLine(line, at)
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			s.fail(TooLargeError{client.options.MaxMessage})
			_, _ = io.Copy(io.Discard, stdout)
		}
		s.fail(ErrClosed)
	}()
	<-ready
	return client
}

// Listen starts reading stdout. Call it right after the server is started. Over HTTP it does nothing.
func (c *Client) Listen() {
	if pipe, overStdio := c.transport.(*stdio); overStdio {
		pipe.listen()
	}
}

// newLineScanner returns a scanner that splits at any of the given bytes and keeps the terminator. It never searches a byte twice,
// which bufio.ScanLines does on every read of a long line.
func newLineScanner(reader io.Reader, limit int, ends ...byte) *bufio.Scanner {
	anyEnd := string(ends)
	searched := 0
	scanner := bufio.NewScanner(reader)
	scanner.Buffer(make([]byte, min(4<<10, limit)), limit)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length := len(data)
		if i := bytes.IndexAny(data[searched:], anyEnd); i >= 0 {
			length = searched + i + 1
		} else if !atEOF || length == 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return length, data[:length], nil
	})
	return scanner
}

// parseLine delivers the messages in a line, even if they are surrounded by other text, and records the rest as stray output.
func (in *inbox) parseLine(line []byte, at time.Time) {
	if message, ok := Decode(line); ok {
		in.deliver(&Reply{Message: message, Raw: bytes.Clone(bytes.TrimSpace(line)), At: at})
		return
	}
	// Fail only for NaN and the like. Any other syntax error may just be a truncated log of a reply.
	if malformed := findSyntaxError(line); malformed != nil && bareWord.MatchString(malformed.Found) {
		in.fail(*malformed)
		return
	}
	const maxFalseStarts = 32 // avoids quadratic time on a line full of braces
	strayFrom := 0
	delivered := false
	for next, falseStarts := 0, 0; falseStarts < maxFalseStarts; {
		brace := bytes.IndexByte(line[next:], '{')
		if brace < 0 {
			break
		}
		start := next + brace
		value, err := jsontext.NewDecoder(bytes.NewBuffer(line[start:]), jsontree.Lenient...).ReadValue()
		if err != nil {
			if tooDeep(err) {
				in.fail(jsontree.ErrTooDeep)
			}
			next = start + 1
			falseStarts++
			continue
		}
		next = start + len(value)
		if message, ok := Decode(value); ok {
			if start > strayFrom {
				in.stray(line[strayFrom:start])
			}
			in.deliver(&Reply{Message: message, Raw: value.Clone(), At: at})
			strayFrom = next
			delivered = true
		}
	}
	if rest := bytes.TrimRight(line[strayFrom:], "\r\n"); !delivered || len(rest) > 0 {
		in.stray(rest)
	}
}

// tooDeep reports whether the JSON library hit its limit of 10,000 levels. The library does not export that error.
func tooDeep(err error) bool {
	return err != nil && strings.Contains(err.Error(), "exceeded max depth")
}

func (s *stdio) exchange(ctx context.Context, request *Request) (*Reply, error) {
	if request.Method == initialized && request.ID == "" { // sent in one write with the next request
		s.lock.Lock()
		defer s.lock.Unlock()
		s.queued = append(append(s.queued, request.Body()...), '\n')
		return &Reply{At: clock.Now()}, nil
	}
	return s.inbox.exchange(ctx, request, s.write)
}

// write queues a line. One goroutine at a time flushes the queue, so concurrent requests share system calls. A write that could
// fill the pipe runs in the background, so that a server that has stopped reading causes a timeout instead of a hang.
// Write errors are ignored, because a closed stdin shows up as a closed stdout or a timeout.
func (s *stdio) write(body []byte) error {
	const atomicPipeWrite = 4096
	idle, small := s.enqueue(append(body, '\n')), len(body) < atomicPipeWrite/2 // a notification may be queued already
	s.inbox.lock.Lock()
	alone := len(s.waiting) <= 1
	s.inbox.lock.Unlock()
	switch {
	case idle && small && alone:
		s.flush()
	case idle:
		go s.flush()
	}
	return nil
}

// writeNow writes synchronously. Use it only for a few lines that are sure to fit in the pipe.
func (s *stdio) writeNow(lines []byte) {
	if s.enqueue(lines) {
		s.flush()
	}
}

// enqueue adds lines to the queue, and reports whether the caller must flush it.
func (s *stdio) enqueue(lines []byte) (mustFlush bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.queued = append(s.queued, lines...)
	mustFlush, s.writing = !s.writing, true
	return mustFlush
}

func (s *stdio) flush() {
	for {
		s.lock.Lock()
		lines := s.queued
		s.queued, s.spare = s.spare[:0], lines
		s.writing = len(lines) > 0
		s.lock.Unlock()
		if len(lines) == 0 {
			return
		}
		_ = s.stdin.Send(lines)
	}
}

// close waits for the reader to drain what the server wrote while exiting. The caller has already stopped the process.
func (s *stdio) close() {
	s.listen()
	select {
	case <-s.drained:
	case <-time.After(time.Second):
	}
}
