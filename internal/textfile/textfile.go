// Package textfile reads the files that people save, and writes files so that a failure loses nothing.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes bounds any one input file.
const maxBytes = 1 << 30

// Read returns a file as UTF-8, following its byte-order mark if it has one.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return ReadAndClose(file, path)
}

// ReadAndClose is Read for a file that is already open, such as one in an archive. The path is only used in messages.
func ReadAndClose(file fs.File, path string) ([]byte, error) {
	defer file.Close()
	tooLarge := fmt.Errorf("%s is over the limit of 1 GiB; split it", path)
	var text bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > maxBytes {
			return nil, tooLarge
		}
		text.Grow(int(info.Size()) + bytes.MinRead)
	}
	// A pipe has no size to go by.
	_, err := text.ReadFrom(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if text.Len() > maxBytes {
		return nil, tooLarge
	}
	return text.Bytes(), err
}

// Position names a byte offset as an editor would.
func Position(text []byte, offset int64) string {
	before := text[:max(0, min(offset, int64(len(text))))]
	lastLine := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(lastLine)+1)
}

// LocateJSON puts the line and column in front of an error from the JSON library.
func LocateJSON(text []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s: %w", Position(text, syntax.ByteOffset), syntax.Err)
	}
	if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s: %s has the wrong type", Position(text, meaning.ByteOffset), meaning.JSONPointer)
	}
	return err
}

// Same reports whether two paths lead to one file or folder that exists.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
