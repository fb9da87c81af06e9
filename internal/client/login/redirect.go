package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

// redirect is the local listener that the browser is redirected to after the login.
type redirect struct {
	listener net.Listener
	url      string
}

func listenForRedirect(port int) (*redirect, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port", err)
	}
	return &redirect{listener, "http://" + listener.Addr().String() + "/callback"}, nil
}

func (r *redirect) close() { _ = r.listener.Close() }

// await sends the user to the page and waits for the matching authorization response. It rejects requests with any other state.
func (r *redirect) await(ctx context.Context, page *url.URL, visit func(string)) (url.Values, error) {
	const timeout = 10 * time.Minute
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer := request.URL.Query()
		if answer.Get("state") != page.Query().Get("state") {
			http.Error(w, "This is not the login that mcpfine is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = fmt.Fprintln(w, "mcpfine received the response. You can close this tab and return to the terminal.")
		select {
		case answers <- answer:
		default:
		}
	})}
	go func() { _ = server.Serve(r.listener) }()
	defer func() {
		lastReply, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = server.Shutdown(lastReply)
	}()
	visit(page.String())
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(timeout):
		return nil, errors.New("the login was not completed within 10 minutes; " +
			"if mcpfine runs on a remote machine, set --port and forward that port to it")
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the login was rejected: %s %s", answer.Get("error"), answer.Get("error_description"))
		}
		return answer, nil
	}
}
