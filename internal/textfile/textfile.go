// Package textfile reads text files that users have saved, and writes files atomically.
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

// maxBytes is the size limit for an input file.
const maxBytes = 1 << 30

// Read returns a file's content. If the file has a byte order mark, Read removes it and converts the content to UTF-8.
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
	tooLarge := fmt.Errorf("%s exceeds the size limit of 1 GiB; split it into smaller files", path)
	var text bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > maxBytes {
			return nil, tooLarge
		}
		text.Grow(int(info.Size()) + bytes.MinRead)
	}
	// Limit the read too, because a pipe has no size.
	_, err := text.ReadFrom(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if text.Len() > maxBytes {
		return nil, tooLarge
	}
	return text.Bytes(), err
}

// Position formats a byte offset as a line and column.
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
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s: %s has the wrong type", Position(text, semantic.ByteOffset), semantic.JSONPointer)
	}
	return err
}

// Same reports whether two paths refer to the same existing file or folder.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
