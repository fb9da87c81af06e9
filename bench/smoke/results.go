package smoke

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/secret"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/launcher"
	"github.com/mcpfine/mcpfine/launcher/backend"
	"github.com/mcpfine/mcpfine/launcher/connection"
	"github.com/mcpfine/mcpfine/tokens/analyze"
)

// results collects what the concurrent trials find.
type results struct {
	lock               sync.Mutex
	findings, warnings []record.SmokeFinding
	hosts              map[string]*contacts
	// startupRequests has the method and address of each request that a launch sent before its first call.
	startupRequests map[string]bool
	// credentials has the keys that the server was given, or sent to its backend. masked has other values that could be secrets.
	credentials, masked map[string]bool
	// total counts the tools, and quick counts those whose quick trials have ended.
	total, quick int
}

// contacts is how one host was contacted.
type contacts struct {
	record.SmokeHost
	tools map[*tool]bool
}

// noteExchanges records the hosts and credentials in a call's exchanges, and in those of its launch's startup.
func (r *results) noteExchanges(t *tool, inCall, atStartup []backend.Exchange) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for i, x := range slices.Concat(inCall, atStartup) {
		if x.Outcome == backend.Refused {
			continue
		}
		host := strings.TrimSuffix(x.URL.Host, ":443")
		if r.hosts[host] == nil {
			r.hosts[host] = &contacts{record.SmokeHost{Host: host, NotHTTP: x.Outcome == backend.NotHTTP}, map[*tool]bool{}}
		}
		if i < len(inCall) {
			r.hosts[host].tools[t] = true
		} else {
			r.hosts[host].AtStartup, r.startupRequests[x.Method+x.Address()] = true, true
		}
		for _, credential := range x.Credentials() {
			r.credentials[credential] = true
		}
		for _, key := range x.KeysInPath() {
			if t == nil || !strings.Contains(string(t.arguments()), key) {
				r.masked[key] = true
			}
		}
	}
}

// secrets returns every value that has to be masked.
func (r *results) secrets() []string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.AppendSeq(slices.Collect(maps.Keys(r.credentials)), maps.Keys(r.masked))
}

func (r *results) isSentAtStartup(x backend.Exchange) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.startupRequests[x.Method+x.Address()]
}

// showsCredential reports whether a text contains a secret, other than one that the call itself supplied.
func (r *results) showsCredential(text string, t *tool) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	var keys []string
	known := string(t.arguments()) + " " + launcher.Placeholder + " " + strings.Join(slices.Collect(maps.Keys(r.hosts)), " ")
	for credential := range r.credentials {
		if !strings.Contains(known, credential[strings.LastIndex(credential, " ")+1:]) {
			keys = append(keys, credential)
		}
	}
	return secret.Only(keys).Text(text) != text // this also finds a key that is escaped, as in a URL
}

// quote returns the start of a server's text, on one line and with secrets masked.
func (r *results) quote(text string) string {
	const longest = 300
	return show.Clip(show.SingleSpaced(connection.NewMasker(r.secrets()).Head(text, 20*longest)), longest)
}

func (r *results) has(id string, t *tool) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return slices.ContainsFunc(r.findings, func(f record.SmokeFinding) bool { return f.ID == id && f.Tool == t.name })
}

// report adds a finding, and tells the user at once if it is the first of its kind.
func (s *smoke) report(r rule, t *trial, p problem) {
	f := s.newFinding(r, t, p)
	f.Allowed = slices.Contains(s.job.Allow, f.ID) || slices.Contains(s.job.Allow, f.ID+":"+f.Tool)
	announcement := "found: " + s.quote(record.SmokeGroup{f}.Sentence(1))
	s.lock.Lock()
	defer s.lock.Unlock()
	isNew := true
	for _, other := range s.findings {
		if other.ID == f.ID && other.Tool == f.Tool {
			return
		}
		isNew = isNew && other.ID != f.ID
	}
	s.findings = append(s.findings, f)
	if isNew && !f.Allowed && len(s.step.Jobs) == 1 && s.quick < s.total {
		s.step.progress(announcement, 0, 0)
	}
}

