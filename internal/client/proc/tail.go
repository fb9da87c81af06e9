package proc

import (
	"os"
	"sync"
)

const tailBytes = 32 << 10

// tail drains a stream so that the process writing to it never blocks, and keeps the last part.
type tail struct {
	file    *os.File
	lock    sync.Mutex
	text    []byte
	drained chan struct{}
}

func (t *tail) drain(file *os.File) {
	t.file = file
	t.drained = make(chan struct{})
	buffer := make([]byte, tailBytes)
	go func() {
		defer close(t.drained)
		defer file.Close()
		for {
			n, err := file.Read(buffer)
			t.lock.Lock()
			t.text = append(t.text, buffer[:n]...)
			if len(t.text) > 2*tailBytes {
				t.text = append(t.text[:0], t.text[len(t.text)-tailBytes:]...)
			}
			t.lock.Unlock()
			if err != nil {
				return
			}
		}
	}()
}

func (t *tail) String() string {
	t.lock.Lock()
	defer t.lock.Unlock()
	return string(t.text)
}
