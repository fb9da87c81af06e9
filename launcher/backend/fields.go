package backend

import (
	"bytes"
	"cmp"
	"mime"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// field is one named value of a request or a response, such as a query parameter or a member of a JSON body.
type field struct {
	// place is the field's full path, and name is the last key in that path.
	place, name, value string
}

func queryFields(place, query string) (fields []field) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if pair != "" {
			fields = append(fields, field{place + unescaped(name), unescaped(name), unescaped(value)})
		}
	}
	return fields
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// bodyFields returns the values in a JSON or form body. Any other body is one field.
func bodyFields(contentType string, body []byte) (fields []field) {
	kind, parameters, _ := mime.ParseMediaType(contentType)
	if len(body) == 0 {
		return nil
	}
	if root, err := jsontree.Parse(body); err == nil {
		return jsonFields("$", "", root, nil)
	}
	if kind == "application/x-www-form-urlencoded" {
		return queryFields("$", string(body))
	}
	if boundary := parameters["boundary"]; boundary != "" { // it is random
		body = bytes.ReplaceAll(body, []byte(boundary), nil)
	}
	return []field{{place: "$", value: string(body)}}
}

func jsonFields(place, name string, node *jsontree.Node, fields []field) []field {
	for i, child := range node.Children {
		switch {
		case node.Is('['):
			fields = jsonFields(place+"["+strconv.Itoa(i)+"]", name, child, fields)
		case child.Key != "id" || node.Get("jsonrpc") == nil: // the id of a JSON-RPC request is only a counter
			fields = jsonFields(place+"."+child.Key, child.Key, child, fields)
		}
	}
	if len(node.Children) == 0 {
		if !node.Is('"') { // so that 1 differs from "1", and {} from []
			place += " " + node.Kind.String()
		}
		fields = append(fields, field{place, name, node.Text})
	}
	return fields
}

// fields returns the values in a request's query and body, in an order that does not depend on the order of their keys.
func (x Exchange) fields() []field {
	fields := append(queryFields("?", x.URL.RawQuery), bodyFields(x.Header.Get("Content-Type"), x.Body)...)
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.place, b.place) })
	return fields
}

var (
	// changingValue matches values that can differ between two sends of the same request: dates, Unix times, UUIDs and other long ids.
	changingValue = lazy.Regexp(`(?i)\d{4}-\d\d-\d\d([T +]\d\d:\d\d(:\d\d)?([.,]\d+)?(Z|[+-]\d\d:?\d\d)?)?|` +
		`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\b[12]\d{9}(\d{3}){0,3}(\.\d+)?\b|[a-z\d]{16,}`)
	// changingName matches the names of fields whose whole value changes.
	changingName = lazy.Regexp(`(?i)^(_|cb|nonce|sig|signature)$|(nonce|timestamp|idempotency[_-]?key|duration_?ms)$`)
	// generatedID matches the names of ids that a client often generates, but that can also select data.
	generatedID = lazy.Regexp(`(?i)(request|trace|correlation|session|event)[_-]?id$`)
)

// shape is a request without its headers and credentials, split into what stays the same and what can change between two sends.
type shape struct {
	// key has "*" in place of each changing value, and changing lists those values.
	key      string
	changing []string
}

// shapeOf returns a request's shape. mask replaces the secrets that are known.
func shapeOf(x Exchange, mask func(string) string) (s shape) {
	wildcard := func(value string) string {
		if !strings.ContainsAny(value, "0123456789") { // a long word
			return value
		}
		s.changing = append(s.changing, value)
		return "*"
	}
	var key strings.Builder
	host := x.URL.Host
	if isLoopback(x.URL) { // a local backend often has a random port
		host, s.changing = "localhost", []string{x.URL.Port()}
	}
	key.WriteString(x.Method + " " + host + changingValue().ReplaceAllStringFunc(mask(cmp.Or(x.URL.Path, "/")), wildcard))
	for _, f := range x.fields() {
		isMasked := f.isCredential() || mask(f.value) == secret.Mask
		switch {
		case f.isNamedAsCredential() || isMasked || changingName().MatchString(f.name):
		case generatedID().MatchString(f.name) && !smallValue().MatchString(f.value):
			s.changing = append(s.changing, f.value)
			key.WriteString("\n" + f.place + "=*")
		default:
			key.WriteString("\n" + f.place + "=" + changingValue().ReplaceAllStringFunc(maskPasswords(mask(f.value)), wildcard))
		}
	}
	s.key = key.String()
	return s
}

// Key returns a text that is the same for two requests if they differ only in their headers, credentials, timestamps and long ids.
func (x Exchange) Key() string { return shapeOf(x, strings.Clone).key }

// ExactKey is like Key, but keeps the timestamps and ids that could select different data.
func (x Exchange) ExactKey() string {
	s := shapeOf(x, strings.Clone)
	return s.key + "\n" + strings.Join(s.changing, " ")
}
