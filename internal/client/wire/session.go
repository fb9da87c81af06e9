package wire

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mcpfine/mcpfine/internal/warning"
)

// httpSession is the session that a legacy server issued over Streamable HTTP.
type httpSession struct {
	id atomic.Pointer[string]
	// ended contains the session ids that the server has terminated. deleted is set once the client has sent DELETE.
	ended    sync.Map
	deleted  atomic.Bool
	renewed  atomic.Bool
	renewing sync.Mutex
}

func (s *streamable) sessionID() string {
	if id := s.session.id.Load(); id != nil {
		return *id
	}
	return ""
}

// SessionID returns the Mcp-Session-Id that the server issued, or "".
func (c *Client) SessionID() string {
	if s, ok := c.transport.(*streamable); ok {
		return s.sessionID()
	}
	return ""
}

// exchange sends a request. If the server has terminated the session, it opens a new one, as the spec requires, and retries.
func (s *streamable) exchange(ctx context.Context, request *Request) (*Reply, error) {
	if request.Verb == http.MethodDelete {
		s.session.deleted.Store(true)
	}
	s.moveToCurrentSession(request)
	reply, err := s.post(ctx, request)
	id := request.Header.Get(SessionHeader)
	if err != nil || reply.Status != http.StatusNotFound || id == "" || request.Verb != "" || reply.Code() == MethodNotFound {
		return reply, err
	}
	if !s.renew(ctx, id) {
		return reply, nil
	}
	s.moveToCurrentSession(request)
	return s.post(ctx, request)
}

// moveToCurrentSession updates a request that was built before its session was terminated.
func (s *streamable) moveToCurrentSession(request *Request) {
	if !s.session.renewed.Load() || request.sentOn != nil {
		return
	}
	id := request.Header.Get(SessionHeader)
	if _, ended := s.session.ended.Load(id); ended && id != s.sessionID() {
		request.Header = request.Header.Clone()
		request.Header.Set(SessionHeader, s.sessionID())
		request.head = nil
	}
}

// renew opens a new session to replace the one with the given id, and reports whether there is now a replacement.
func (s *streamable) renew(ctx context.Context, id string) bool {
	s.session.renewing.Lock()
	defer s.session.renewing.Unlock()
	if _, ended := s.session.ended.Load(id); ended {
		return true // another request already renewed it
	}
	if id != s.sessionID() || s.session.deleted.Load() {
		return false
	}
	opening := s.owner.Opening()
	opening.Header = nil
	firstReply, err := s.post(ctx, opening)
	if err != nil || !firstReply.OK() || firstReply.Header.Get(SessionHeader) == "" {
		return false
	}
	renewed := firstReply.Header.Get(SessionHeader)
	notice := s.owner.Notification(initialized, nil)
	notice.Header.Set(SessionHeader, renewed)
	if _, err := s.post(ctx, notice); err != nil {
		return false
	}
	s.session.renewed.Store(true)
	s.session.ended.Store(id, true)
	s.session.id.Store(&renewed)
	s.delayed.Store(true)
	s.noteFault(warning.SessionRenewed, "the server terminated the session with HTTP 404, so mcpfine opened a new session")
	s.listen()
	return true
}

// listen opens the GET stream, on which a server can send requests for the client's declared capabilities.
// The stream is optional, so a server that rejects the GET is not at fault.
func (s *streamable) listen() {
	if len(s.owner.options.Capabilities) == 0 {
		return
	}
	header := s.headersFor("", nil)
	header.Set("Accept", "text/event-stream")
	go func() {
		response, err := s.send(s.lifetime, s.URL, &Request{Verb: http.MethodGet, Header: header})
		if err != nil {
			return
		}
		defer response.Body.Close()
		if !IsEventStream(response.Header) {
			return
		}
		stream := s.newEvents(response.Body)
		for {
			message, err := stream.nextMessage()
			if err != nil {
				return
			}
			s.deliver(message)
		}
	}()
}

// Abandon forgets the session id, so that Close does not send DELETE.
func (c *Client) Abandon() {
	if s, ok := c.transport.(*streamable); ok {
		s.session.id.Store(nil)
	}
}
