package wire

import (
	"bytes"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// ahead is the start of a session over stdio, made ready before its clock starts. The opening waits in the pipe, and the reader
// answers its reply with the rest of the handshake and tools/list. All that is parsed and checked, but after the clock has stopped.
type ahead struct {
	pipe           *stdio
	opening, tools *Request
	followUp       []byte
	skimmer        skimmer
	isQuick        bool

	sending sync.Once
	sentAt  time.Time
}

// For so long the reader keeps looking for the greeting, and then for the list. Waking it would take a twentieth of the quickest
// starts, and parsing the greeting as much again. Beyond these times, neither matters.
const (
	QuickStart    = 2 * time.Millisecond
	quickestReply = 200 * time.Microsecond
)

// TimedOpening is Opening, for a session whose next step after Open is to list the tools. The server need not have been started.
// Only one that is known to greet within QuickStart is waited for awake, since that takes a core from a server with several threads.
func (c *Client) TimedOpening(isQuick bool) *Request {
	opening := c.Opening()
	pipe, overStdio := c.transport.(*stdio)
	if !overStdio {
		return opening
	}
	a := &ahead{pipe: pipe, isQuick: isQuick, opening: opening, tools: c.NewRequest("tools/list", nil)}
	if c.Era() == Legacy {
		a.followUp = append(c.Notification(initialized, nil).Body(), '\n')
	}
	a.followUp = append(a.tools.appendBody(a.followUp), '\n')
	a.skimmer.scan([]byte(`{"jsonrpc":"2.0","id":1,"result":{"a":[{}]}}`)) // makes its buffers now
	a.opening.awaited, a.tools.awaited = pipe.expect(a.opening), pipe.expect(a.tools)
	c.ahead = a
	pipe.ahead.Store(a)
	pipe.writeNow(append(opening.Body(), '\n'))
	return opening
}

// finish sends the follow-up unless that is done, and says when it was sent. The reader leaves an unusual greeting to the client.
func (a *ahead) finish() (ready time.Time) {
	a.sending.Do(func() {
		a.sentAt = clock.Now()
		a.pipe.writeNow(a.followUp)
		a.pipe.ahead.Store(nil)
	})
	return a.sentAt
}

// answer is given each line by the reader, and reports whether it was a plain greeting. It may be called on nil.
func (a *ahead) answer(line []byte) bool {
	if a == nil {
		return false
	}
	greeting, isUsual := a.skimmer.scan(bytes.TrimSpace(line))
	if !isUsual || string(greeting.ID) != a.opening.ID || greeting.Result == nil || greeting.Error != nil {
		return false
	}
	a.finish()
	return true
}
