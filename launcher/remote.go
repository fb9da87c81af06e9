package launcher

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcpfine/mcpfine/internal/secret"
)

// Transports.
const (
	Stdio = "stdio"
	HTTP  = "http"
	SSE   = "sse" // the deprecated HTTP+SSE transport
)

// Port is a placeholder for a free port, in the URL, arguments and environment of a command that serves HTTP.
const Port = "{port}"

// SetURL makes the target an HTTP server, and treats the password and keys in the URL as secrets.
func (t *Target) SetURL(address string) error {
	concrete := strings.ReplaceAll(address, Port, "0")
	if u, err := url.Parse(concrete); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the URL must have the form https://host/path; percent-encode characters such as # and / in a password")
	}
	t.URL = address
	t.Secrets = append(t.Secrets, secret.InURL(concrete)...)
	return nil
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// AddHeader sets a header for every request. The value is masked if its name or format looks like a secret.
func (t *Target) AddHeader(name, value string) error {
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	t.addSetting(setting{name: name, value: value})
	if !headerName.MatchString(name) || strings.ContainsAny(value, "\r\n\x00") {
		return errors.New("a header must have the form 'Name: value', on one line")
	}
	if t.Header == nil {
		t.Header = http.Header{}
	}
	t.Header.Set(name, value)
	return nil
}
