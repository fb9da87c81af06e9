package model

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

// samples has, for each API, a request with one tool and the result of the first call. The result replaces the request's %s.
var samples = map[string][2]string{
	"/v1/messages": {
		`{"tools":[{"name":"add","input_schema":{}}],"messages":[%s]}`,
		`{"content":[{"type":"tool_result","tool_use_id":"call00001","content":"three"}]}`,
	},
	"/v1/responses": {
		`{"tools":[{"type":"function","name":"add","parameters":{}}],"input":[%s]}`,
		`{"type":"function_call_output","call_id":"call00001","output":"three"}`,
	},
	"/v1/chat/completions": {
		`{"tools":[{"function":{"name":"add","parameters":{}}}],"messages":[%s]}`,
		`{"role":"tool","tool_call_id":"call00001","content":"three"}`,
	},
	"/v1beta/models/m:generateContent": {
		`{"tools":[{"functionDeclarations":[{"name":"add","parameters":{}}]}],"contents":[%s]}`,
		`{"parts":[{"functionResponse":{"id":"call00001","response":"three"}}]}`,
	},
}

func post(ctx context.Context, m *Model, path, body string) string {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, body)
	_ = zipper.Close()
	request, reply := httptest.NewRequestWithContext(ctx, http.MethodPost, path, &zipped), httptest.NewRecorder()
	request.Header.Set("Content-Encoding", "gzip")
	m.ServeHTTP(reply, request)
	return reply.Body.String()
}

func TestACallAndItsResultInEachAPI(t *testing.T) {
	for path, forms := range samples {
		m, replies := New(func(text string) int { return len(text) }), make(chan string, 3)
		go func() {
			first := fmt.Sprintf(forms[0], "")
			// The second request lacks the result, so it is a side request.
			for _, body := range []string{first, first, fmt.Sprintf(forms[0], forms[1])} {
				replies <- post(t.Context(), m, path, body)
			}
		}()
		testenv.Check(t, m.Await(t.Context()))
		m.Ask(m.Current.Tools[0], `{"a":1}`)
		testenv.Check(t, m.Await(t.Context()))
		called, aside := <-replies, <-replies
		if !strings.Contains(called, `"add"`) || !strings.Contains(aside, finalText) || m.Current.Result().Str() != "three" {
			t.Errorf("%s: %s, then %s, and the result is %+v", path, called, aside, m.Current.Result())
		}
	}
}

func TestAHostThatAsksForACountGetsTheRealOne(t *testing.T) {
	counted, _ := jsontree.Parse([]byte(post(t.Context(), New(func(text string) int { return len(text) }), "/v1/messages/count_tokens",
		"{ }")))
	testenv.Equal(t, counted.Get("input_tokens").Text, "2")
}
