package backend

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/textfile"
)

// har is an HTTP Archive, version 1.2, with the fields that the format requires.
type har struct {
	Log struct {
		Version string     `json:"version"`
		Creator harCreator `json:"creator"`
		Comment string     `json:"comment,omitzero"`
		Entries []harEntry `json:"entries"`
	} `json:"log"`
}

type harCreator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type harEntry struct {
	Started  string      `json:"startedDateTime"`
	Time     float64     `json:"time"`
	Request  harRequest  `json:"request"`
	Response harResponse `json:"response"`
	Cache    struct{}    `json:"cache"`
	Timings  struct {
		Send    float64 `json:"send"`
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	} `json:"timings"`
}

// harMessage has the fields that requests and responses share. A size of -1 means unknown.
type harMessage struct {
	HTTPVersion string    `json:"httpVersion"`
	Headers     []harPair `json:"headers"`
	Cookies     []harPair `json:"cookies"`
	HeadersSize float64   `json:"headersSize"`
	BodySize    float64   `json:"bodySize"`
}

type harRequest struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	harMessage
	Query    []harPair `json:"queryString"`
	PostData *harBody  `json:"postData,omitzero"`
}

type harResponse struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	harMessage
	Content     harBody `json:"content"`
	RedirectURL string  `json:"redirectURL"`
}

type harPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type harBody struct {
	Size     *float64  `json:"size,omitzero"`
	MimeType string    `json:"mimeType"`
	Text     *string   `json:"text,omitzero"`
	Encoding string    `json:"encoding,omitzero"`
	Params   []harPair `json:"params,omitzero"`
}

// recorded is one request with its response.
type recorded struct {
	Exchange
	status         int
	responseHeader http.Header
	responseBody   []byte
}

func newHARMessage(header http.Header, body []byte) harMessage {
	m := harMessage{HTTPVersion: "HTTP/1.1", HeadersSize: -1, BodySize: float64(len(body))}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			m.Headers = append(m.Headers, harPair{name, value})
		}
	}
	return m
}

func newHARBody(header http.Header, body []byte) harBody {
	if !utf8.Valid(body) {
		return harBody{MimeType: header.Get("Content-Type"), Text: new(base64.StdEncoding.EncodeToString(body)), Encoding: "base64"}
	}
	return harBody{MimeType: header.Get("Content-Type"), Text: new(string(body))}
}

func (r recorded) entry() (e harEntry) {
	e.Started, e.Time = r.Start.UTC().Format(time.RFC3339Nano), float64(r.End.Sub(r.Start).Microseconds())/1000
	e.Timings.Wait = e.Time
	e.Request = harRequest{Method: r.Method, URL: r.URL.String(), harMessage: newHARMessage(r.Header, r.Body)}
	for _, f := range queryFields("", r.URL.RawQuery) {
		e.Request.Query = append(e.Request.Query, harPair{f.name, f.value})
	}
	if len(r.Body) > 0 {
		e.Request.PostData = new(newHARBody(r.Header, r.Body))
	}
	e.Response = harResponse{
		Status: r.status, StatusText: http.StatusText(r.status), harMessage: newHARMessage(r.responseHeader, r.responseBody),
		Content: newHARBody(r.responseHeader, r.responseBody), RedirectURL: r.responseHeader.Get("Location"),
	}
	e.Response.Content.Size = new(float64(len(r.responseBody)))
	return e
}

// framingHeaders describe how a body was sent. They do not apply to the body in a HAR file, which has been decoded.
var framingHeaders = []string{"Content-Length", "Content-Encoding", "Transfer-Encoding", "Connection", "Keep-Alive", "Alt-Svc", "Trailer"}

func (m harMessage) header(body *harBody) http.Header {
	header := http.Header{}
	for _, pair := range m.Headers {
		if !strings.HasPrefix(pair.Name, ":") && !slices.Contains(framingHeaders, http.CanonicalHeaderKey(pair.Name)) {
			header.Add(pair.Name, pair.Value)
		}
	}
	if body != nil && body.MimeType != "" && header.Get("Content-Type") == "" {
		header.Set("Content-Type", body.MimeType)
	}
	return header
}

