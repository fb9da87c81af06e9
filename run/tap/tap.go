// Package tap sits between a host and a server, passes everything unchanged, and logs what passes.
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

// Run starts the server, relays until it has exited, and returns how it did. Signals are passed on.
// Nothing that happens to the log reaches the connection.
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
	output := &lastOutput{file: server.Stdout}
	relayed := make(chan struct{})
	go func() {
		relay(host.Stdout, output, log, fromServer)
		_ = server.Stdout.Close() // if the host has gone, the server finds out as it would have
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

// relay hands each chunk to the log before passing it on, so that a request is logged before its reply.
func relay(to io.Writer, from io.Reader, log *logger, direction string) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			log.pass(direction, buffer[:n])
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// lastOutput reads all that a server left in the pipe, however slow the host is, without waiting
// for ever on a stray process that holds the pipe open.
type lastOutput struct {
	file   *os.File
	ending atomic.Bool
}

func (o *lastOutput) Read(buffer []byte) (int, error) {
	if o.ending.Load() {
		_ = o.file.SetReadDeadline(time.Now().Add(time.Second))
	}
	return o.file.Read(buffer)
}
