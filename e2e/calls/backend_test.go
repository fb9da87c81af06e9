package calls

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpfine/mcpfine/e2e"
	"github.com/mcpfine/mcpfine/internal/testenv"
	"github.com/mcpfine/mcpfine/launcher"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	key         = "the-real-key-0123456789"
	issuedToken = "an-issued-token-9876543210"
	cookie      = "a-session-cookie-1122334455"
)

// api is the service that the test server calls.
type api struct {
	*httptest.Server
	requests atomic.Int64
}

// startAPI starts the service, sets the variables that point the test server to it, and changes to an empty folder.
func startAPI(t *testing.T, slowness time.Duration, withTLS bool) *api {
	t.Helper()
	e2e.NeedPrivateNetwork(t)
	testenv.Need(t, "node")
	t.Chdir(t.TempDir())
	a := &api{}
	a.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.requests.Add(1)
		http.SetCookie(w, &http.Cookie{Name: "session", Value: cookie})
		switch r.URL.Path {
		case "/me":
			time.Sleep(slowness)
		case "/oauth/token":
			fmt.Fprintf(w, `{"access_token": %q}`, issuedToken)
			return
		}
		fmt.Fprintf(w, `[{"id": "T-1", "title": "The disk is full", "asked": %q}]`, r.URL.Query().Get("id"))
	}))
	t.Cleanup(a.Close)
	if withTLS {
		a.StartTLS()
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.Certificate().Raw})
		t.Setenv("NODE_EXTRA_CA_CERTS", testenv.Write(t, t.TempDir(), "ca.pem", string(certificate)))
	} else {
		a.Start()
	}
	t.Setenv("TICKETS_URL", a.URL)
	t.Setenv("TICKETS_KEY", key)
	return a
}

func tickets(args ...string) string {
	return launcher.Join(append([]string{"node", filepath.Join(testenv.Root, "e2e/calls/testdata/tickets.mjs")}, args...))
}
