package smoke

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
	"github.com/mcpfine/mcpfine/internal/disclosure"
	"github.com/mcpfine/mcpfine/internal/jsontree"
	"github.com/mcpfine/mcpfine/internal/lazy"
	"github.com/mcpfine/mcpfine/internal/show"
	"github.com/mcpfine/mcpfine/internal/validate"
	"github.com/mcpfine/mcpfine/launcher/backend"
)

// trials has a tool's trial in each scenario that has been run.
type trials map[*scenario]*trial

// agree reports whether the first trial can be trusted, although its launch had other calls before. It cannot if the tool was held back
// by a rate limiter, or if the tool's other trials lack its request, which may then be a late one from an earlier call.
func (all trials) agree() bool {
	first := all[serverError]
	if first.requests() == nil {
		return first.succeeded() || !heldBack().MatchString(first.answer.Text)
	}
	repeats := 0
	for _, scenario := range []*scenario{unauthorized, rateLimited, succeeding} {
		isToSameHost := func(x backend.Exchange) bool { return x.URL.Host == first.requests()[0].URL.Host }
		if slices.ContainsFunc(all[scenario].requests(), isToSameHost) {
			repeats++
		}
	}
	return repeats >= 2 || first.others == nil
}

// problem is what a rule found in a trial. Its message is the same for all tools that have the problem.
type problem struct{ message, detail string }

// rule looks for one kind of problem.
type rule struct {
	id   string
	find func(s *smoke, t *trial, all trials) *problem
	// needsConfirming is true if another call could have caused what the rule sees. The problem then only counts if it also appears
	// in a launch that has had no other call.
	needsConfirming bool
	// quotes is true if the problem is in the result that the model reads.
	quotes bool
}

var rules = []rule{
	{id: record.SmokeCrash, find: (*smoke).crash},
	{id: record.SmokeReadOnlyWrites, find: (*smoke).readOnlyWrite, needsConfirming: true},
	{id: record.SmokeRetryStorm, find: (*smoke).retryStorm, needsConfirming: true},
	{id: record.SmokeErrorLeaks, find: (*smoke).leak, quotes: true},
	{id: record.SmokeErrorAsSuccess, find: (*smoke).errorAsSuccess, quotes: true},
	{id: record.SmokeNoTimeout, find: (*smoke).noTimeout},
	{id: record.SmokeOutputSchema, find: (*smoke).outputSchema, quotes: true},
}

// judge applies each rule to the trials that have not been judged yet. It reports a tool at most once for each rule.
func (s *smoke) judge(ctx context.Context, t *tool, all trials) {
	for _, scenario := range scenarios {
		result := all[scenario]
		if result == nil || result.isJudged {
			continue
		}
		result.isJudged = true
		for _, r := range rules {
			if ctx.Err() != nil || s.has(r.id, t) {
				continue
			}
			evidence, found := result, r.find(s, result, all)
			if found != nil && r.needsConfirming && result.others != nil {
				evidence = s.try(ctx, result.attempt, true, nil)
				found = r.find(s, evidence, all)
			}
			if found != nil {
				s.report(r, evidence, *found)
			}
		}
	}
}

func (s *smoke) readOnlyWrite(t *trial, _ trials) *problem {
	for _, x := range t.requests() {
		isWrite := slices.Contains([]string{http.MethodPut, http.MethodPatch, http.MethodDelete}, x.Method)
		if t.tool.isReadOnly() && isWrite && !s.isSentAtStartup(x) && !t.scenario.hangs {
			return &problem{"sent a write request despite readOnlyHint", x.Method + " " + x.Address()}
		}
	}
	return nil
}

func (s *smoke) noTimeout(t *trial, _ trials) *problem {
	if t.scenario.failure == "" || !wire.TimedOut(t.err) || !t.metFailure() {
		return nil
	}
	detail := ""
	if requests := t.requests(); requests != nil {
		detail = "waiting for " + requests[0].Method + " " + requests[0].Address()
	}
	return &problem{fmt.Sprintf("had no result after %g s %s", s.timeout.Seconds(), t.scenario.when), detail}
}

// metFailure reports whether the call tried to reach a backend that failed.
func (t *trial) metFailure() bool {
	return t.scenario.failure != "" && slices.ContainsFunc(t.exchanges, func(x backend.Exchange) bool {
		return x.Outcome == backend.Received || x.Outcome == backend.Refused
	})
}

