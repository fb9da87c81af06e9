package connection

import (
	"context"
	"errors"
	"runtime"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/quiet"
)

// ListTools lists the catalogue. A server that declares no tools may refuse, and then has none.
func (s *Connection) ListTools(ctx context.Context) (*wire.Listing, error) {
	listing, err := s.List(ctx, "tools/list")
	if refusal, ok := errors.AsType[wire.Refusal](err); ok && refusal.Code() == wire.MethodNotFound && !s.Declares("tools") {
		return &wire.Listing{Pages: []*wire.Reply{refusal.Reply}}, nil
	}
	return listing, err
}

// TimeToTools is the timed region, for a session that is only prepared. The clock starts in Start, just
// before the spawn, and stops when the last byte of the last page is read, before that page is parsed.
// It is for work inside quiet.Alone.
func (s *Connection) TimeToTools(ctx context.Context) (*wire.Listing, error) {
	opening := s.TimedOpening(s.connector.isQuick)
	defer quiet.SetCollector(-1)()
	defer quiet.SetThreads(1)() // or each message would wake an idle thread
	runtime.Gosched()           // the goroutines that read its streams start now, and not while it does
	if err := s.Start(); err != nil {
		return nil, err
	}
	if err := s.Open(ctx, opening); err != nil {
		return nil, err
	}
	s.connector.isQuick = s.FirstReply.Sub(s.Started) < wire.QuickStart
	return s.ListTools(ctx)
}
