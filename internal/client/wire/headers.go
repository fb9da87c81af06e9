package wire

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpfine/mcpfine/internal/jsontree"
)

// The protocol's headers, in Go's canonical spelling.
const (
	VersionHeader = "Mcp-Protocol-Version"
	SessionHeader = "Mcp-Session-Id"
	MethodHeader  = "Mcp-Method"
	NameHeader    = "Mcp-Name"
	ParamHeader   = "Mcp-Param-"
)

func (s *streamable) headersFor(method string, params map[string]any) http.Header {
	c := s.owner
	header := http.Header{}
	if c.Era() == Modern || c.HandshakeResult != nil {
		header.Set(VersionHeader, c.Version)
	}
	if id := s.sessionID(); id != "" {
		header.Set(SessionHeader, id)
	}
	if c.Era() != Modern || method == "" {
		return header
	}
	header.Set(MethodHeader, method)
	for _, key := range []string{"name", "uri", "taskId"} {
		if name, given := params[key].(string); given {
			header.Set(NameHeader, headerValue(name))
		}
	}
	if arguments, isCall := params["arguments"].(jsontext.Value); isCall && method == "tools/call" {
		values, _ := jsontree.Parse(arguments)
		setParamHeaders(header, c.Tool(params["name"].(string)).Get("inputSchema"), values)
	}
	return header
}

// Tool returns a tool definition from the most recent tool list, or nil.
func (c *Client) Tool(name string) *jsontree.Node {
	if listing := c.tools.Load(); listing != nil {
		for _, item := range listing.Items {
			if tool, _ := jsontree.Parse(item); tool.Get("name").Str() == name {
				return tool
			}
		}
	}
	return nil
}

// setParamHeaders copies each argument whose schema has x-mcp-header into that header.
func setParamHeaders(header http.Header, schema, arguments *jsontree.Node) {
	for _, property := range schema.Get("properties").Items() {
		value := arguments.Get(property.Key)
		name := property.Get("x-mcp-header").Str()
		switch {
		case value.Is('{'):
			setParamHeaders(header, property, value)
		case value == nil || value.Is('n') || name == "":
		case value.Is('0'):
			number, _ := strconv.ParseFloat(value.Text, 64)
			header.Set(ParamHeader+name, strconv.FormatFloat(number, 'f', -1, 64))
		default:
			header.Set(ParamHeader+name, headerValue(value.Text))
		}
	}
}

// headerValue base64-encodes a value that is not safe in a header, or that already looks encoded.
func headerValue(value string) string {
	const opening, closing = "=?base64?", "?="
	unsafe := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	looksWrapped := strings.HasPrefix(value, opening) && strings.HasSuffix(value, closing)
	if unsafe || value != strings.TrimSpace(value) || looksWrapped {
		return opening + base64.StdEncoding.EncodeToString([]byte(value)) + closing
	}
	return value
}
