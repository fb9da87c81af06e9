// Package origin compares the origins of URLs, to decide where credentials and cookies may be sent.
package origin

import (
	"cmp"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// Same reports whether two URLs have the same scheme, host and port.
func Same(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Port returns the URL's port, or the default port of its scheme.
func Port(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// IsLoopback reports whether the URL names this machine.
func IsLoopback(u *url.URL) bool {
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

// WithoutQuery formats a URL for a message. It omits the query, which may contain a session id or a key.
func WithoutQuery(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.Path
}

// Jar is a cookie jar that only stores and returns cookies for one origin. The standard jar ignores the port.
type Jar struct {
	*cookiejar.Jar
	origin *url.URL
}

// NewJar returns an empty jar for the origin of a URL.
func NewJar(origin *url.URL) Jar {
	jar, _ := cookiejar.New(nil)
	return Jar{jar, origin}
}

func (j Jar) SetCookies(address *url.URL, cookies []*http.Cookie) {
	if Same(address, j.origin) {
		j.Jar.SetCookies(address, cookies)
	}
}

func (j Jar) Cookies(address *url.URL) []*http.Cookie {
	if !Same(address, j.origin) {
		return nil
	}
	return j.Jar.Cookies(address)
}
