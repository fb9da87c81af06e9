package toollist

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/quiet"
	"github.com/mcpfine/mcpfine/internal/textfile"
	"github.com/mcpfine/mcpfine/internal/warning"
)

type savedList struct {
	definitions []jsontext.Value
	// hasMore is true if the last page has a nextCursor.
	hasMore, isUTF8 bool
}

func (c *collector) countSaved(ctx context.Context) error {
	saved, err := quiet.Abandonable(ctx, func() (savedList, error) { return readSaved(c.Target.Saved) })
	if err != nil {
		return err
	}
	if err := c.Record(ctx, saved.definitions); err != nil {
		return err
	}
	if saved.hasMore {
		c.Result.Tools.Incomplete = true
		c.Result.Warn(warning.ListIncomplete,
			"the file ends with a nextCursor, so it contains only part of the tool list; append the other pages, or measure the server")
	}
	if !saved.isUTF8 {
		c.Result.Warn(warning.NotUTF8, "the file is not valid UTF-8, so each invalid byte was counted as U+FFFD; save it as UTF-8")
	}
	return nil
}

// readSaved returns the definitions in a saved tools/list reply. The file can contain the whole reply, its result, the array of
// tools, or the output of curl. If it contains several messages, their pages are joined.
func readSaved(path string) (savedList, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return savedList{}, err
	}
	text = withoutFraming(text)
	saved, found := savedList{isUTF8: utf8.Valid(text)}, false
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontree.Lenient...)
	for {
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return savedList{}, fmt.Errorf("%s: %w", path, textfile.LocateJSON(text, err))
		}
		if page, cursor, isPage := toolsIn(value); isPage {
			saved.definitions = append(saved.definitions, page...)
			saved.hasMore = cursor != ""
			found = true
		}
	}
	if !found {
		return savedList{}, fmt.Errorf(`%s is not a tools/list reply: it has no "tools" array; `+
			`use --config for a host config, or "mcpfine report" for a saved run or a tap log`, path)
	}
	return saved, nil
}

// framing matches the SSE fields around a message, and the HTTP headers that curl -i prints before it.
var framing = regexp.MustCompile(`^(data:|(HTTP/[\d.]+ |[A-Za-z][\w-]*:|:).*)`)

// withoutFraming replaces the framing with spaces, so that errors still report the right line and column.
func withoutFraming(text []byte) []byte {
	if !framing.Match(bytes.TrimSpace(text)) {
		return text
	}
	for line := range bytes.Lines(text) {
		copy(line, bytes.Repeat([]byte(" "), len(framing.Find(line))))
	}
	return text
}

func toolsIn(value jsontext.Value) (tools []jsontext.Value, cursor string, found bool) {
	for _, key := range []string{"result", "tools"} {
		var members map[string]jsontext.Value
		if value.Kind() == '{' && wire.Unmarshal(value, &members) == nil && members[key] != nil {
			value = members[key]
			_ = wire.Unmarshal(members["nextCursor"], &cursor)
		}
	}
	if value.Kind() != '[' || wire.Unmarshal(value, &tools) != nil {
		return nil, "", false
	}
	var first struct {
		Name *string `json:"name"`
	}
	return tools, cursor, len(tools) == 0 || wire.Unmarshal(tools[0], &first) == nil && first.Name != nil
}