func (s *smoke) newFinding(r rule, t *trial, p problem) record.SmokeFinding {
	f := record.SmokeFinding{ID: r.id, Tool: t.tool.name, Message: p.message, Detail: s.quote(p.detail)}
	if !r.quotes {
		return f
	}
	f.Text = s.quote(t.answer.Text)
	s.step.Lock()
	defer s.step.Unlock()
	if payload, err := analyze.Reply(s.step.CountTokens(), t.answer.Reply, record.FormHeavier); err == nil {
		f.Tokens = &payload.Body.Tokens
	}
	return f
}

// finishQuickTrials reports progress. After the last tool, only the calls that wait for a hanging backend remain.
func (s *smoke) finishQuickTrials() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.quick++
	s.step.progress(s.step.Doing, s.quick, s.total)
	if s.quick < s.total {
		return
	}
	s.onWaiting()
	if s.job == s.step.Jobs[len(s.step.Jobs)-1] && slices.ContainsFunc(slices.Collect(maps.Values(s.hosts)), (*contacts).isCalled) {
		s.step.progress(fmt.Sprintf("waiting up to %g s for calls to a backend that never answers", s.timeout.Seconds()), 0, 0)
	}
}

func (c *contacts) isCalled() bool { return len(c.tools) > 0 && !c.NotHTTP }

const interrupted = "the run stopped before its test was complete"

// conclude records whether a tool was tested, and warns if it hid a failure.
func (s *smoke) conclude(ctx context.Context, t *tool, all trials) {
	const mostRequests = 20
	first := all[serverError]
	t.result = &record.SmokeTool{Tool: t.name, Arguments: t.arguments(), Requests: []record.Request{}}
	requests := first.requests()
	for _, x := range requests[:min(len(requests), mostRequests)] {
		t.result.Requests = append(t.result.Requests, x.Record())
	}
	switch {
	case ctx.Err() != nil:
		t.result.NotTested = interrupted
	case requests == nil:
		t.result.NotTested = s.whyNotTested(first)
	case !all.agree():
		t.result.NotTested = "it sent no request when the call was repeated"
	case first.succeeded() && !s.has(record.SmokeErrorAsSuccess, t):
		message := "returned a success that does not mention the backend's failure"
		if first.passesFailureOn(all) {
			message = "returned a success that also mentions the backend's failure"
		}
		warning := s.newFinding(rule{id: record.SmokeHiddenFailure, quotes: true}, first, problem{message: message})
		s.lock.Lock()
		defer s.lock.Unlock()
		s.warnings = append(s.warnings, warning)
	}
}

// record returns the results in the order of the tool list, so that they do not depend on which trial finished first.
func (s *smoke) record(tools []*tool) *record.Smoke {
	result := &record.Smoke{Tools: []record.SmokeTool{}, Findings: append([]record.SmokeFinding{}, s.findings...), Warnings: s.warnings}
	if slices.ContainsFunc(s.findings, func(f record.SmokeFinding) bool { return f.ID == record.SmokeCrash && f.Tool != "" }) {
		// The crash that no call reproduced at the time most likely has the same cause.
		result.Findings = slices.DeleteFunc(result.Findings, func(f record.SmokeFinding) bool { return f.Tool == "" })
	}
	position := map[string]int{}
	for i, t := range tools {
		result.Tools, position[t.name] = append(result.Tools, *t.result), i
	}
	for _, list := range [][]record.SmokeFinding{result.Findings, result.Warnings} {
		slices.SortFunc(list, func(a, b record.SmokeFinding) int {
			return cmp.Or(position[a.Tool]-position[b.Tool], cmp.Compare(a.ID, b.ID))
		})
	}
	for _, name := range slices.Sorted(maps.Keys(s.hosts)) {
		host := s.hosts[name]
		host.Tools = len(host.tools)
		result.Hosts = append(result.Hosts, host.SmokeHost)
	}
	return result
}
