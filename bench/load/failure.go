package load

import (
	"bytes"
	"errors"
	"fmt"
	"net"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/launcher"
)

// isFatal reports whether err means that the server is gone, and not just that one request failed.
func (d *driver) isFatal(err error) bool {
	if err == nil {
		return false
	}
	network, _ := errors.AsType[*net.OpError](err)
	_, tooLarge := errors.AsType[wire.TooLargeError](err)
	if network != nil && network.Op == "dial" {
		return true
	}
	// Over Streamable HTTP, each request has its own stream, so a broken stream affects only that request.
	return d.connector.Transport() != launcher.HTTP && (errors.Is(err, wire.ErrClosed) || tooLarge)
}

const (
	timeout  = "timeout"
	unusable = "no usable result"
)

// failureKind classifies a failed request, and returns "" for a success. A result with isError is a failure, whatever its HTTP status.
func failureKind(reply *wire.Reply, err error, isCall bool) string {
	switch {
	case err != nil && wire.TimedOut(err):
		return timeout
	case errors.Is(err, wire.ErrWrongID):
		return "wrong id"
	case err != nil:
		return "connection"
	case reply.Failed() && !reply.Throttled():
		return fmt.Sprint("error ", reply.Code())
	case reply.Result == nil && reply.Status < 300 && !reply.Failed():
		return unusable
	case !reply.OK():
		return fmt.Sprint("HTTP ", reply.Status)
	case isToolError(reply):
		return "isError"
	case reply.NeedsInput():
		return "input required"
	case !bytes.HasPrefix(reply.Result, []byte("{")) || isCall && !bytes.Contains(reply.Result, []byte(`ontent"`)): // or structuredContent
		return unusable
	}
	return ""
}

// isToolError reports whether a result has isError set. It runs for every response, so it searches for the key before parsing.
func isToolError(reply *wire.Reply) bool {
	_, after, hasKey := bytes.Cut(reply.Result, []byte(`"isError"`))
	if !hasKey || bytes.HasPrefix(after, []byte(":false")) && !bytes.Contains(after, []byte(`"isError"`)) {
		return false
	}
	var result struct {
		IsError bool `json:"isError"`
	}
	_ = wire.Unmarshal(reply.Result, &result)
	return result.IsError
}
