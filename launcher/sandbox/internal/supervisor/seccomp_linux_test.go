//go:build amd64 || arm64

package supervisor

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

const allowed = unix.SECCOMP_RET_ALLOW

func denied(errno unix.Errno) int { return unix.SECCOMP_RET_ERRNO | int(errno) }

// runFilter runs a method's filter in a BPF virtual machine, which reads its input as big-endian.
func runFilter(t *testing.T, method string, arch, call uint32, arguments ...uint32) int {
	t.Helper()
	machine, err := bpf.NewVM(filterFor(Request{Method: method, NetworkOnly: method == Seccomp}))
	testenv.Check(t, err)
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[callOffset:], call)
	binary.BigEndian.PutUint32(data[architectureOffset:], arch)
	for i, argument := range arguments {
		binary.BigEndian.PutUint32(data[argumentsOffset+8*i:], argument)
	}
	result, err := machine.Run(data)
	testenv.Check(t, err)
	return result
}

func TestTheFilterCoversWhatEachMethodLeavesOpen(t *testing.T) {
	for _, c := range []struct {
		method    string
		call      uint32
		arguments []uint32
		want      int
	}{
		{Namespaces, unix.SYS_SOCKET, []uint32{unix.AF_INET}, allowed},
		{Namespaces, unix.SYS_SOCKET, []uint32{unix.AF_VSOCK}, denied(unix.EAFNOSUPPORT)},
		{Namespaces, unix.SYS_FCHMOD, nil, allowed},
		{Seccomp, unix.SYS_SOCKET, []uint32{unix.AF_INET6}, denied(unix.EACCES)},
		{Seccomp, unix.SYS_CONNECT, nil, allowed},
		{Seccomp, unix.SYS_IO_URING_SETUP, nil, denied(unix.ENOSYS)},
		{Landlock, unix.SYS_SOCKET, []uint32{unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, allowed},
		{Landlock, unix.SYS_SOCKET, []uint32{unix.AF_UNIX, unix.SOCK_DGRAM | unix.SOCK_CLOEXEC}, denied(unix.EACCES)},
		{Landlock, unix.SYS_SOCKETPAIR, []uint32{unix.AF_UNIX, unix.SOCK_RAW}, denied(unix.EACCES)},
		{Landlock, unix.SYS_FCHMODAT2, nil, denied(fakeSuccess)},
		{Landlock, unix.SYS_IOCTL, []uint32{0, unix.TIOCGWINSZ}, allowed},
		{Landlock, unix.SYS_IOCTL, []uint32{0, unix.FS_IOC_SETFLAGS}, denied(unix.ENOTTY)},
		{Landlock, unix.SYS_PRLIMIT64, []uint32{0}, allowed},
		{Landlock, unix.SYS_PRLIMIT64, []uint32{1}, denied(unix.EPERM)},
		{Landlock, unix.SYS_SETXATTRAT, nil, denied(unix.ENOSYS)},
		{Landlock, unix.SYS_READ, nil, allowed},
	} {
		if got := runFilter(t, c.method, architecture, c.call, c.arguments...); got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
	testenv.Equal(t, runFilter(t, Landlock, unix.AUDIT_ARCH_I386, unix.SYS_READ), denied(unix.ENOSYS))
}
