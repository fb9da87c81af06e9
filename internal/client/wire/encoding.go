package wire

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/warning"
)

// decodedBody decodes a reply's Content-Encoding. net/http can do that for gzip, but it hangs when Content-Length is too large,
// and its errors do not name the header that is wrong.
type decodedBody struct {
	io.Closer
	in       *inbox
	encoding string
	length   int64
	raw      countingReader
	decoded  io.Reader
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	c.count += int64(n)
	return n, err
}

func (w *httpBase) decodeContent(response *http.Response) {
	encoding := strings.ToLower(response.Header.Get("Content-Encoding"))
	if encoding != "" && encoding != "identity" {
		response.Body = &decodedBody{
			Closer:   response.Body,
			in:       w.inbox,
			encoding: encoding,
			length:   response.ContentLength,
			raw:      countingReader{Reader: response.Body},
		}
	}
}

func (b *decodedBody) Read(buffer []byte) (n int, err error) {
	if b.decoded == nil { // opened on the first read, because a stream may be silent for a long time
		decoded, err := b.open()
		if err != nil {
			return 0, err
		}
		b.decoded = decoded
	}
	n, err = b.decoded.Read(buffer)
	switch {
	case errors.Is(err, io.EOF) && b.raw.count < b.length:
		b.in.noteFault(warning.WrongEncoding, fmt.Sprintf(
			"Content-Length is %d but the encoded body has %d bytes, so other clients wait forever; "+
				"set Content-Length to the size after encoding",
			b.length, b.raw.count))
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("the body does not match its Content-Encoding (%s) and Content-Length: %w", b.encoding, err)
	}
	return n, err
}

func (b *decodedBody) open() (io.Reader, error) {
	raw := bufio.NewReader(&b.raw)
	start, err := raw.Peek(2)
	switch {
	case len(start) == 0:
		return nil, err
	case bytes.HasPrefix(start, []byte{0x1f, 0x8b}):
		unzipped, err := gzip.NewReader(raw)
		if err == nil {
			unzipped.Multistream(false)
		}
		return unzipped, err
	case isPlainText(start):
		b.in.noteFault(warning.WrongEncoding,
			"a reply has Content-Encoding: "+b.encoding+" but its body is plain text, so other clients cannot read it; remove the header")
		return raw, nil
	case b.encoding == "deflate" && start[0]&0x0f == 8:
		return zlib.NewReader(raw)
	case b.encoding == "deflate": // some servers omit the zlib header
		return flate.NewReader(raw), nil
	}
	return nil, fmt.Errorf("the reply has Content-Encoding: %s, which mcpfine did not request; send gzip or plain text", b.encoding)
}

// isPlainText reports whether two bytes look like the start of a JSON-RPC message or a server-sent event.
func isPlainText(start []byte) bool {
	return slices.Contains([]string{`{"`, "{ ", "{\n", "{\r", "[{", "ev", "da", "id", ": "}, string(start))
}
