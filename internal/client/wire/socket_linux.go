package wire

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// socket makes its system calls behind the scheduler's back, which is safe since they never block. Go would wake its
// monitor thread for them, and on a small machine that takes a sixth of the rate from the server.
type socket struct {
	net.Conn
	raw syscall.RawConn
	// attempt is tryRead, made once so that a read allocates nothing. The rest are its arguments and results.
	attempt         func(descriptor uintptr) (isDone bool)
	request, buffer []byte
	count           int
	errno           syscall.Errno
}

func newSocket(conn *net.TCPConn) (*socket, error) {
	raw, err := conn.SyscallConn()
	s := &socket{Conn: conn, raw: raw}
	s.attempt = s.tryRead
	return s, err
}

// sendAndRead sends the request, if there is one, and reads what comes next.
func (s *socket) sendAndRead(request, buffer []byte) (int, error) {
	s.request, s.buffer, s.count, s.errno = request, buffer, 0, 0
	err := s.raw.Read(s.attempt)
	switch {
	case err != nil:
		return 0, err
	case len(s.request) > 0: // too large for one call, or refused
		if _, err := s.Write(s.request); err != nil {
			return 0, err
		}
		return s.Read(buffer)
	case s.errno != 0:
		return 0, os.NewSyscallError("read", s.errno)
	case s.count == 0:
		return 0, io.EOF
	}
	return s.count, nil
}

// tryRead waits for the reply straight after sending, which spares a read that would find nothing.
func (s *socket) tryRead(descriptor uintptr) (isDone bool) {
	if len(s.request) > 0 {
		sent, _ := transfer(syscall.SYS_WRITE, descriptor, s.request)
		s.request = s.request[sent:]
		return len(s.request) > 0
	}
	s.count, s.errno = transfer(syscall.SYS_READ, descriptor, s.buffer)
	return s.errno != syscall.EAGAIN
}

func transfer(call, descriptor uintptr, bytes []byte) (int, syscall.Errno) {
	count, _, errno := syscall.RawSyscall(call, descriptor, uintptr(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes)))
	return max(0, int(count)), errno
}
