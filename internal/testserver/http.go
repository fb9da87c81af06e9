package main

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
)

var sessions sync.Map

func serveHTTP() error {
	origin := "http://127.0.0.1:" + os.Getenv("PORT")
	http.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"resource": origin + "/mcp",
			"authorization_servers": unless("resource-metadata", []string{"https://issuer.invalid"}, nil)})
	})
	http.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if status := admit(w, r); status != 0 {
			w.WriteHeader(status)
		} else if r.Method == http.MethodPost {
			post(w, r)
		} else {
			w.WriteHeader(nonPostStatus(r))
		}
	})
	return http.ListenAndServe(strings.TrimPrefix(origin, "http://"), nil)
}

// admit returns the HTTP status with which to reject a request, or 0 to accept it.
func admit(w http.ResponseWriter, r *http.Request) int {
	switch token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case r.Header.Get("Origin") != "" && !has("origin-checked"):
		return http.StatusForbidden
	case !has("auth") || token == "good-token" || token != "" && has("token-required"):
		return 0
	case token == "scopeless-token":
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="read"`)
		return unless("scope-enforced", http.StatusForbidden, 0)
	}
	w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token", scope="read"`)
	return http.StatusUnauthorized
}

// nonPostStatus handles a request other than POST, and returns its HTTP status.
func nonPostStatus(r *http.Request) int {
	if r.Method == http.MethodDelete && has("sessions") {
		if !has("session-deleted") {
			sessions.Delete(r.Header.Get("Mcp-Session-Id"))
		}
		return http.StatusNoContent
	}
	return unless("get-stream", unless("no-sessions", http.StatusMethodNotAllowed, http.StatusNotFound), http.StatusNotFound)
}

var modernStatus = map[int]int{-32601: http.StatusNotFound, -32602: http.StatusBadRequest, -32020: http.StatusBadRequest,
	-32022: http.StatusBadRequest}

func post(w http.ResponseWriter, r *http.Request) {
	var message request
	if json.NewDecoder(r.Body).Decode(&message) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	streaming := has("events") || message.Method == "subscriptions/listen"
	write := func(status int, reply object) {
		reply["jsonrpc"] = "2.0"
		text, _ := json.Marshal(reply)
		if streaming && status == http.StatusOK {
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = fmt.Fprintf(w, ": hello\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: %s\r\n\r\n", text)
			w.(http.Flusher).Flush()
			return
		}
		w.Header().Set("Content-Type", unless("content-type", "application/json", "text/plain"))
		w.WriteHeader(status)
		_, _ = w.Write(text)
	}
	c := &connection{send: func(notice object) { write(http.StatusOK, notice) }}
	if message.isModern() {
		if !headersMatch(r.Header, &message) {
			write(http.StatusBadRequest, object{"id": message.ID, "error": failure{Code: -32020, Message: "Header mismatch"}})
			return
		}
	} else {
		c = legacySession(w, r, &message, c)
	}
	if c == nil {
		return
	}
	reply, status := c.handle(&message), http.StatusOK
	if failed, ok := reply["error"].(*failure); ok && message.isModern() {
		status = max(status, modernStatus[failed.Code])
	}
	switch {
	case reply != nil:
		write(status, reply)
	case message.ID == nil:
		w.WriteHeader(unless("notification-accepted", http.StatusAccepted, http.StatusOK))
	default:
		<-r.Context().Done()
	}
}

func headersMatch(header http.Header, r *request) bool {
	decoded := func(name string) string {
		if inner, wrapped := strings.CutPrefix(header.Get(name), "=?base64?"); wrapped && !has("name-header-base64") {
			text, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(inner, "?="))
			return string(text)
		}
		return header.Get(name)
	}
	version, inBody := r.Params.Meta[meta+"protocolVersion"]
	inHeader := header.Get("Mcp-Protocol-Version")
	zone, _ := r.Params.Arguments["zone"].(string)
	return (inHeader != "" || has("version-header-required")) &&
		(inHeader == "" || !inBody || inHeader == version || has("version-header-matches")) &&
		(header.Get("Mcp-Method") == r.Method || has("method-header")) &&
		(decoded("Mcp-Name") == r.Params.Name+r.Params.URI || has("name-header")) &&
		(decoded("Mcp-Param-Zone") == zone || has("param-header-matches"))
}

// legacySession returns the request's connection. If the request is invalid, it writes an error status and returns nil.
func legacySession(w http.ResponseWriter, r *http.Request, message *request, fresh *connection) *connection {
	id, version := r.Header.Get("Mcp-Session-Id"), r.Header.Get("Mcp-Protocol-Version")
	known, found := sessions.Load(id)
	switch {
	case message.Method == "initialize" && has("sessions"):
		id = rand.Text()
		sessions.Store(id, fresh)
		w.Header().Set("Mcp-Session-Id", id)
	case message.Method == "initialize":
	case version != legacy && !has("bad-version-header"), has("sessions") && id == "" && !has("session-required"):
		w.WriteHeader(http.StatusBadRequest)
		return nil
	case found:
		return known.(*connection)
	case id != "":
		w.WriteHeader(http.StatusNotFound)
		return nil
	}
	fresh.opened.Store(true)
	return fresh
}
