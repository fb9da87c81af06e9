//go:build unix

package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
	"github.com/mcpfine/mcpfine/internal/scratch"
	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// setupTimeout is reached only if a file system hangs, as a network drive can.
const setupTimeout = 20 * time.Second

// supervised is mcpfine's side of one supervisor.
type supervised struct {
	process   *os.Process
	control   *net.UnixConn
	temporary *scratch.Folder
	network   *Network
}

// Prepare starts a supervisor, and waits until it has built the sandbox.
func (l *launch) Prepare(path string, argv []string, attr *os.ProcAttr) (proc.Supervisor, error) {
	request, temporary, err := l.request(path, argv, attr)
	s := &supervised{temporary: temporary}
	if err == nil {
		err = s.spawn(request, attr.Files)
	}
	if err == nil {
		err = s.setUp(request, l.Sandbox)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *supervised) spawn(request supervisor.Request, streams []*os.File) error {
	argv, system, err := supervisorCommand(request)
	if err != nil {
		return err
	}
	control, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	s.control, streams = control, append(slices.Clip(streams), theirs)
	if request.SharesNetwork {
		sockets, theirs, err := socketPair()
		if err != nil {
			return err
		}
		defer theirs.Close()
		s.network, streams = newNetwork(sockets), append(streams, theirs)
	}
	system.Setsid = true // creates a process group, and detaches from the user's terminal
	s.process, err = os.StartProcess(argv[0], argv, &os.ProcAttr{
		// The program's environment is sent in the request. Set here, LD_PRELOAD could run code outside the sandbox.
		Env:   []string{supervisor.RoleVariable + "=" + supervisor.RoleSupervisor, "GOGC=off", "GOMAXPROCS=1"},
		Files: streams,
		Sys:   system,
	})
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("cannot start the sandbox process: %w", failed.Err)
	}
	return err
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // so that no other child process inherits the sockets
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file, theirs := os.NewFile(uintptr(pair[0]), "supervisor"), os.NewFile(uintptr(pair[1]), "supervisor")
	defer file.Close()
	connection, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return connection.(*net.UnixConn), theirs, nil
}

// setUp sends the request, waits until the sandbox is ready, and connects the sandbox's gateway and visitors to its network.
func (s *supervised) setUp(request supervisor.Request, box *Sandbox) error {
	_ = s.control.SetDeadline(time.Now().Add(setupTimeout))
	defer s.control.SetDeadline(time.Time{}) //nolint:errcheck // a later read reports a closed socket
	if err := gob.NewEncoder(s.control).Encode(request); err != nil {
		return fmt.Errorf("the sandbox did not start: %w", err)
	}
	notifier, err := receive(s.control)
	if err == nil && request.Intercepts {
		err = s.network.intercept(notifier, box.gateway)
	}
	for _, visit := range box.visitors {
		if err == nil {
			err = visit(s.network)
		}
	}
	return err
}

// receive reads one reply of the supervisor, and returns the file descriptor that is attached to it, or -1.
func receive(from *net.UnixConn) (descriptor int, err error) {
	reply, attached := make([]byte, supervisor.ReplySize), make([]byte, syscall.CmsgSpace(4))
	_, length, _, _, err := from.ReadMsgUnix(reply, attached)
	if err != nil {
		return -1, fmt.Errorf("the sandbox did not respond: %w", err)
	}
	if _, err := supervisor.DecodeReply(reply); err != nil || length == 0 {
		return -1, err
	}
	messages, err := syscall.ParseSocketControlMessage(attached[:length])
	if err != nil {
		return -1, err
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return -1, err
	}
	return descriptors[0], nil
}

func (s *supervised) readReply() (uint32, error) {
	reply := make([]byte, supervisor.ReplySize)
	if _, err := io.ReadFull(s.control, reply); err != nil {
		return 0, err
	}
	return supervisor.DecodeReply(reply)
}

func (s *supervised) Process() *os.Process { return s.process }

func (s *supervised) Start() error {
	if _, err := s.control.Write([]byte{0}); err != nil {
		return err
	}
	_, err := s.readReply()
	return err
}

func (s *supervised) Wait() (status string, succeeded bool) {
	number, err := s.readReply()
	ended := syscall.WaitStatus(number)
	switch {
	case err != nil: // the sandbox was killed before the program exited
		return "signal: killed", false
	case ended.Signaled():
		return "signal: " + ended.Signal().String(), false
	}
	return fmt.Sprint("exit status ", ended.ExitStatus()), ended.ExitStatus() == 0
}

func (s *supervised) Close() {
	if s.process != nil {
		_ = syscall.Kill(-s.process.Pid, syscall.SIGKILL)
		_, _ = s.process.Wait()
	}
	if s.control != nil {
		_ = s.control.Close()
	}
	if s.network != nil {
		s.network.close()
	}
	if s.temporary != nil {
		s.temporary.Remove()
	}
}
