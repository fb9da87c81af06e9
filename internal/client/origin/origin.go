// Package origin says where a URL leads, which decides where credentials and cookies may go.
package origin

import (
	"cmp"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// Same compares scheme, host and port.
func Same(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Port is the one that a URL names, or else that of its scheme.
func Port(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// IsLoopback reports whether the URL names this machine.
func IsLoopback(u *url.URL) bool {
	return strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback()
}

// WithoutQuery is a URL for a message. A query may hold a session or a key.
func WithoutQuery(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.Path
}

// Jar keeps the cookies of one session, for the endpoint's origin alone. A plain jar ignores the port.
type Jar struct {
	*cookiejar.Jar
	origin *url.URL
}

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
