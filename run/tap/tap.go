// Package tap is a proxy between a host and a stdio server. It forwards all traffic unchanged and logs it.
package tap

import (
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"time"

	"github.com/mcpfine/mcpfine/internal/client/proc"
)

// Streams are the host's side of the connection.
type Streams struct {
	Stdin  io.Reader
	Stdout io.Writer
	Stderr *os.File
}

// Run starts the server, relays its traffic and signals until it exits, and returns its exit state.
// Problems with the log never affect the connection.
func Run(argv []string, logPath string, host Streams) (*os.ProcessState, error) {
	server, err := proc.Prepare(proc.Command{Argv: argv, AsItIs: true, Stderr: host.Stderr})
	if err != nil {
		return nil, err
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, relayedSignals...)
	defer signal.Stop(signals)
	if err := server.Start(); err != nil {
		return nil, err
	}
	log := startLog(logPath, argv, host.Stderr)
	go func() {
		relay(server.Stdin, host.Stdin, log, fromClient)
		_ = server.Stdin.Close()
	}()
	output := &drainingReader{file: server.Stdout}
	relayed := make(chan struct{})
	go func() {
		relay(host.Stdout, output, log, fromServer)
		_ = server.Stdout.Close() // if the host has exited, the server gets a broken pipe, as it would without tap
		close(relayed)
	}()
	for running := true; running; {
		select {
		case received := <-signals:
			if received != brokenPipe {
				server.Signal(received)
			}
		case <-server.Exited():
			running = false
		}
	}
	output.ending.Store(true)
	server.Stop(proc.DefaultGrace)
	<-relayed
	log.close(server.Status())
	return server.State(), nil
}

// relay copies data and logs it. Each chunk is logged before it is forwarded, so that a request is logged before its response.
func relay(to io.Writer, from io.Reader, log *logger, direction string) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			log.enqueue(direction, buffer[:n])
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// drainingReader reads everything that a server left in the pipe, however slow the host is. Once ending is set, each read has a
// deadline, so that a stray process that keeps the pipe open cannot block tap forever.
type drainingReader struct {
	file   *os.File
	ending atomic.Bool
}

func (o *drainingReader) Read(buffer []byte) (int, error) {
	if o.ending.Load() {
		_ = o.file.SetReadDeadline(time.Now().Add(time.Second))
	}
	return o.file.Read(buffer)
}
