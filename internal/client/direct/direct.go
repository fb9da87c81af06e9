// Package direct reads and writes a socket or a pipe with as little overhead as possible, so that timings measure the server.
package direct

import "io"

func writeThenRead(stream io.ReadWriter, request, buffer []byte) (int, error) {
	if len(request) > 0 {
		if _, err := stream.Write(request); err != nil {
			return 0, err
		}
	}
	return stream.Read(buffer)
}
