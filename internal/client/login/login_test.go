package login

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/mcpfine/mcpfine/internal/testenv"
)

func TestALoginBelongsToOneEndpointHoweverItIsSpelled(t *testing.T) {
	t.Setenv("MCPFINE_LOGINS", t.TempDir())
	own, err := fileOf("https://example.com/mcp")
	testenv.Check(t, err)
	for address, isSame := range map[string]bool{
		"https://EXAMPLE.com:443/mcp/":     true,
		"http://example.com/mcp":           false,
		"https://example.com:8443/mcp":     false,
		"https://example.com/mcp/admin":    false,
		"https://example.com/mcp?tenant=2": false,
	} {
		if other, _ := fileOf(address); (other == own) != isSame {
			t.Errorf("%s is in %s", address, other)
		}
	}
}

func TestSecretsAreOnlySentOverHTTPSOrLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"https://example.com/token": true, "http://127.0.0.1:9/token": true, "http://example.com/token": false,
		"http://127.0.0.1.example.com/token": false, "ftp://localhost/": false,
	} {
		if isSecure(address) != want {
			t.Error(address)
		}
	}
}

// A refresh token may work only once, so runs that start together must share one renewal.
func TestConcurrentRunsRenewAnExpiredTokenOnce(t *testing.T) {
	t.Setenv("MCPFINE_LOGINS", t.TempDir())
	var renewals atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"access_token": "new-%d", "token_type": "bearer", "expires_in": 3600}`, renewals.Add(1))
	}))
	defer issuer.Close()
	expired := &oauth2.Token{AccessToken: "old", RefreshToken: "once", Expiry: time.Now().Add(-time.Minute)}
	s := &stored{URL: issuer.URL + "/mcp", TokenURL: issuer.URL, AuthStyle: oauth2.AuthStyleInParams, Token: expired}
	path, err := fileOf(s.URL)
	testenv.Check(t, errors.Join(err, s.write(path)))
	var runs sync.WaitGroup
	for range 4 {
		grant, err := Find(s.URL, nil)
		testenv.Check(t, err)
		runs.Go(func() {
			token, err := grant.Token(t.Context(), 0)
			if err != nil || token != "new-1" || !slices.Contains(grant.Secrets(), "once") || !slices.Contains(grant.Secrets(), token) {
				t.Errorf("%q, %v, with the secrets %q", token, err, grant.Secrets())
			}
		})
	}
	runs.Wait()
	testenv.Equal(t, renewals.Load(), 1)
}

func TestOnlyAResponseWithTheRightStateCompletesALogin(t *testing.T) {
	callback, err := listenForRedirect(0)
	testenv.Check(t, err)
	defer callback.close()
	var statuses []int
	answer, err := callback.await(t.Context(), &url.URL{RawQuery: "state=mine"}, func(string) {
		for _, query := range []string{"?state=other&code=wrong", "?state=mine&code=right"} {
			response, err := http.Get(callback.url + query)
			testenv.Check(t, err)
			statuses = append(statuses, response.StatusCode)
			_ = response.Body.Close()
		}
	})
	testenv.Check(t, err)
	testenv.Equal(t, fmt.Sprint(answer.Get("code"), statuses), "right[400 200]")
}
