package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// ProviderRequest is a request that a mock provider received.
type ProviderRequest struct {
	Path, Key string
	Body      map[string]any
}

// MockProviders points every provider at one mock server, which counts 7 tokens, plus 100 if the request has tools.
// If interfere is set, it is called with each request's number, and returns true if it has written the response itself.
func MockProviders(t *testing.T, interfere func(http.ResponseWriter, int) bool) (requests *[]ProviderRequest) {
	t.Helper()
	requests = new([]ProviderRequest)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		key := r.Header.Get("X-Api-Key") + r.Header.Get("X-Goog-Api-Key")
		if key == "" {
			key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		}
		request := ProviderRequest{Path: r.URL.Path, Key: key}
		_ = json.Unmarshal(text, &request.Body)
		*requests = append(*requests, request)
		if interfere == nil || !interfere(w, len(*requests)) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"input_tokens": %d, "totalTokens": %[1]d}`, 7+100*bytes.Count(text, []byte(`"tools"`)))
		}
	}))
	t.Cleanup(mock.Close)
	for name, value := range map[string]string{
		"ANTHROPIC_BASE_URL": mock.URL, "OPENAI_BASE_URL": mock.URL + "/v1/", "GOOGLE_GEMINI_BASE_URL": mock.URL,
		"ANTHROPIC_API_KEY": "key-of-anthropic", "OPENAI_API_KEY": "key-of-openai", "GEMINI_API_KEY": "key-of-gemini",
		"MCPFINE_CACHE": t.TempDir(),
	} {
		t.Setenv(name, value)
	}
	return requests
}
