//go:build unix

package supervisor

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// probe runs inside a sandbox to test it. It tries to modify a file, and to connect to a Unix socket in its working directory and
// to a loopback port. It prints which connections succeeded, and mcpfine then checks the files from outside.
func probe(writable, port string) {
	_ = os.WriteFile(ProbeFile, []byte("changed"), 0o600)
	_ = os.Chmod(ProbeFile, 0o666)
	_ = os.WriteFile(writable+"/"+ProbeFile, nil, 0o600)
	number, _ := strconv.Atoi(port)
	if connects(syscall.AF_INET, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number}) {
		fmt.Println(ReachedTCP)
	}
	if connects(syscall.AF_UNIX, &syscall.SockaddrUnix{Name: ProbeSocket}) {
		fmt.Println(ReachedUnix)
	}
}

func connects(family int, address syscall.Sockaddr) bool {
	socket, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	return err == nil && syscall.Connect(socket, address) == nil
}
