package connection

import (
	"context"
	"errors"
	"runtime"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/quiet"
)

// ListTools returns the tool list. If the server declares no tools capability and answers "method not found", the list is empty.
func (conn *Connection) ListTools(ctx context.Context) (*wire.Listing, error) {
	listing, err := conn.List(ctx, "tools/list")
	if refusal, ok := errors.AsType[wire.Refusal](err); ok && refusal.Code() == wire.MethodNotFound && !conn.Declares("tools") {
		return &wire.Listing{Pages: []*wire.Reply{refusal.Reply}}, nil
	}
	return listing, err
}

// TimeToTools times a launch on a connection that is prepared but not started. The clock starts in Start, just before the spawn,
// and stops when the last byte of the last page of tools/list is read, before that page is parsed. Call it inside quiet.Exclusive.
func (conn *Connection) TimeToTools(ctx context.Context) (*wire.Listing, error) {
	opening := conn.TimedOpening(conn.connector.isQuick)
	defer quiet.SetGCPercent(-1)()
	defer quiet.SetThreads(1)() // otherwise each message would wake an idle thread
	runtime.Gosched()           // let the reader goroutines start now instead of during the launch
	if err := conn.Start(); err != nil {
		return nil, err
	}
	if err := conn.Open(ctx, opening); err != nil {
		return nil, err
	}
	conn.connector.isQuick = conn.FirstReply.Sub(conn.Started) < wire.QuickStart
	return conn.ListTools(ctx)
}
