package wire

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// streamEndWait is how long a stream may stay open after its reply before the client assumes that this server never closes streams.
const streamEndWait = 250 * time.Millisecond

// appendPost appends the complete HTTP request with the given body to message.
func (w *httpBase) appendPost(message []byte, request *Request, body []byte) []byte {
	if request.head == nil {
		request.head = w.pool.PostHead(w.Headers(request))
	}
	message = strconv.AppendInt(append(message, request.head...), int64(len(body)), 10)
	return append(append(message, "\r\n\r\n"...), body...)
}

// sendMinimal sends a request with the minimal HTTP client. It returns nil, nil after a redirect, which net/http must follow.
func (w *httpBase) sendMinimal(ctx context.Context, request *Request) (*http.Response, error) {
	response, err := w.postMinimal(ctx, request)
	if err != nil {
		return nil, err
	}
	if response.Header["Set-Cookie"] != nil {
		w.client.Jar.SetCookies(w.pool.Address, response.Cookies())
		w.needsNetHTTP.Store(true)
	}
	if response.StatusCode/100 == 3 {
		w.needsNetHTTP.Store(true)
		return nil, response.Body.Close()
	}
	return response, nil
}

// postMinimal sends a request and returns its response. If a lane has already sent the request, it only reads the response.
func (w *httpBase) postMinimal(ctx context.Context, request *Request) (response *http.Response, err error) {
	c, isSent := request.sentOn, request.sentOn != nil
	request.sentOn = nil
	if !isSent {
		c, err = w.pool.Get(ctx, time.Time{})
		if err != nil {
			return nil, err
		}
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = c.Close() })
	if !isSent {
		_, err = c.Write(w.appendPost(nil, request, request.Body()))
	}
	if err == nil {
		response, err = c.ReadResponse()
	}
	if err != nil {
		stopWatching()
		_ = c.Close()
		return nil, err
	}
	w.pool.ReleaseOnClose(c, response, stopWatching)
	return response, nil
}
