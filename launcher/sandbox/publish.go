package sandbox

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"time"
)

// Publishing returns a sandbox whose program can be reached at a loopback address outside, once it listens on the same port inside.
func (s *Sandbox) Publishing(hostAndPort string) (*Sandbox, error) {
	outside, err := net.ResolveTCPAddr("tcp", hostAndPort)
	if err != nil {
		return nil, err
	}
	return s.VisitedBy(func(n *Network) error {
		go n.publish(outside)
		return nil
	})
}

func (n *Network) publish(outside *net.TCPAddr) {
	inside, isListening := n.awaitPort(uint16(outside.Port))
	if !isListening {
		return
	}
	listener, err := net.ListenTCP("tcp", outside)
	if err != nil {
		return // the caller times out while it waits for the port
	}
	n.closeAtEnd(listener)
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		if server, err := n.Dial(inside); err == nil {
			go Join(client, server)
		} else {
			_ = client.Close()
		}
	}
}

// awaitPort waits until the program listens on a port, and returns the loopback address at which it does.
func (n *Network) awaitPort(port uint16) (address netip.AddrPort, isListening bool) {
	for n.ctx.Err() == nil {
		for _, ip := range []netip.Addr{localhost, netip.IPv6Loopback()} {
			if connection, err := n.Dial(netip.AddrPortFrom(ip, port)); err == nil {
				_ = connection.Close()
				return netip.AddrPortFrom(ip, port), true
			}
		}
		time.Sleep(5 * time.Millisecond)
	}
	return address, false
}

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Join copies data between two connections in both directions. When one side closes its connection, it closes the other.
func Join(a, b net.Conn) {
	var both sync.WaitGroup
	for _, pair := range [][2]net.Conn{{a, b}, {b, a}} {
		both.Go(func() {
			_, _ = io.Copy(pair[0], pair[1])
			_ = pair[0].Close()
		})
	}
	both.Wait()
}
