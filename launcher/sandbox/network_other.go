//go:build !linux

package sandbox

import (
	"errors"
	"net"
	"net/netip"
)

// Listen is never called, because only Linux has private networks.
func (n *Network) Listen(netip.AddrPort) (net.Listener, error) { return nil, errors.ErrUnsupported }

// ListenUDP is never called, because only Linux has private networks.
func (n *Network) ListenUDP(netip.AddrPort) (net.PacketConn, error) {
	return nil, errors.ErrUnsupported
}

// Dial is never called, because only Linux has private networks.
func (n *Network) Dial(netip.AddrPort) (net.Conn, error) { return nil, errors.ErrUnsupported }

func (n *Network) intercept(int, Gateway) error { return errors.ErrUnsupported }
