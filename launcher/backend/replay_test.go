package backend

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func entry(method, address, requestBody, response string) string {
	return fmt.Sprintf(`{"request": {"method": %q, "url": %q, "postData": {"text": %q}},
		"response": {"status": 200, "content": {"text": %q}}}`,
		method, address, requestBody, response)
}

func replayerOf(t testing.TB, arguments string, entries ...string) *Replayer {
	t.Helper()
	recording, err := ReadRecording(testenv.Write(t, t.TempDir(), "a.har", `{"log": {"entries": [`+strings.Join(entries, ",")+`]}}`))
	testenv.Check(t, err)
	return NewReplayer(nil, recording, []string{"a-known-secret"}, arguments)
}

func ask(r *Replayer, method, address, body string) string {
	response := httptest.NewRecorder()
	r.ServeHTTP(response, httptest.NewRequest(method, address, strings.NewReader(body)))
	if response.Code == http.StatusNotImplemented {
		return "unanswered"
	}
	return response.Body.String()
}

func TestMatchingToleratesOnlyWhatChangesByItself(t *testing.T) {
	const named, listed = "11111111-2222-3333-4444-555555555555", "aaaaaaaa-2222-3333-4444-555555555555"
	r := replayerOf(t, named,
		entry("GET", "https://a.test:443/log?since=2024-01-02T03:04:05Z&limit=5&api_key=***", "", "log"),
		entry("POST", "https://a.test/rpc", `{"jsonrpc": "2.0", "id": 1, "method": "a", "nonce": "x"}`, "rpc"),
		entry("PUT", "https://a.test/files/99999999-2222-3333-4444-555555555555", "", listed),
		entry("GET", "https://a.test/bot***/me", "", "me"))
	for _, c := range [][4]string{
		{"GET", "https://a.test/log?api_key=other&limit=5&since=2027-06-07T08:09:10.123Z", "", "log"},
		{"GET", "https://a.test/log?limit=6&since=2024-01-02T03:04:05Z", "", "unanswered"},
		{"GET", "https://b.test/log?limit=5&since=2024-01-02T03:04:05Z", "", "unanswered"},
		{"POST", "https://a.test/rpc", `{"nonce":"y","method":"a","id":7,"jsonrpc":"2.0"}`, "rpc"},
		{"POST", "https://a.test/rpc", `{"nonce":"y","method":"b","id":7,"jsonrpc":"2.0"}`, "unanswered"},
		{"PUT", "https://a.test/files/00000000-2222-3333-4444-555555555555", "", listed},
		{"PUT", "https://a.test/files/" + named, "", "unanswered"},
		{"PUT", "https://a.test/files/" + listed, "", "unanswered"},
		{"GET", "https://a.test/bota-known-secret/me", "", "me"},
	} {
		if got := ask(r, c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestARepeatedRequestGetsItsAnswersInOrderInEveryLaunch(t *testing.T) {
	r := replayerOf(t, "", entry("GET", "https://a.test/job", "", "running"), entry("GET", "https://a.test/job", "", "done"))
	for range 2 {
		for _, want := range []string{"running", "done", "running"} {
			testenv.Equal(t, ask(r, "GET", "https://a.test/job", ""), want)
		}
		r.rewind()
	}
}

func TestABrowsersFileLoads(t *testing.T) {
	r := replayerOf(t, "",
		`{"request": {"method": "GET", "url": "https://a.test/blocked"}, "response": {"status": 0, "content": {}}, "_error": "blocked"}`,
		`{"request": {"method": "GET", "url": "https://a.test/large"}, "response": {"status": 200, "content": {"size": 9000}}}`,
		`{"request": {"method": "GET", "url": "https://a.test/", "headers": [{"name": ":path", "value": "/"}]}, "time": 1.5,
		  "response": {"status": 304, "headers": [{"name": "content-encoding", "value": "br"}], "bodySize": -1,
		               "content": {"size": 2, "text": "aGk=", "encoding": "base64"}}}`)
	testenv.Equal(t, ask(r, "GET", "https://a.test/large", ""), "unanswered")
	response := httptest.NewRecorder()
	r.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "https://a.test/", nil))
	testenv.Equal(t, fmt.Sprint(response.Code, response.Header(), response.Body), "200 map[Content-Length:[2]] hi")
}

func TestADamagedOrOversizedFileIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"": "is empty", `{"log": {"entries": [`: "is not a valid HAR file", `{"tools": []}`: "has no log.entries",
		`{"log": {"entries": [{"request": {"url": "http://a"}, "response": {"status": 200}}]}}`: "entry 1 is damaged",
		"huge": "and the limit is 256 MB",
	} {
		path := testenv.Write(t, t.TempDir(), "a.har", text)
		if text == "huge" {
			testenv.Check(t, os.Truncate(path, MaxRecording+1))
		}
		if _, err := ReadRecording(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatIsRecordedIsReplayedWithoutItsCredentials(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		credential, query := rapid.StringMatching(`k[A-Za-z0-9+/=]{24}`).Draw(t, "key"), rapid.String().Draw(t, "query")
		body := rapid.SliceOf(rapid.Byte()).Draw(t, "body")
		address := func(key string) string {
			return "https://a.test/x?" + url.Values{"q": {query}, "access_token": {key}}.Encode()
		}
		x := &recorded{status: http.StatusOK, responseHeader: http.Header{"Link": {address(credential)}}, responseBody: body}
		x.Method, x.Header = http.MethodGet, http.Header{"X-Unusual": {credential}}
		x.URL, _ = url.Parse(address(credential))
		text, _, err := (&Recorder{exchanges: []*recorded{x}}).HAR(nil)
		if err != nil || strings.Contains(string(text), credential) || strings.Contains(string(text), url.QueryEscape(credential)) {
			t.Fatal(err, string(text))
		}
		_ = os.WriteFile(dir+"/a.har", text, 0o600)
		recording, err := ReadRecording(dir + "/a.har")
		if err != nil || ask(NewReplayer(nil, recording, nil, ""), http.MethodGet, address("another"), "") != string(body) {
			t.Fatal(err, string(text))
		}
	})
}

