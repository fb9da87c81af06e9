// Bare is a minimal MCP server over HTTP. It uses net/http, and echoes a request's id in a fixed reply.
package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
)

const (
	greeting = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"bare","version":"1"}}`
	tools    = `{"tools":[{"name":"nothing","inputSchema":{"type":"object"}}]}`
)

func answer(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	_, fromID, isRequest := bytes.Cut(request, []byte(`"id":`))
	if !isRequest {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	id, _, _ := bytes.Cut(fromID, []byte(","))
	result := tools
	if bytes.Contains(request, []byte(`"initialize"`)) {
		result = greeting
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":`+string(id)+`,"result":`+result+"}")
}

func main() { panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(answer))) }
