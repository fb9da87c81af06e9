//go:build unix

package supervisor

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// These file descriptors follow stdin, stdout and stderr. The second is only open if the request has SharesNetwork.
const controlSocket, networkSocket = 3, 4

func init() {
	switch os.Getenv(RoleVariable) {
	case RoleSupervisor:
		supervise()
		os.Exit(0)
	case RoleProbe:
		probe(os.Args[1], os.Args[2])
		os.Exit(0)
	}
}

func supervise() {
	// The program is in the supervisor's process group, and may signal that group.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	syscall.CloseOnExec(controlSocket)
	control := os.NewFile(controlSocket, "control")
	var request Request
	if gob.NewDecoder(control).Decode(&request) != nil {
		return
	}
	if request.SharesNetwork {
		syscall.CloseOnExec(networkSocket)
		go serveSockets()
	}
	started := make(chan int)
	go func() {
		// Restrictions apply to the calling thread and its children. This thread exits with the goroutine, so afterward no
		// thread of the supervisor is inside the sandbox, where the program could reach it.
		runtime.LockOSThread()
		started <- prepareAndStart(control, request)
	}()
	pid := <-started
	if pid == 0 {
		return
	}
	go reportExit(pid)
	_, _ = control.Read(make([]byte, 1)) // returns when mcpfine has closed the socket, or has died
	_ = syscall.Kill(0, syscall.SIGKILL)
}

// serveSockets answers each SocketRequest. A socket stays in the network in which it was created, whichever process uses it.
func serveSockets() {
	requests := os.NewFile(networkSocket, "network")
	for {
		var request SocketRequest
		if _, err := io.ReadFull(requests, request[:]); err != nil {
			return
		}
		syscall.ForkLock.RLock() // so that the program does not inherit the socket
		socket, err := syscall.Socket(int(request[0]), int(request[1]), 0)
		if err != nil {
			_, _ = requests.Write(encodeReply(0, err))
		} else {
			_ = syscall.Sendmsg(networkSocket, encodeReply(0, nil), syscall.UnixRights(socket), nil, 0)
			_ = syscall.Close(socket)
		}
		syscall.ForkLock.RUnlock()
	}
}

// prepareAndStart returns the program's process id, or 0 if the program was not started.
func prepareAndStart(control *os.File, request Request) int {
	attached, err := confine(request)
	_ = syscall.Sendmsg(controlSocket, encodeReply(0, err), attached, nil, 0)
	if err != nil {
		return 0
	}
	if _, err := control.Read(make([]byte, 1)); err != nil {
		return 0
	}
	pid, err := syscall.ForkExec(request.Path, request.Argv,
		&syscall.ProcAttr{Dir: request.Dir, Env: request.Env, Files: []uintptr{0, 1, 2}})
	for stream := range 3 { // from now on, only the program keeps the pipes open
		_ = syscall.Close(stream)
	}
	_, _ = control.Write(encodeReply(0, err))
	return pid
}

// reportExit sends the program's wait status to mcpfine. It also reaps orphans, which become the supervisor's children.
func reportExit(program int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid == program {
			_, _ = syscall.Write(controlSocket, encodeReply(uint32(status), nil))
		}
	}
}
