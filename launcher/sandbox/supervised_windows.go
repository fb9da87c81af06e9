package sandbox

import (
	"errors"
	"os"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// Prepare is never called on Windows, which has no sandboxing method.
func (l *launch) Prepare(string, []string, *os.ProcAttr) (proc.Supervisor, error) {
	return nil, errors.ErrUnsupported
}
