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

// redirect is where the browser comes back to.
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

// await sends the person to the page, and waits for the answer to that very request. Any other visit is turned away.
func (r *redirect) await(ctx context.Context, page *url.URL, visit func(string)) (url.Values, error) {
	const patience = 10 * time.Minute
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		answer := request.URL.Query()
		if answer.Get("state") != page.Query().Get("state") {
			http.Error(w, "This is not the log-in that mcpfine is waiting for.", http.StatusBadRequest)
			return
		}
		_, _ = fmt.Fprintln(w, "mcpfine has the answer. You can close this tab and go back to the terminal.")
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
	case <-time.After(patience):
		return nil, errors.New("the browser did not come back in ten minutes; on a remote machine, forward --port to it")
	case answer := <-answers:
		if answer.Has("error") {
			return nil, fmt.Errorf("the log-in was refused: %s %s", answer.Get("error"), answer.Get("error_description"))
		}
		return answer, nil
	}
}