func TestCredentialsAreMaskedInEveryFormat(t *testing.T) {
	const key = "s3cretValue0123456789/abc"
	for _, format := range []string{
		"--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n%s\r\n--b--", "<r><password>%s</password></r>",
		`data: {"access_token": "%s"}`, `{"body": "{\"access_token\":\"%s\"}"}`, "a=1&oauth_token_secret=%s",
		"see https://a.test/#access_token=%s", `{"token": "%s"}`, `{"client_key": "%s"}`, `{"authorization": "Bearer %s"}`,
	} {
		body := fmt.Appendf(nil, format, key)
		for _, x := range []*recorded{{responseBody: body}, {Exchange: Exchange{Body: body}}} {
			x.URL = &url.URL{Host: "a.test"}
			if text, _, err := (&Recorder{exchanges: []*recorded{x}}).HAR(nil); err != nil || strings.Contains(string(text), "s3cret") {
				t.Errorf("%s: %v, %s", format, err, text)
			}
		}
	}
	testenv.Equal(t, string(maskBody(secret.Only([]string{"my horse*1"}), []byte("p=my+horse*1"))), "p=***")
}

func TestAPasswordIsMaskedAndItsRequestStillMatches(t *testing.T) {
	for _, body := range []string{
		`{"user":"me","password":"x#\" qzq"}`, `{"password":7117}`, "user=me&pwd=qzq", "user%5Bpassword%5D=qzq", `<login password="qzq"/>`,
		`<r><w:Password Type="text">a qzq</w:Password></r>`, `{"query":"login(password:\"qzq\")"}`, `{"dsn":"host=db;password=qzq;db=x"}`,
	} {
		x := &recorded{status: http.StatusOK, responseBody: []byte(`{"password":"qzq"}`)}
		x.Method, x.Body, x.URL = http.MethodPost, []byte(body), &url.URL{Scheme: "https", Host: "a.test", Path: "/"}
		text, _, err := (&Recorder{exchanges: []*recorded{x}}).HAR(nil)
		if err != nil || strings.Contains(string(text), "qzq") || strings.Contains(string(text), "7117") {
			t.Fatal(err, string(text))
		}
		recording, err := ReadRecording(testenv.Write(t, t.TempDir(), "a.har", string(text)))
		testenv.Check(t, err)
		testenv.Equal(t, ask(NewReplayer(nil, recording, nil, ""), http.MethodPost, "https://a.test/", body), `{"password":"***"}`)
	}
	const ordinary = `{"sql":"select * from exams where pass>50","has_password":"no"}`
	testenv.Equal(t, maskPasswords(ordinary), ordinary)
}

func TestMaskingLeavesOtherDataValid(t *testing.T) {
	body := []byte(`{"password":123456,"has_password":"enabled","state":"enabled","hint":"password: required"}`)
	masker := secret.Only(credentialsOf([]recorded{{Exchange: Exchange{URL: &url.URL{}}, responseBody: body}}))
	testenv.Equal(t, string(maskBody(masker, body)), strings.Replace(string(body), "123456", "999999", 1))
}

func TestRequestsThatSelectOtherDataDoNotMatch(t *testing.T) {
	for recorded, sent := range map[string]string{
		`{"event_id": 7}`: `{"event_id": 8}`, `{"session_id": "abcdefg"}`: `{}`, `{"duration": 5}`: `{"duration": 500}`,
		`{"appid": 440}`: `{"appid": 570}`, `{"is_secret": true}`: `{"is_secret": false}`, `{"n": 1}`: `{"n": "1"}`,
		`{"o": {}}`: `{"o": []}`, `{"event_id": "evt_first"}`: `{"event_id": "evt_named"}`,
	} {
		r := replayerOf(t, `{"id":"evt_named"}`, entry("POST", "https://a.test/", recorded, "found"))
		testenv.Equal(t, ask(r, "POST", "https://a.test/", recorded), "found")
		testenv.Equal(t, ask(r, "POST", "https://a.test/", sent), "unanswered")
	}
}
