package wire

import (
	"bytes"
	"sync"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// timedHandshake is a stdio handshake that is prepared before the clock starts. The first request is already in the pipe when the
// server starts, and the reader goroutine answers the reply with the rest of the handshake and tools/list. The replies are still
// parsed and checked, but only after the clock has stopped.
type timedHandshake struct {
	pipe           *stdio
	opening, tools *Request
	followUp       []byte
	skimmer        skimmer
	isQuick        bool

	sending sync.Once
	sentAt  time.Time
}

// The reader busy-waits this long for the first reply, and then for the tool list. Waking a sleeping reader would add 5% to the
// fastest launches, and parsing the first reply would add another 5%. For slower servers neither cost matters.
const (
	QuickStart    = 2 * time.Millisecond
	quickestReply = 200 * time.Microsecond
)

// TimedOpening is like Opening, for a client that will call Open and then list the tools. The server does not have to be running
// yet. Pass isQuick only if the server is known to reply within QuickStart: busy-waiting takes a core from a multithreaded server.
func (c *Client) TimedOpening(isQuick bool) *Request {
	opening := c.Opening()
	pipe, overStdio := c.transport.(*stdio)
	if !overStdio {
		return opening
	}
	h := &timedHandshake{pipe: pipe, isQuick: isQuick, opening: opening, tools: c.NewRequest("tools/list", nil)}
	if c.Era() == Legacy {
		h.followUp = append(c.Notification(initialized, nil).Body(), '\n')
	}
	h.followUp = append(h.tools.appendBody(h.followUp), '\n')
	h.skimmer.scan([]byte(`{"jsonrpc":"2.0","id":1,"result":{"a":[{}]}}`)) // allocates its buffers before the clock starts
	h.opening.awaited, h.tools.awaited = pipe.expect(h.opening), pipe.expect(h.tools)
	c.timedHandshake = h
	pipe.timedHandshake.Store(h)
	pipe.writeNow(append(opening.Body(), '\n'))
	return opening
}

// finish sends the rest of the handshake unless it was already sent, and returns the time when it was sent.
// Open calls it too, because the reader only handles a simple first reply.
func (h *timedHandshake) finish() (ready time.Time) {
	h.sending.Do(func() {
		h.sentAt = clock.Now()
		h.pipe.writeNow(h.followUp)
		h.pipe.timedHandshake.Store(nil)
	})
	return h.sentAt
}

// answer calls finish if the line is a simple, successful reply to the first request, and reports whether it was. h may be nil.
func (h *timedHandshake) answer(line []byte) bool {
	if h == nil {
		return false
	}
	firstReply, isSimple := h.skimmer.scan(bytes.TrimSpace(line))
	if !isSimple || string(firstReply.ID) != h.opening.ID || firstReply.Result == nil || firstReply.Error != nil {
		return false
	}
	h.finish()
	return true
}
