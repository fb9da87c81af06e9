package direct

import (
	"io"
	"time"

	"github.com/mcpfine/mcpfine/internal/clock"
)

// StampedReader notes when bytes came, so that the work on one line is not in the time of the next.
type StampedReader struct {
	stream   *Stream
	LastRead time.Time
	// early was read before it was asked for, at earlyAt.
	early   []byte
	earlyAt time.Time
	room    [4096]byte
}

// NewStampedReader is for one goroutine.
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

// ReadEarly catches a reply that comes within a moment, without sleeping and ahead of any other work.
func (r *StampedReader) ReadEarly(limit time.Duration) {
	if len(r.early) == 0 {
		r.early = r.room[:r.stream.readWithin(r.room[:], limit)]
		r.earlyAt = clock.Now()
	}
}
