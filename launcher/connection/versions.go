package connection

import (
	"context"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// OlderVersions returns the legacy protocol versions before newest that a server accepts when initialize is repeated in the same
// process, which most servers allow. newest is the version in its first reply. A version that is missing needs a new connection to test.
func (conn *Connection) OlderVersions(ctx context.Context, newest string) (agreed []string) {
	for _, version := range wire.LegacyVersions {
		if version >= newest || conn.Process == nil { // Over HTTP, a new connection costs nothing.
			break
		}
		request := conn.NewRequest("initialize", conn.InitializeParams(version))
		request.Timeout = time.Second
		reply, err := conn.Do(ctx, request)
		if err != nil || !reply.OK() {
			break
		}
		if result, _ := jsontree.Parse(reply.Result); result.Get("protocolVersion").Str() == version {
			agreed = append(agreed, version)
		}
	}
	return agreed
}
