package direct

import (
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// pollable is a socket or a pipe.
type pollable interface {
	syscall.Conn
	SetDeadline(time.Time) error
}

// Stream uses raw system calls that bypass the Go scheduler, which is safe on a non-blocking file descriptor. A regular call wakes
// the runtime's monitor thread, which on a small machine takes a core from the server or from the goroutine that reads the clock.
type Stream struct {
	stream io.ReadWriter
	// raw is nil if the stream may block. Such a stream uses regular reads and writes.
	raw syscall.RawConn
	// attempt is tryRead, bound once so that reads do not allocate. The fields after it are its arguments and results.
	attempt         func(descriptor uintptr) (isDone bool)
	request, buffer []byte
	count           int
	errno           syscall.Errno
}

// New wraps a stream. It clears the stream's deadline, which only succeeds if the stream is non-blocking.
func New(stream io.ReadWriter) *Stream {
	d := &Stream{stream: stream}
	if polled, ok := stream.(pollable); ok && polled.SetDeadline(time.Time{}) == nil {
		d.raw, _ = polled.SyscallConn()
	}
	d.attempt = d.tryRead
	return d
}

// SendAndRead sends the request, if there is one, and reads what comes next.
func (d *Stream) SendAndRead(request, buffer []byte) (int, error) {
	if d.raw == nil {
		return writeThenRead(d.stream, request, buffer)
	}
	d.request, d.buffer, d.count, d.errno = request, buffer, 0, 0
	err := d.raw.Read(d.attempt)
	switch {
	case err != nil:
		return 0, err
	case len(d.request) > 0: // the write was partial or failed
		return writeThenRead(d.stream, d.request, buffer)
	case d.errno != 0:
		return 0, os.NewSyscallError("read", d.errno)
	case d.count == 0:
		return 0, io.EOF
	}
	return d.count, nil
}

// tryRead sends the request, or reads if it is already sent. It waits right after sending, to skip a read that would find nothing.
func (d *Stream) tryRead(descriptor uintptr) (isDone bool) {
	if len(d.request) > 0 {
		sent, _ := transfer(syscall.SYS_WRITE, descriptor, d.request)
		d.request = d.request[sent:]
		return len(d.request) > 0
	}
	d.count, d.errno = transfer(syscall.SYS_READ, descriptor, d.buffer)
	return d.errno != syscall.EAGAIN
}

// readWithin busy-waits for data for up to limit, yielding the core between attempts. Errors are left for the next read to report.
func (d *Stream) readWithin(buffer []byte, limit time.Duration) (count int) {
	if d.raw == nil {
		return 0
	}
	_ = d.raw.Control(func(descriptor uintptr) {
		for start := time.Now(); count == 0 && time.Since(start) < limit; {
			_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0)
			count, _ = transfer(syscall.SYS_READ, descriptor, buffer)
		}
	})
	return count
}

// Send writes all the bytes.
func (d *Stream) Send(bytes []byte) error {
	sent := 0
	if d.raw != nil {
		_ = d.raw.Control(func(descriptor uintptr) { sent, _ = transfer(syscall.SYS_WRITE, descriptor, bytes) })
	}
	if sent == len(bytes) {
		return nil
	}
	_, err := d.stream.Write(bytes[sent:])
	return err
}

func transfer(call, descriptor uintptr, bytes []byte) (int, syscall.Errno) {
	count, _, errno := syscall.RawSyscall(call, descriptor, uintptr(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes)))
	return max(0, int(count)), errno
}
