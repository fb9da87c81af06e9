package backend

import (
	"net/url"
	"strings"

	"github.com/mcpfine/mcpfine/internal/lazy"
)

// changing matches the values that differ between two sends of the same request: timestamps, UUIDs and long random ids.
var changing = lazy.Regexp(`(?i)\d{4}-\d\d-\d\d[T +]\d\d:\d\d(:\d\d)?([.,]\d+)?(Z|[+-]\d\d:?\d\d)?|` +
	`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\b[12]\d{9}(\d{3}){0,3}(\.\d+)?\b|\b[\da-f]{16,}\b`)

// Key returns a text that is the same for two requests if they differ only in their headers, and in timestamps and random ids in their
// queries and bodies.
func (x Exchange) Key() string {
	query, _ := url.QueryUnescape(x.URL.Query().Encode())
	return x.Method + " " + x.URL.Host + x.URL.Path + changing().ReplaceAllString("?"+query+"\n"+string(x.Body), "*")
}

// LooksLikeKey reports whether a value is long or random enough to be a credential, unlike the value in sort_key=updated_at.
func LooksLikeKey(value string) bool {
	return len(value) >= 16 || len(value) >= 8 && strings.ContainsAny(value, "0123456789")
}