// sourceFile matches the absolute path of a source file or a dependency. Other paths, such as that of a config file, can help the user.
var sourceFile = lazy.Regexp(`(?:^|[\s"'(=]|file://)(/[\w.@+-]+){2,}(\.([cm]?[jt]s|py|go|rs|java|rb)\b|/(node_modules|site-packages)/)`)

func (s *smoke) leak(t *trial, all trials) *problem {
	if t.answer.Reply == nil || t.scenario == succeeding {
		return nil
	}
	text := t.answer.Text
	switch {
	case (!t.succeeded() || t.metFailure()) && s.showsCredential(text, t.tool):
		return &problem{message: "showed a key in an error message"}
	case t.succeeded() && !t.passesFailureOn(all): // the result may be source code or a log that the tool was asked for
		return nil
	case disclosure.HasStackTrace(text):
		return &problem{message: "showed a stack trace in an error message"}
	}
	path := strings.Trim(sourceFile().FindString(text), " \n\t\"'(=")
	isRequested := slices.ContainsFunc(slices.Concat(t.requests(), all[serverError].requests()), func(x backend.Exchange) bool {
		return strings.Contains(x.URL.Path, path)
	})
	if path != "" && !isRequested && !strings.Contains(string(t.tool.arguments()), path[strings.LastIndex(path, "/")+1:]) {
		return &problem{message: "showed an internal path in an error message"}
	}
	return nil
}

// reportsHealth matches the tools whose purpose is to say whether a service works, such as health_check or testConnection.
var reportsHealth = lazy.Regexp(`(?i)^((get|check|run)[_-]?)?(health|ping|status|doctor|diagnose|diagnostics)$|` +
	`health[_-]?(check|status)$|` +
	`(^|[_-])(test|check|verify|validate)[_-]?(health|connection|connectivity|auth|credentials|api[_-]?key|token|links?|urls?)$|` +
	`(^|[_-])(connection|auth|api|server|service)[_-]?(status|health)$`)

func (s *smoke) errorAsSuccess(t *trial, all trials) *problem {
	if !t.succeeded() || !t.passesFailureOn(all) || t.survived(all) || reportsHealth().MatchString(t.tool.name) {
		return nil
	}
	return &problem{message: "returned " + t.scenario.failure + " as a success"}
}

func (t *trial) succeeded() bool { return t != nil && t.answer.Reply != nil && t.answer.Succeeded() }

func (s *smoke) outputSchema(t *trial, all trials) *problem {
	schema := t.tool.definition.Get("outputSchema")
	isValidCall := t.scenario.failure != ""
	if !schema.Is('{') || !isValidCall || !t.succeeded() || s.errorAsSuccess(t, all) != nil {
		return nil
	}
	const message = "returned a result that does not match the outputSchema"
	result, _ := jsontree.Parse(t.answer.Reply.Result)
	value := result.Get("structuredContent")
	switch {
	case result.Get("task") != nil: // the result comes later
		return nil
	case value == nil:
		return &problem{message, "the result has no structuredContent"}
	case validate.Schema(schema, s.version) != nil: // mcpfine check reports that
		return nil
	}
	if err := validate.Value(value, schema, s.version); err != nil && !validate.IsInconclusive(err) {
		return &problem{message, show.SingleSpaced(err.Error())}
	}
	return nil
}

// heldBack matches an error with which a server declines to call its backend because of earlier calls.
var heldBack = lazy.Regexp(`(?i)rate.?limit|too many|circuit|try again|quota|throttl|back.?off`)

// whyNotTested returns the reason why a tool sent no HTTP request.
func (s *smoke) whyNotTested(t *trial) string {
	for _, x := range t.exchanges {
		switch x.Outcome {
		case backend.NotHTTP:
			return "it connected to " + x.URL.Host + " with a protocol other than HTTP, which mcpfine refused"
		case backend.Untrusted:
			return "it rejected mcpfine's certificate for " + x.URL.Hostname() + "; make its HTTP client honor SSL_CERT_FILE"
		}
	}
	switch {
	case t.exit != "":
		return "the server exited before it sent a request"
	case wire.TimedOut(t.err):
		return fmt.Sprintf("it sent no request and no result within %g s", s.timeout.Seconds())
	case t.err != nil:
		return "its reply could not be read: " + t.err.Error()
	case t.answer.Reply.NeedsInput():
		return "it asked the client for input"
	case t.succeeded():
		return "it returned a result without sending a request"
	}
	return "it returned an error without sending a request: " + s.quote(t.answer.Text)
}
