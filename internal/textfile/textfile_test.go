package textfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

const byteOrderMark = "\ufeff"

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestReadReturnsTheSameTextInEveryEncoding(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a{\"\r\n\x00é日👩"))).Draw(r, "text")
		for encoding, content := range map[string]string{
			"UTF-8":             text,
			"UTF-8 with a mark": byteOrderMark + text,
			"UTF-16LE":          inUTF16(binary.LittleEndian, byteOrderMark+text),
			"UTF-16BE":          inUTF16(binary.BigEndian, byteOrderMark+text),
		} {
			got, err := Read(testenv.Write(t, dir, "file", content))
			if err != nil || string(got) != text {
				r.Fatalf("%s: got %q (%v), want %q", encoding, got, err, text)
			}
		}
	})
}

func TestReadLeavesBytesUnchangedWithoutABOM(t *testing.T) {
	const latin1 = "caf\xe9"
	got, err := Read(testenv.Write(t, t.TempDir(), "file", latin1))
	if err != nil || string(got) != latin1 {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadFailsForAMissingFileOrAFolder(t *testing.T) {
	dir := t.TempDir()
	if _, err := Read(filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gave %v", err)
	}
	if _, err := Read(dir); err == nil {
		t.Error("a folder was read")
	}
}

func TestPositionCountsLinesAndCharacters(t *testing.T) {
	line := rapid.StringOf(rapid.RuneFrom([]rune("a\t\ré日👩")))
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(line, 1, 5).Draw(t, "lines")
		before := strings.Join(lines, "\n")
		want := fmt.Sprintf("line %d, column %d", len(lines), len([]rune(lines[len(lines)-1]))+1)
		if got := Position([]byte(before+"more\ntext"), int64(len(before))); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestPositionStaysInsideTheText(t *testing.T) {
	for offset, want := range map[int64]string{-1: "line 1, column 1", 99: "line 2, column 3"} {
		if got := Position([]byte("a\nbc"), offset); got != want {
			t.Errorf("offset %d is %s, want %s", offset, got, want)
		}
	}
}

func TestLocateJSON(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"日本\": ?\n}":        "line 2, column 9: invalid character '?'",
		"{\n  \"port\": \"80\"\n}": "line 2, column 11: /port has the wrong type",
	} {
		var into map[string]int
		err := LocateJSON([]byte(text), json.Unmarshal([]byte(text), &into))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if err := LocateJSON(nil, fs.ErrClosed); err.Error() != fs.ErrClosed.Error() {
		t.Errorf("an error that is not about JSON became %v", err)
	}
}

func TestAHugeFileIsRejectedWithoutBeingRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.json")
	if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, 2<<30)); err != nil {
		t.Skip("this disk cannot hold a sparse file:", err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(path)
	runtime.ReadMemStats(&after)
	if err == nil || after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("%v after %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
}
