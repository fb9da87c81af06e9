package render

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestValidateModelNames(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	testenv.Check(t, Validate(GPTOSS, "hf:org/name", t.TempDir()))
	for model, want := range map[string]string{"gpt4": "unknown model", "hf:../x/y": "unknown model", "openai:m": "OPENAI_API_KEY"} {
		if err := Validate(model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", model, err)
		}
	}
}

// countWithMock counts one tool against a mock provider. It returns the result and the number of requests that the mock received.
func countWithMock(t *testing.T, answer func(w http.ResponseWriter, request int, body string)) (record.Rendering, int) {
	t.Helper()
	var requests atomic.Int32
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer(w, int(requests.Add(1)), string(body))
	}))
	defer provider.Close()
	t.Setenv("MCPFINE_CACHE", t.TempDir())
	t.Setenv("OPENAI_API_KEY", "sk-test-0123456789")
	t.Setenv("OPENAI_BASE_URL", provider.URL)
	tools := &record.Tools{Listing: record.Listing{Items: []record.Item{{Definition: []byte(`{"name":"a","description":"hunter2222"}`)}}}}
	Run(t.Context(), "openai:m", []ToolList{{Tools: tools, Secrets: []string{"hunter2222"}}}, Options{Announce: func(string) {}})
	return tools.Rendered[0], int(requests.Load())
}

func TestProviderCountCoversOnlyTheToolsAndSurvivesAnOutage(t *testing.T) {
	counted, requests := countWithMock(t, func(w http.ResponseWriter, request int, body string) {
		switch {
		case strings.Contains(body, "hunter2222"):
			t.Error("a secret was sent")
		case request == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.Contains(body, `"tools"`):
			_, _ = io.WriteString(w, `{"input_tokens": 50}`)
		default:
			_, _ = io.WriteString(w, `{"input_tokens": 8}`)
		}
	})
	if counted.Tokens == nil || *counted.Tokens != 42 || requests != 3 {
		t.Errorf("%+v after %d requests", counted, requests)
	}
}

func TestPermanentErrorsAreNotRetried(t *testing.T) {
	for want, answer := range map[string]func(http.ResponseWriter){
		"check OPENAI_API_KEY: bad key ***": func(w http.ResponseWriter) {
			http.Error(w, "bad key sk-test-0123456789",
				http.StatusUnauthorized)
		},
		"insufficient_quota": func(w http.ResponseWriter) {
			http.Error(w, `"insufficient_quota"`,
				http.StatusTooManyRequests)
		},
		"wait 1h0m0s": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		counted, requests := countWithMock(t, func(w http.ResponseWriter, _ int, _ string) { answer(w) })
		if counted.Tokens != nil || !strings.Contains(counted.Error, want) || requests != 1 {
			t.Errorf("%+v after %d requests, want %q", counted, requests, want)
		}
	}
}
