//go:build !linux

package direct

import (
	"io"
	"time"
)

// Stream uses regular reads and writes. Only Linux has a faster implementation.
type Stream struct{ stream io.ReadWriter }

// New wraps a stream.
func New(stream io.ReadWriter) *Stream { return &Stream{stream} }

// SendAndRead sends the request, if there is one, and reads what comes next.
func (d *Stream) SendAndRead(request, buffer []byte) (int, error) {
	return writeThenRead(d.stream, request, buffer)
}

// Send writes all the bytes.
func (d *Stream) Send(bytes []byte) error {
	_, err := d.stream.Write(bytes)
	return err
}

func (*Stream) readWithin([]byte, time.Duration) (count int) { return 0 }
