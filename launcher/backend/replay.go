package backend

import (
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/secret"
)

// Replayer is a backend that answers from a recording, without delay.
type Replayer struct {
	*Backend
	masker *secret.Masker
	// byKey has the recorded exchanges of each shape, in the order of the recording.
	byKey map[string][]*answer
	// meaningful has the values that look like changing ids or dates, but that come from a call's arguments or from a recorded
	// response. They select the data that is asked for, so they have to match exactly.
	meaningful map[string]bool
	// Another returns a new replayer for the same recording, for a launch whose requests must not be mixed with this one's.
	Another func() *Replayer

	lock sync.Mutex
	// unanswered has the first requests for which the recording has no answer.
	unanswered []record.Request
}

type answer struct {
	*recorded
	changing []string
	// uses counts how often it was given in the current launch.
	uses int
}

// NewReplayer returns a replayer. secrets are the server's, and arguments is the text of the calls that will be made.
func NewReplayer(authority *Authority, recording *Recording, secrets []string, arguments string) *Replayer {
	r := &Replayer{masker: secret.Only(secrets), byKey: map[string][]*answer{}, meaningful: map[string]bool{}}
	r.Backend = New(authority, r)
	r.onLaunch = r.rewind
	r.Another = func() *Replayer { return NewReplayer(authority, recording, secrets, arguments) }
	note := func(text string) {
		for _, value := range changingValue().FindAllString(text, -1) {
			r.meaningful[value] = true
		}
	}
	note(arguments)
	for _, text := range strings.Split(arguments, `"`) { // An argument can be an id of any form.
		r.meaningful[text] = len(text) > 5 || r.meaningful[text]
	}
	for i := range recording.exchanges {
		x := &recording.exchanges[i]
		s := shapeOf(x.Exchange, r.masker.Text)
		r.byKey[s.key] = append(r.byKey[s.key], &answer{recorded: x, changing: s.changing})
		if len(x.responseBody) < 1<<20 {
			note(string(x.responseBody))
		}
	}
	return r
}

// rewind makes a new launch get the first answer to each request again.
func (r *Replayer) rewind() {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, answers := range r.byKey {
		for _, a := range answers {
			a.uses = 0
		}
	}
}

func (r *Replayer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	x := Exchange{Method: request.Method, URL: request.URL, Header: request.Header}
	x.Body, _ = io.ReadAll(request.Body) // it is already in memory
	found := r.find(x)
	if found == nil {
		// Clients do not retry this status, and it cannot be mistaken for an empty result.
		http.Error(w, "mcpfine has no recorded answer for "+x.Method+" "+x.Address(), http.StatusNotImplemented)
		return
	}
	maps.Copy(w.Header(), found.responseHeader)
	w.Header().Set("Content-Length", strconv.Itoa(len(found.responseBody)))
	w.WriteHeader(found.status)
	_, _ = w.Write(found.responseBody)
}

// find returns the best recorded answer, or nil. It prefers the answers whose changing values match, and uses those in turn. So a
// request that was recorded several times gets its answers in their original order.
func (r *Replayer) find(x Exchange) *recorded {
	const mostUnanswered = 20
	s := shapeOf(x, r.masker.Text)
	r.lock.Lock()
	defer r.lock.Unlock()
	var best *answer
	bestMatches := -1
	for _, a := range r.byKey[s.key] {
		matches := r.matches(s.changing, a.changing)
		if matches > bestMatches || matches >= 0 && matches == bestMatches && a.uses < best.uses {
			best, bestMatches = a, matches
		}
	}
	if best != nil {
		best.uses++
		return best.recorded
	}
	if request := x.Record(); len(r.unanswered) < mostUnanswered && !slices.Contains(r.unanswered, request) {
		r.unanswered = append(r.unanswered, request)
	}
	return nil
}

// matches counts the changing values that are equal. It returns -1 if a meaningful value differs.
func (r *Replayer) matches(sent, recorded []string) (count int) {
	if len(sent) != len(recorded) { // one of them contains a literal asterisk
		return -1
	}
	for i, value := range sent {
		switch {
		case value == recorded[i]:
			count++
		case r.meaningful[value]:
			return -1
		}
	}
	return count
}

// Unanswered returns the first requests for which the recording had no answer.
func (r *Replayer) Unanswered() []record.Request {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.Clone(r.unanswered)
}
