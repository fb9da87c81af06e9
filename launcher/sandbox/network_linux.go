package sandbox

import (
	"errors"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"

	"github.com/mcpfine/mcpfine/launcher/sandbox/internal/supervisor"
)

// Listen listens on a TCP address in the sandbox.
func (n *Network) Listen(address netip.AddrPort) (net.Listener, error) {
	listener, err := open(n, unix.SOCK_STREAM, address, net.FileListener, func(socket int, at unix.Sockaddr) error {
		_ = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
		if err := bindAnywhere(socket, at); err != nil {
			return err
		}
		return unix.Listen(socket, unix.SOMAXCONN)
	})
	if err == nil {
		n.closeAtEnd(listener)
	}
	return listener, err
}

// ListenUDP listens on a UDP address in the sandbox.
func (n *Network) ListenUDP(address netip.AddrPort) (net.PacketConn, error) {
	connection, err := open(n, unix.SOCK_DGRAM, address, net.FilePacketConn, bindAnywhere)
	if err == nil {
		n.closeAtEnd(connection)
	}
	return connection, err
}

// Dial connects to a TCP port on which the sandboxed program listens. The caller closes the connection.
func (n *Network) Dial(address netip.AddrPort) (net.Conn, error) {
	return open(n, unix.SOCK_STREAM, address, net.FileConn, func(socket int, to unix.Sockaddr) error {
		err := unix.Connect(socket, to)
		for errors.Is(err, unix.EINTR) {
			err = unix.Connect(socket, to)
		}
		return err
	})
}

// bindAnywhere binds a socket to an address, even if no interface has that address.
func bindAnywhere(socket int, at unix.Sockaddr) error {
	_ = unix.SetsockoptInt(socket, unix.IPPROTO_IP, unix.IP_FREEBIND, 1)
	return unix.Bind(socket, at)
}

// open gets a new socket from the supervisor, calls setUp to bind or connect it, and converts it to one of the net package's types.
func open[T any](
	n *Network, kind byte, address netip.AddrPort, convert func(*os.File) (T, error), setUp func(int, unix.Sockaddr) error,
) (opened T, err error) {
	request := supervisor.SocketRequest{unix.AF_INET6, kind}
	var at unix.Sockaddr = &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
	if address.Addr().Is4() {
		request[0], at = unix.AF_INET, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	socket, err := n.newSocket(request)
	if err != nil {
		return opened, err
	}
	file := os.NewFile(uintptr(socket), address.String())
	defer file.Close()
	if err := setUp(socket, at); err != nil {
		return opened, err
	}
	return convert(file)
}

func (n *Network) newSocket(request supervisor.SocketRequest) (int, error) {
	n.lock.Lock()
	defer n.lock.Unlock()
	if _, err := n.supervisor.Write(request[:]); err != nil {
		return -1, err
	}
	return receive(n.supervisor)
}
