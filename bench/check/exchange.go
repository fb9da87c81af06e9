package check

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// exchange is a request and its reply. If no reply arrived, Reply is empty and err has the reason.
type exchange struct {
	request *wire.Request
	*wire.Reply
	err error
}

func (e exchange) result() *jsontree.Node {
	root, _ := jsontree.Parse(e.Result)
	return root
}

// brief returns a short form of the reply for a table cell, such as "400, -32020".
func (e exchange) brief() string {
	var parts []string
	if e.Status != 0 {
		parts = append(parts, fmt.Sprint(e.Status))
	}
	switch {
	case e.err != nil:
		return "no reply"
	case e.Failed():
		parts = append(parts, fmt.Sprint(e.Code()))
	case e.Status == 0:
		return "a result"
	}
	return strings.Join(parts, ", ")
}

// summary describes the reply for use in a sentence, such as "HTTP 400 with error -32020".
func (e exchange) summary() string {
	switch {
	case e.err != nil:
		return "no reply"
	case e.Failed() && e.Status != 0:
		return fmt.Sprintf("HTTP %d with error %d", e.Status, e.Code())
	case e.Failed():
		return fmt.Sprint("error ", e.Code())
	case e.Status == 0:
		return "a result"
	case e.OK():
		return fmt.Sprintf("HTTP %d with a result", e.Status)
	}
	return fmt.Sprint("HTTP ", e.Status)
}

// headerLines formats the headers that matter to the checks, with credentials and session ids masked.
func headerLines(header http.Header) (text string) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		switch {
		case header[name] == nil:
		case name == "Authorization" || name == wire.SessionHeader:
			text += name + ": " + secret.Mask + "; "
		case strings.HasPrefix(name, "Mcp-") || slices.Contains([]string{"Origin", "Content-Type", "Www-Authenticate"}, name):
			text += name + ": " + strings.Join(header[name], ", ") + "; "
		}
	}
	return text
}

// describe formats the request and the reply as evidence, masked and truncated.
func (e exchange) describe(masker *secret.Masker) (request, reply string) {
	const most = 700
	if e.request == nil {
		return "", ""
	}
	request = headerLines(e.request.Header) + string(e.request.Body())
	if e.request.Verb != "" {
		request = strings.TrimSpace(e.request.Verb + " " + e.request.URL + " " + headerLines(e.request.Header))
	}
	switch {
	case e.err != nil:
		reply = e.err.Error()
	case e.Status != 0:
		reply = fmt.Sprintf("HTTP %d; %s%s", e.Status, headerLines(e.Header), e.Raw)
	default:
		reply = string(e.Raw)
	}
	return masker.Head(request, most), masker.Head(strings.TrimSpace(reply), most)
}

// fromGateway reports whether the reply comes from a proxy or gateway that could not reach the server.
func (e exchange) fromGateway() bool {
	return e.Status >= http.StatusBadGateway && e.Status <= http.StatusGatewayTimeout && !e.Failed()
}
