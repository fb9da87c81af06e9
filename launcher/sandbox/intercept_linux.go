package sandbox

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// interceptor sends a sandbox's connections to its gateway. No socket can listen on all ports, so the kernel pauses the program in
// each connect call and notifies the interceptor, which starts to listen on that address and lets the call continue.
//
// This is not what confines the program. The sandbox's network has no route to the outside, whatever the interceptor does.
type interceptor struct {
	*Network
	gateway   Gateway
	listeners map[netip.AddrPort]net.Listener
}

// mostListeners bounds the file descriptors that a program can make mcpfine open, for example by scanning ports.
const mostListeners = 256

// notification and response are the kernel's struct seccomp_notif and struct seccomp_notif_resp.
type notification struct {
	id        uint64
	pid, _    uint32
	call, _   int32
	_         uint64
	arguments [6]uint64
}

type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

func (n *Network) intercept(notifier int, gateway Gateway) error {
	if err := unix.SetNonblock(notifier, true); err != nil { // so that Go's poller waits for it
		return err
	}
	file := os.NewFile(uintptr(notifier), "seccomp notifier")
	n.closeAtEnd(file)
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	i := &interceptor{Network: n, gateway: gateway, listeners: map[netip.AddrPort]net.Listener{}}
	go func() { _ = raw.Read(i.answerPending) }()
	return gateway.Attach(n)
}

// answerPending answers all pending notifications. It returns false, which makes the poller call it again when there are more.
func (i *interceptor) answerPending(notifier uintptr) bool {
	for {
		ready := []unix.PollFd{{Fd: int32(notifier), Events: unix.POLLIN}} // receiving would block, even in nonblocking mode
		if _, err := unix.Poll(ready, 0); err == unix.EINTR {
			continue
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			return false
		}
		var call notification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, notifier, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&call)))
		if errno != 0 {
			continue // a signal interrupted the program, which will repeat its call
		}
		answer := response{id: call.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if !i.allows(call) {
			answer = response{id: call.id, errno: -int32(unix.ECONNREFUSED)}
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, notifier, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
	}
}

// allows prepares for a connect or bind call, and reports whether the call may continue.
func (i *interceptor) allows(call notification) bool {
	address, isTCP := tcpAddressIn(call)
	switch {
	case !isTCP:
		return true
	case call.call == unix.SYS_BIND: // the program wants a port for itself, which it may have tried to connect to before
		i.stopListening(func(at netip.AddrPort) bool { return at.Port() == address.Port() })
		return true
	case i.listeners[address] == nil && !i.listen(address): // the program listens there itself
		return true
	}
	return i.gateway.Accepts(address)
}

func (i *interceptor) listen(address netip.AddrPort) bool {
	if len(i.listeners) == mostListeners {
		i.stopListening(func(netip.AddrPort) bool { return true })
	}
	// A program that listens on 127.0.0.1 may try ::1 first when it connects to localhost, and that attempt has to fail.
	if address.Addr() == netip.IPv6Loopback() {
		if ipv4 := netip.AddrPortFrom(localhost, address.Port()); i.listeners[ipv4] == nil && !i.listen(ipv4) {
			return false
		}
	}
	listener, err := i.Listen(address)
	if err != nil {
		return false
	}
	i.listeners[address] = listener
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go i.gateway.Serve(i.ctx, connection)
		}
	}()
	return true
}

func (i *interceptor) stopListening(matches func(netip.AddrPort) bool) {
	for address, listener := range i.listeners {
		if matches(address) {
			_ = listener.Close()
			delete(i.listeners, address)
		}
	}
}

// tcpAddressIn reads the address of a connect or bind call from the program's memory. isTCP is false for any other kind of socket.
func tcpAddressIn(call notification) (address netip.AddrPort, isTCP bool) {
	protocol := make([]byte, 32)
	_, _ = unix.Getxattr(fmt.Sprintf("/proc/%d/fd/%d", call.pid, int32(call.arguments[0])), "system.sockprotoname", protocol)
	if !strings.Contains(string(protocol), "TCP") {
		return address, false
	}
	var raw [unix.SizeofSockaddrInet6]byte
	length := int(min(uint32(call.arguments[2]), unix.SizeofSockaddrInet6))
	local := []unix.Iovec{{Base: &raw[0]}}
	local[0].SetLen(length)
	remote := []unix.RemoteIovec{{Base: uintptr(call.arguments[1]), Len: length}}
	if _, err := unix.ProcessVMReadv(int(call.pid), local, remote, 0); err != nil {
		return address, false
	}
	var ip netip.Addr
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		ip = netip.AddrFrom4([4]byte(raw[4:]))
	case unix.AF_INET6:
		ip = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	default:
		return address, false
	}
	if ip.IsUnspecified() { // the kernel treats a connection to 0.0.0.0 as one to this machine
		ip = localhost
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(raw[2:])), true
}
