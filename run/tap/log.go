package tap

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher"
)

const (
	logVersion = 1
	fromClient = "client"
	fromServer = "server"
	// maxBacklog limits the bytes that are queued for a slow disk. Further data is dropped, and the log records how much.
	maxBacklog = 128 << 20
)

// entry is one line of the log. Exactly one of Command, Message, Text, Lost and Exit is set.
type entry struct {
	Tap     int       `json:"tap"`
	Session string    `json:"session" mask:"no"`
	At      time.Time `json:"at"`
	// MS is the monotonic time since the session began.
	MS      float64        `json:"ms"`
	From    string         `json:"from,omitzero" mask:"no"`
	Command string         `json:"command,omitzero"`
	Message jsontext.Value `json:"message,omitzero"`
	Text    string         `json:"text,omitzero"`
	Lost    int            `json:"lost_bytes,omitzero"`
	Exit    string         `json:"exit,omitzero"`
}

type chunk struct {
	from string
	at   time.Time
	data []byte
}

// logger writes the log in the background, so that it does not slow down the relay. The relay only appends to a queue.
type logger struct {
	session string
	started time.Time
	masker  *secret.Masker
	partial map[string][]byte
	lines   bytes.Buffer

	lock    sync.Mutex
	queue   []chunk
	backlog int
	lost    int
	exit    chan string
	done    chan struct{}
}

func startLog(path string, argv []string, stderr io.Writer) *logger {
	l := &logger{
		session: rand.Text()[:10],
		started: clock.Now(),
		masker:  secret.Only(append(secret.InArgs(argv), secret.Inherited(os.Environ())...)),
		partial: map[string][]byte{},
		exit:    make(chan string, 1),
		done:    make(chan struct{}),
	}
	l.add(entry{Command: launcher.Join(argv)}, l.started)
	go func() {
		defer close(l.done)
		if err := l.write(path); err != nil {
			_, _ = fmt.Fprintf(stderr, "mcpfine tap: continuing without a log: %v\n", err)
			l.lock.Lock()
			defer l.lock.Unlock()
			l.queue = nil
			l.backlog = maxBacklog // so that nothing more is queued
		}
	}()
	return l
}

func (l *logger) enqueue(from string, data []byte) {
	now := clock.Now()
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.backlog >= maxBacklog {
		l.lost += len(data)
		return
	}
	l.queue = append(l.queue, chunk{from: from, at: now, data: bytes.Clone(data)})
	l.backlog += len(data)
}

// take empties the queue. It returns the chunks, and the number of bytes that were dropped because the queue was full.
func (l *logger) take() (queue []chunk, lost int) {
	l.lock.Lock()
	defer l.lock.Unlock()
	queue, lost = l.queue, l.lost
	l.queue, l.backlog, l.lost = nil, 0, 0
	return queue, lost
}

// close logs the exit status and flushes the log. It waits at most two seconds, because the disk may hang.
func (l *logger) close(status string) {
	l.exit <- status
	select {
	case <-l.done:
	case <-time.After(2 * time.Second):
	}
}

// openLog opens the log for appending, readable only by its owner. It ends any line that another tap process left unfinished.
func openLog(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		last := []byte{'\n'}
		_, _ = file.ReadAt(last, max(0, info.Size()-1))
		if last[0] != '\n' {
			_, _ = file.WriteString("\n")
		}
		return file, file.Chmod(0o600)
	}
	return file, nil
}

// write flushes the queue until the server exits. It writes only whole lines, so that tap processes can share a log.
func (l *logger) write(path string) error {
	file, err := openLog(path)
	if err != nil {
		return err
	}
	defer file.Close()
	tick := time.Tick(20 * time.Millisecond)
	for status := ""; status == ""; {
		select {
		case status = <-l.exit:
		case <-tick:
		}
		queue, lost := l.take()
		for _, c := range queue {
			l.split(c)
		}
		if lost > 0 {
			l.add(entry{Lost: lost}, clock.Now())
		}
		if status != "" {
			// The last line may not end with a newline.
			l.split(chunk{from: fromClient, at: clock.Now(), data: []byte("\n")})
			l.split(chunk{from: fromServer, at: clock.Now(), data: []byte("\n")})
			l.add(entry{Exit: status}, clock.Now())
		}
		if _, err := l.lines.WriteTo(file); err != nil {
			return err
		}
	}
	return nil
}

// split logs each line that the chunk completes, and keeps the rest for the next chunk.
func (l *logger) split(c chunk) {
	for piece := range bytes.Lines(c.data) {
		line := append(l.partial[c.from], piece...)
		l.partial[c.from] = nil
		switch {
		case len(line) > wire.DefaultMaxMessage:
			l.add(entry{From: c.from, Lost: len(line)}, c.at)
		case piece[len(piece)-1] != '\n':
			l.partial[c.from] = line
		case len(bytes.TrimSpace(line)) == 0:
		case jsontext.Value(line).IsValid(jsontree.Lenient...):
			l.add(entry{From: c.from, Message: line}, c.at)
		default:
			l.add(entry{From: c.from, Text: string(bytes.TrimRight(line, "\r\n"))}, c.at)
		}
	}
}

func (l *logger) add(e entry, at time.Time) {
	e.Tap = logVersion
	e.Session = l.session
	e.At = at.UTC()
	e.MS = stat.Milliseconds(at.Sub(l.started))
	l.masker.Scrub(&e)
	if line, err := json.Marshal(e, json.JoinOptions(jsontree.Lenient...)); err == nil {
		l.lines.Write(append(line, '\n'))
	}
}
