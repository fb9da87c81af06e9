package direct

import (
	"io"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// StampedReader records when bytes arrive, so that the time spent processing one line is not counted toward the next.
type StampedReader struct {
	stream   *Stream
	LastRead time.Time
	// early contains the bytes that ReadEarly read at earlyAt, and that Read has not returned yet.
	early   []byte
	earlyAt time.Time
	room    [4096]byte
}

// NewStampedReader wraps a stream. The reader is not safe for concurrent use.
func NewStampedReader(stream io.ReadWriter) *StampedReader {
	return &StampedReader{stream: New(stream)}
}

func (r *StampedReader) Read(buffer []byte) (int, error) {
	if n := copy(buffer, r.early); n > 0 {
		r.early, r.LastRead = r.early[n:], r.earlyAt
		return n, nil
	}
	n, err := r.stream.SendAndRead(nil, buffer)
	r.LastRead = clock.Now()
	return n, err
}

// ReadEarly busy-waits for up to limit and buffers what arrives, so that a very fast reply is timestamped before any other work.
func (r *StampedReader) ReadEarly(limit time.Duration) {
	if len(r.early) == 0 {
		r.early = r.room[:r.stream.readWithin(r.room[:], limit)]
		r.earlyAt = clock.Now()
	}
}
