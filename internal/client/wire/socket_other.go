//go:build !linux

package wire

import "net"

type socket struct{ net.Conn }

func newSocket(conn *net.TCPConn) (*socket, error) { return &socket{conn}, nil }

// sendAndRead sends the request, if there is one, and reads what comes next.
func (s *socket) sendAndRead(request, buffer []byte) (int, error) {
	if len(request) > 0 {
		if _, err := s.Write(request); err != nil {
			return 0, err
		}
	}
	return s.Read(buffer)
}
