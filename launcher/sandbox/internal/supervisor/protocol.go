// Package supervisor is the process that sets up a sandbox, starts one program in it, and destroys the sandbox when mcpfine exits.
//
// Go cannot run code between fork and exec, so mcpfine starts its own executable again, and this package takes over while it is
// being initialized. The package has few imports so that this happens before the slower packages are initialized.
//
// The two processes talk over a Unix socket. mcpfine sends a Request, and the supervisor replies when the sandbox is ready.
// mcpfine sends one byte to start the program, and the supervisor replies when the program has started and when it has exited.
package supervisor

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// RoleVariable is the environment variable that turns mcpfine's executable into a supervisor or a probe.
const (
	RoleVariable   = "MCPFINE_SANDBOX_ROLE"
	RoleSupervisor = "supervisor"
	RoleProbe      = "probe"
)

// Sandboxing methods.
const (
	Namespaces = "namespaces"
	Landlock   = "landlock"
	Seccomp    = "seccomp"
	Seatbelt   = "seatbelt"
)

// Request describes a sandbox and the program to start in it.
type Request struct {
	Method string
	// NetworkOnly blocks the network, but does not restrict files, Unix sockets or signals.
	NetworkOnly bool
	// Writable lists the folders in which writes reach the real file system. The paths contain no symbolic links.
	Writable []string
	// Expected lists other folders in which the program is likely to write.
	Expected []string
	// SharesNetwork makes the supervisor create sockets in the sandbox's network for mcpfine. See SocketRequest.
	SharesNetwork bool
	// Intercepts makes every IP address local, and has the kernel ask mcpfine before each connect and bind. The file descriptor on
	// which it asks is sent with the first reply.
	Intercepts bool

	Path, Dir string
	Argv, Env []string
}

// SocketRequest is the address family and the type of a socket. mcpfine sends it over a second Unix socket, and the supervisor replies
// with the new socket attached.
type SocketRequest [2]byte

// ReplySize is the size of every reply: a number, and then an error message that is padded with zeros.
const ReplySize = 512

func encodeReply(number uint32, err error) []byte {
	reply := make([]byte, ReplySize)
	binary.BigEndian.PutUint32(reply, number)
	if err != nil {
		copy(reply[4:], err.Error())
	}
	return reply
}

// DecodeReply returns the error in a reply, and its number. In the last reply the number is the program's wait status.
func DecodeReply(reply []byte) (number uint32, err error) {
	if message := bytes.TrimRight(reply[4:], "\x00"); len(message) > 0 {
		err = errors.New(string(message))
	}
	return binary.BigEndian.Uint32(reply), err
}

// The names of the files that the probe tries to access, and the lines that it prints.
const (
	ProbeFile, ProbeSocket  = "file", "socket"
	ReachedTCP, ReachedUnix = "tcp", "unix"
)
