package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/paths"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// check verifies the sandbox. It runs a probe that tries to modify a file, and to connect to this process's TCP and Unix sockets.
func (s *Sandbox) check(ctx context.Context) error {
	folder, err := scratch.New("probe")
	if err != nil {
		return err
	}
	defer folder.Remove()
	target, writable := folder.Path(supervisor.ProbeFile), folder.Path("writable")
	self, err := ownExecutable()
	if err := errors.Join(err, os.WriteFile(target, nil, 0o600), os.Mkdir(writable, 0o700)); err != nil {
		return err
	}
	tcp, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer tcp.Close()
	if socket, err := net.Listen("unix", folder.Path(supervisor.ProbeSocket)); err == nil { // fails if the path is too long
		defer socket.Close()
	}
	outcome, err := proc.Run(ctx, s.Keeping(writable).Confine(proc.Command{
		Argv: []string{self, writable, strconv.Itoa(tcp.Addr().(*net.TCPAddr).Port)},
		Env:  []string{supervisor.RoleVariable + "=" + supervisor.RoleProbe},
		Dir:  folder.Path(),
	}))
	if status, output := proc.AsRunError(err); status != "" {
		return fmt.Errorf("the test program failed with %s: %.200s", status, output)
	}
	after, statErr := os.Stat(target)
	switch {
	case err != nil:
		return err
	case !paths.Exists(writable, supervisor.ProbeFile):
		return errors.New("a test write to a writable folder was lost")
	case strings.Contains(outcome.Stdout, supervisor.ReachedTCP):
		return errors.New("a test TCP connection was not blocked")
	case s.networkOnly:
		return nil
	case strings.Contains(outcome.Stdout, supervisor.ReachedUnix):
		return errors.New("a test connection to a Unix socket was not blocked")
	case statErr != nil || after.Size() != 0 || after.Mode().Perm() != 0o600:
		return errors.New("a test write changed a file outside the sandbox")
	}
	return nil
}
