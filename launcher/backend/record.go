package backend

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/mcpfine/mcpfine/internal/clock"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
)

// Recorder is a backend that forwards requests to the real services, and keeps the responses.
type Recorder struct {
	*Backend
	live live

	lock      sync.Mutex
	exchanges []*recorded
	bytes     int
	// err is the first request that could not be recorded.
	err error
}

// NewRecorder returns a recorder. roots, if set, replaces the system's certificate authorities.
func NewRecorder(authority *Authority, roots *x509.CertPool) *Recorder {
	r := &Recorder{live: live{roots}}
	r.Backend = forwarding(authority, r)
	return r
}

// RoundTrip forwards a request. The response is recorded while the server reads it, so that a stream works as usual.
func (r *Recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	x := &recorded{Exchange: Exchange{Method: request.Method, URL: request.URL, Header: request.Header.Clone(), Start: clock.Now()}}
	if request.Body != nil {
		x.Body, _ = io.ReadAll(request.Body) // it is already in memory
		request.Body = io.NopCloser(bytes.NewReader(x.Body))
	}
	request.Header.Set("Accept-Encoding", "identity") // a HAR file has decoded bodies, and compression would hide secrets
	response, err := r.live.RoundTrip(request)
	r.lock.Lock()
	defer r.lock.Unlock()
	if err != nil {
		if r.err == nil && request.Context().Err() == nil {
			r.err = fmt.Errorf("%s %s failed: %w", x.Method, x.Address(), err)
		}
		return nil, err
	}
	if response.StatusCode != http.StatusSwitchingProtocols {
		x.status, x.responseHeader, x.End = response.StatusCode, response.Header.Clone(), clock.Now()
		r.exchanges, response.Body = append(r.exchanges, x), &recordingBody{response.Body, r, x}
	}
	return response, nil
}

type recordingBody struct {
	io.ReadCloser
	recorder *Recorder
	exchange *recorded
}

func (b *recordingBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.recorder.lock.Lock()
	defer b.recorder.lock.Unlock()
	b.recorder.bytes += n
	if b.recorder.bytes <= MaxRecording {
		b.exchange.responseBody, b.exchange.End = append(b.exchange.responseBody, buffer[:n]...), clock.Now()
	}
	return n, err
}

// Unreachable returns an error for the first request that did not reach its service, or nil.
func (r *Recorder) Unreachable() error {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.err
}

// HAR returns what has been recorded as a HAR file, and the number of its entries. It masks the given secrets, and every credential
// that it finds in the traffic.
func (r *Recorder) HAR(secrets []string) (text []byte, count int, err error) {
	r.lock.Lock()
	defer r.lock.Unlock()
	var exchanges []recorded
	for _, x := range r.exchanges {
		decoded, err := x.decoded()
		if err != nil {
			return nil, 0, err
		}
		exchanges = append(exchanges, decoded)
	}
	slices.SortStableFunc(exchanges, func(a, b recorded) int { return a.Start.Compare(b.Start) })
	masker := secret.Only(append(credentialsOf(exchanges), secrets...))
	var file har
	file.Log.Version, file.Log.Creator = "1.2", harCreator{"mcpfine", "1"}
	file.Log.Comment = "Credentials are masked. The bodies contain real data."
	for _, x := range exchanges {
		file.Log.Entries = append(file.Log.Entries, x.masked(masker).entry())
	}
	text, err = json.Marshal(file, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if max(r.bytes, len(text)) > MaxRecording {
		return nil, 0, fmt.Errorf("the traffic exceeds the limit of %s; record fewer or smaller calls", show.Bytes(MaxRecording))
	}
	return append(text, '\n'), len(exchanges), err
}

// decoded returns the exchange with its bodies uncompressed. Some services compress a response although they were asked not to.
func (r recorded) decoded() (_ recorded, err error) {
	for body, header := range map[*[]byte]http.Header{&r.Body: r.Header, &r.responseBody: r.responseHeader} {
		if encoding := header.Get("Content-Encoding"); encoding != "" && encoding != "identity" && len(*body) > 0 {
			var message fasthttp.Response
			message.Header.SetContentEncoding(encoding)
			message.SetBodyRaw(*body)
			*body, err = message.BodyUncompressedWithLimit(MaxBody)
		}
		if err != nil {
			return r, fmt.Errorf("cannot decompress a body of %s %s: %w", r.Method, r.Address(), err)
		}
	}
	return r, nil
}

var (
	jwt = lazy.Regexp(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`)
	// botToken matches a credential in a path, in the form that Telegram uses.
	botToken = lazy.Regexp(`\d{6,}:[\w-]{20,}`)
)

// credentialsOf returns the credentials that the server sent, and those that it received, such as the reply of a token endpoint.
func credentialsOf(exchanges []recorded) (secrets []string) {
	for _, x := range exchanges {
		received := bodyFields(x.responseHeader.Get("Content-Type"), x.responseBody)
		text := strings.Join([]string{x.responseHeader.Get("Location"), string(x.responseBody), string(x.Body)}, "\n")
		secrets = slices.Concat(secrets, x.Credentials(), credentialsInHeader(x.responseHeader), credentialsIn(received),
			credentialsInText(text), longPasswordsIn(string(x.Body)),
			jwt().FindAllString(text, -1), botToken().FindAllString(x.URL.Path, -1))
	}
	return secrets
}

// keptHeaders lists the request headers whose values are saved. Replay does not need the others, and any of them could be a credential.
var keptHeaders = []string{"Accept", "Content-Type", "User-Agent"}

func (r recorded) masked(masker *secret.Masker) recorded {
	mask := func(header http.Header, isKept func(name string) bool) http.Header {
		masked := http.Header{}
		for name, values := range header {
			for _, value := range values {
				if !isKept(name) {
					value = secret.Mask
				}
				if !slices.Contains(framingHeaders, name) && name != "Set-Cookie" {
					masked.Add(name, masker.Text(value))
				}
			}
		}
		return masked
	}
	r.Header = mask(r.Header, func(name string) bool { return slices.Contains(keptHeaders, name) })
	r.responseHeader = mask(r.responseHeader, func(name string) bool { return !isCredentialHeader(name) })
	var query []string
	for _, f := range queryFields("", r.URL.RawQuery) {
		if f.isNamedAsCredential() {
			f.value = secret.Mask
		}
		query = append(query, url.QueryEscape(f.name)+"="+strings.ReplaceAll(url.QueryEscape(masker.Text(f.value)), "%2A", "*"))
	}
	path := masker.Text(r.URL.Path)
	r.URL = &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: path, RawPath: r.URL.RawPath, RawQuery: strings.Join(query, "&")}
	r.Body = maskBody(masker, []byte(maskPasswords(string(r.Body))))
	r.responseBody = maskBody(masker, []byte(replacePasswords(string(r.responseBody), passwordInJSON(), masked)))
	return r
}

var maskedNumber = lazy.Regexp(`([:\[,]\s*)-?\*\*\*(\s*[,\]}])`)

// maskBody masks the secrets in a body. In JSON, a secret that is a number becomes another number, so that the JSON stays valid.
func maskBody(masker *secret.Masker, body []byte) []byte {
	masked := []byte(masker.Text(string(body)))
	if !jsontext.Value(masked).IsValid(jsontree.Lenient...) && jsontext.Value(body).IsValid(jsontree.Lenient...) {
		return maskedNumber().ReplaceAll(masked, []byte("${1}999999${2}"))
	}
	return masked
}
