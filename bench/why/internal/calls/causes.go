package calls

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/bench/why/internal/trace"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/stat"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

// causes looks for the usual reasons why a call is slow, and returns them with the largest first. The calls do not include the first.
func causes(plain, profiled []call, times map[bucket]float64) []record.CallCause {
	found := slices.Concat(rebuiltServer(times), newConnections(plain), repeatedRequests(plain), requestsPerRow(plain),
		subprocess(profiled, times))
	slices.SortStableFunc(found, func(a, b record.CallCause) int { return cmp.Compare(b.MS, a.MS) })
	return found
}

// rebuiltServer recognizes a server that registers its tools again during every call. The function that does so for most of the time is
// the server's factory. An SDK may need a new server object for each request, but the schemas can be shared. So the cause's time is
// what the call spends in schema libraries, together with that time's share of GC. It includes the time outside the factory, because
// a new schema is also compiled when it is first used.
func rebuiltServer(times map[bucket]float64) []record.CallCause {
	factories := map[string]float64{}
	for b, ms := range times {
		if b.Stack != nil && b.Registers {
			factories[b.Via] += ms
		}
	}
	if len(factories) == 0 {
		return nil
	}
	var work, gc, inFactory, schemas float64
	for b, ms := range times {
		if b.Kind == record.PartGC {
			gc += ms
		}
		if b.Stack == nil || b.Kind == record.PartGC {
			continue
		}
		work += ms
		if slices.ContainsFunc(b.Path, func(p trace.Part) bool { return factories[p.Name] > 0 }) {
			inFactory += ms
		}
		if b.BuildsSchema {
			schemas += ms
		}
	}
	if inFactory < work/5 { // a new server object with shared schemas is cheap, and may be required
		return nil
	}
	withGC := 1 + gc/work
	cause := record.CallCause{
		ID: record.CauseRebuilt, MS: inFactory * withGC,
		Message: "The server is rebuilt for every request, in " + largest(factories) + ".",
		Fix:     "Build the server once, or keep a session.",
	}
	if schemas > inFactory/2 {
		cause.MS = schemas * withGC
		cause.Message = "The server and its schemas are rebuilt for every request, in " + largest(factories) + "."
		cause.Fix = "Create each tool's complete schema, such as z.object({...}), once at the top level of its module, and reuse it."
	}
	return []record.CallCause{cause}
}

func newConnections(calls []call) []record.CallCause {
	isFirst := func(x backend.Exchange) bool { return x.Connecting > 0 }
	if slices.ContainsFunc(calls, func(c call) bool { return !slices.ContainsFunc(c.requests, isFirst) }) {
		return nil
	}
	ms := mean(typical(calls), func(c call) float64 {
		var connecting []backend.Exchange
		for _, x := range c.requests {
			x.End = x.Start.Add(x.Connecting)
			connecting = append(connecting, x)
		}
		return c.inFlight(connecting)
	})
	first := calls[0].requests[slices.IndexFunc(calls[0].requests, isFirst)]
	message := "Every call opens a new connection to " + first.URL.Host
	if first.URL.Scheme == "https" {
		message += ", with a TLS handshake"
	}
	return []record.CallCause{{
		ID: record.CauseNewConnection, MS: ms, Message: message + ".",
		Fix: "Create one HTTP client with keep-alive at startup, and use it for all calls.",
	}}
}

// rarelyChanges matches the paths of requests for the user's identity, a token or settings.
var rarelyChanges = lazy.Regexp(`(?i)/(me|myself|user|viewer|whoami|account|token|oauth2?|auth|login|config|settings|version)/?$`)

// repeatedRequests finds the requests that every call sends besides its main request, and that do not depend on its arguments.
func repeatedRequests(calls []call) (found []record.CallCause) {
	first, seen := calls[0], map[string]bool{}
	for i, x := range first.requests {
		key := x.ExactKey()
		same := func(c call) []backend.Exchange {
			return slices.DeleteFunc(slices.Clone(c.requests), func(other backend.Exchange) bool { return other.ExactKey() != key })
		}
		// A request that comes before a series of similar ones provides their rows.
		isPreparation := i+1 < len(first.requests) && x.Method == http.MethodGet && !x.End.IsZero() &&
			x.End.Before(first.requests[i+1].Start.Add(first.requests[i+1].Connecting)) && rowsIn(first) == nil
		isCandidate := len(first.requests) > 1 && (rarelyChanges().MatchString(x.URL.Path) || isPreparation && !isPaged(first, x))
		isSometimesSkipped := slices.ContainsFunc(calls, func(c call) bool { return len(same(c)) == 0 })
		if !isCandidate || seen[key] || dependsOn(x, first.arguments) || isSometimesSkipped {
			continue
		}
		seen[key] = true
		found = append(found, record.CallCause{
			ID: record.CauseRepeatedRequest, Message: "Every call sends " + requestName(x) + ", which does not depend on its arguments.",
			MS:  mean(typical(calls), func(c call) float64 { return c.saving(same(c)) }),
			Fix: "If the answer rarely changes, cache it.",
		})
	}
	return found
}