func (b *harBody) bytes() ([]byte, error) {
	switch {
	case b == nil:
		return nil, nil
	case b.Text == nil || *b.Text == "":
		form := url.Values{}
		for _, pair := range b.Params {
			form.Add(pair.Name, pair.Value)
		}
		return []byte(form.Encode()), nil
	case b.Encoding == "base64":
		return base64.StdEncoding.DecodeString(*b.Text)
	}
	return []byte(*b.Text), nil
}

// isUsable reports whether an entry has a whole response. Browsers also list requests that failed, and may leave out bodies.
func (e harEntry) isUsable() bool {
	content := e.Response.Content
	lacksBody := (content.Text == nil || *content.Text == "") && content.Size != nil && *content.Size > 0
	return e.Response.Status >= http.StatusOK && e.Response.Status < 600 && !lacksBody && strings.HasPrefix(e.Request.URL, "http")
}

func (e harEntry) recorded() (r recorded, err error) {
	r.Method, r.status = e.Request.Method, e.Response.Status
	r.Header, r.responseHeader = e.Request.header(e.Request.PostData), e.Response.header(&e.Response.Content)
	address, urlErr := url.Parse(e.Request.URL)
	request, requestErr := e.Request.PostData.bytes()
	response, responseErr := e.Response.Content.bytes()
	if errors.Join(urlErr, requestErr, responseErr) != nil || address.Host == "" || r.Method == "" {
		return r, errors.New("its method, URL or base64 body is invalid")
	}
	address.Host = strings.TrimSuffix(strings.ToLower(address.Host), defaultPorts[address.Scheme])
	if r.status == http.StatusNotModified && len(response) > 0 { // a browser has filled in the body from its cache
		r.status = http.StatusOK
	}
	r.URL, r.Body, r.responseBody = address, request, response
	return r, nil
}

// MaxRecording is the size of the largest HAR file.
const MaxRecording = 256_000_000

// Recording is the content of a HAR file.
type Recording struct{ exchanges []recorded }

// ReadRecording reads a HAR file.
func ReadRecording(path string) (*Recording, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxRecording {
		return nil, fmt.Errorf("%s is %s, and the limit is %s; record fewer calls, or remove its large responses",
			path, show.Bytes(info.Size()), show.Bytes(MaxRecording))
	}
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	const advice = "create it again with --record"
	var file har
	switch err := jsontree.Unmarshal(text, &file); {
	case len(text) == 0:
		return nil, fmt.Errorf("%s is empty; %s", path, advice)
	case err != nil:
		return nil, fmt.Errorf("%s is not a valid HAR file: %w; %s", path, textfile.LocateJSON(text, err), advice)
	case file.Log.Entries == nil:
		return nil, fmt.Errorf("%s is not a HAR file, because it has no log.entries; %s", path, advice)
	}
	recording := &Recording{}
	for i, entry := range file.Log.Entries {
		if !entry.isUsable() {
			continue
		}
		exchange, err := entry.recorded()
		if err != nil {
			return nil, fmt.Errorf("%s: entry %d is damaged: %w; %s", path, i+1, err, advice)
		}
		recording.exchanges = append(recording.exchanges, exchange)
	}
	if len(file.Log.Entries) > 0 && recording.exchanges == nil {
		return nil, fmt.Errorf("%s has no complete response; export it with the response bodies, or %s", path, advice)
	}
	return recording, nil
}

// AddMissing adds the exchanges of another recording whose requests this one does not have.
func (r *Recording) AddMissing(other *Recording) {
	has := map[string]bool{}
	for _, x := range r.exchanges {
		has[x.ExactKey()] = true
	}
	for _, x := range other.exchanges {
		if !has[x.ExactKey()] {
			r.exchanges = append(r.exchanges, x)
		}
	}
}