// saving returns how much less time the call would spend waiting for requests without some of them.
func (c call) saving(removed []backend.Exchange) float64 {
	rest := slices.DeleteFunc(slices.Clone(c.requests), func(x backend.Exchange) bool {
		return slices.ContainsFunc(removed, func(other backend.Exchange) bool { return other.URL == x.URL })
	})
	return c.inFlight(c.requests) - c.inFlight(rest)
}

// isPaged reports whether a call sends several requests to a request's path, as it does for the pages of a list.
func isPaged(c call, x backend.Exchange) bool {
	return slices.ContainsFunc(c.requests, func(other backend.Exchange) bool { return other.URL != x.URL && other.URL.Path == x.URL.Path })
}

// dependsOn reports whether a request contains the value of one of a call's arguments.
func dependsOn(x backend.Exchange, arguments string) (depends bool) {
	root, _ := jsontree.Parse([]byte(arguments))
	key := x.URL.Path + x.ExactKey()
	root.Walk(func(n *jsontree.Node) {
		depends = depends || (n.Is('"') || n.Is('0')) && n.Text != "" && strings.Contains(key, n.Text)
	})
	return depends
}

var (
	idSegment  = lazy.Regexp(`/[^/]*\d[^/]*`)
	pagingName = lazy.Regexp(`(?i)(^|&)(page|cursor|offset|after|start\w*|\w*page_?token|\w*_cursor)=`)
)

// rowsIn returns the largest group of a call's requests that differ only in an id, if it has at least four.
func rowsIn(c call) (rows []backend.Exchange) {
	const fewest = 4
	groups, seen := map[string][]backend.Exchange{}, map[string]bool{}
	for _, x := range c.requests {
		if seen[x.ExactKey()] || pagingName().MatchString(x.URL.RawQuery) && isPaged(c, x) {
			continue
		}
		template := x.Method + x.URL.Host + idSegment().ReplaceAllString(x.URL.Path, "/*")
		seen[x.ExactKey()], groups[template] = true, append(groups[template], x)
		if len(groups[template]) >= fewest && len(groups[template]) > len(rows) {
			rows = groups[template]
		}
	}
	return rows
}

func requestsPerRow(calls []call) []record.CallCause {
	middle := typical(calls)
	rows := rowsIn(middle[0])
	if rows == nil {
		return nil
	}
	var total float64
	for _, x := range rows {
		total += stat.Milliseconds(cmp.Or(x.End, middle[0].to).Sub(x.Start))
	}
	fix := "Fetch the rows in one request."
	if isSequential := middle[0].inFlight(rows) > 0.8*total; isSequential {
		fix = "Fetch the rows in one request, or at least send the requests in parallel."
	}
	return []record.CallCause{{
		ID: record.CauseRequestPerRow, MS: mean(middle, func(c call) float64 { return c.inFlight(rowsIn(c)) }), Fix: fix,
		Message: fmt.Sprintf("Each call sends %d similar requests, one for each row (N+1), such as %s.", len(rows), requestName(rows[0])),
	}}
}

func subprocess(calls []call, times map[bucket]float64) []record.CallCause {
	byName, total := map[string]float64{}, 0.0
	for b, ms := range times {
		if b.Kind == record.PartChild {
			byName[b.Name], total = ms, total+ms
		}
	}
	withChild := mean(calls, func(c call) float64 { return float64(min(1, len(c.children))) })
	if total == 0 || withChild < 0.5 { // a short process is not seen every time
		return nil
	}
	return []record.CallCause{{
		ID: record.CauseSubprocess, MS: total, Message: "Every call starts a subprocess (" + show.Inert(largest(byName)) + ").",
		Fix: "Use a library instead, or keep one process running.",
	}}
}
