package check

import (
	"cmp"

	"github.com/mcpfine/mcpfine/bench/record"
	"github.com/mcpfine/mcpfine/internal/client/wire"
)

type transport int

const (
	anyTransport transport = iota
	stdioOnly
	httpOnly
	protected // HTTP, and needs no open session
)

// stage orders the probes: those that judge the whole run follow the rest, and the last close the session.
type stage int

const (
	wholeRun stage = iota + 1
	closing
)

// probe puts one fault in a request, or looks at one property, and returns nil, a failure or skipped.
type probe struct {
	id                 string
	era                string // empty for both
	transport          transport
	stage              stage
	since              string // the first revision that has the rule
	level, legacyLevel string
	run                func(*prober) error
	rule, fix          string
}

func (p probe) levelIn(era string) string {
	if era == wire.Legacy {
		return cmp.Or(p.legacyLevel, p.level)
	}
	return p.level
}

const (
	must, should, info = record.Must, record.Should, record.Info
	legacy, modern     = wire.Legacy, wire.Modern
)

var probes = []probe{
	// Both eras.
	{
		id:        "stdout-clean",
		transport: stdioOnly,
		stage:     closing,
		level:     must,
		run:       stdoutClean,
		rule:      "Every line on stdout is one UTF-8 JSON-RPC message.",
		fix:       "Write logs and banners to stderr.",
	},
	{
		id:          "exits-on-eof",
		transport:   stdioOnly,
		stage:       closing,
		level:       should,
		legacyLevel: info,
		run:         exitsOnEOF,
		rule:        "The process exits when its stdin closes.",
		fix:         "Stop timers and children, and exit, at the end of stdin.",
	},
	{
		id:    "id-echoed",
		level: must,
		run:   idEchoed,
		rule:  "A reply has its request's id, of the same type, and either result or error.",
		fix:   "Copy the id unchanged, and send only one of the two.",
	},
	{
		id:    "unknown-method",
		level: must,
		run:   unknownMethod,
		rule:  "An unknown method gives -32601, with 404 over modern HTTP.",
		fix:   "Answer every request that has no handler with -32601.",
	},
	{
		id:    "lists-well-formed",
		level: must,
		run:   listsWellFormed,
		rule:  "Each declared list has the required keys, each schema is valid, and each inputSchema is an object's.",
		fix:   "Correct the item named, or do not declare the capability.",
	},
	{
		id:    "tool-names",
		level: should,
		run:   toolNames,
		rule:  "Tool names are unique, and 1 to 128 of A-Z, a-z, 0-9, _, - and dot.",
		fix:   "Rename the tool.",
	},
	{
		id:    "bad-cursor",
		level: should,
		run:   badCursor,
		rule:  "An invented cursor gives -32602.",
		fix:   "Refuse a cursor that you did not issue.",
	},
	{
		id:    "pages-end",
		level: info,
		run:   pagesEnd,
		rule:  "Following nextCursor ends, and no cursor repeats.",
		fix:   "Leave nextCursor out of the last page.",
	},
	{
		id:    "unknown-tool",
		level: should,
		run:   unknownTool,
		rule:  "An unknown tool gives a JSON-RPC error, not a result with isError.",
		fix:   "Answer it with -32602.",
	},
	{
		id:    "unknown-prompt",
		level: should,
		run:   unknownPrompt,
		rule:  "An unknown prompt gives -32602.",
		fix:   "Answer it with -32602.",
	},
	{
		id:          "unknown-resource",
		level:       must,
		legacyLevel: should,
		run:         unknownResource,
		rule:        "An unknown resource gives -32602, or -32002 in the legacy era.",
		fix:         "Answer with the era's code, never with empty contents.",
	},
	{
		id:    "survives-bad-json",
		level: info,
		run:   survivesBadJSON,
		rule:  "Truncated JSON gives -32700 or a 4xx status, and the server stays up.",
		fix:   "Answer with -32700 and keep reading.",
	},
	{
		id:    "structured-output",
		since: "2025-06-18",
		level: must,
		run:   structuredOutput,
		rule:  "A named tool with an outputSchema returns valid blocks and conforming structuredContent.",
		fix:   "Return what the schema describes, or correct the schema.",
	},

	// The modern era.
	{
		id:    "discover",
		era:   modern,
		level: must,
		run:   discover,
		rule:  "server/discover gives supportedVersions and capabilities.",
		fix:   "Add the missing key.",
	},
	{
		id:    "result-type",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   resultType,
		rule:  "Every result has a resultType, which is complete for discover and the lists.",
		fix:   "Set resultType on every result.",
	},
	{
		id:    "cache-hints",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   cacheHints,
		rule:  "Discover, lists and reads have a whole ttlMs of 0 or more, and a cacheScope that is the same on all pages.",
		fix:   "Set ttlMs, and cacheScope to public or private.",
	},
	{
		id:    "server-info",
		era:   modern,
		stage: wholeRun,
		level: should,
		run:   serverInfo,
		rule:  "Every result names the server and its version in _meta.",
		fix:   "Set " + wire.Meta + "serverInfo.",
	},
	{
		id:    "no-handshake-needed",
		era:   modern,
		level: must,
		run:   noHandshakeNeeded,
		rule:  "A list succeeds as the very first request.",
		fix:   "Take version and capabilities from each request alone.",
	},
	{
		id:    "client-info-optional",
		era:   modern,
		level: must,
		run:   clientInfoOptional,
		rule:  "A request without clientInfo succeeds.",
		fix:   "Do not require clientInfo.",
	},
	{
		id:    "capabilities-required",
		era:   modern,
		level: must,
		run:   capabilitiesRequired,
		rule:  "A request without clientCapabilities gives -32602, with 400 over HTTP.",
		fix:   "Validate _meta on every request.",
	},
	{
		id:    "future-version-refused",
		era:   modern,
		level: must,
		run:   futureVersionRefused,
		rule:  "An unknown version gives -32022 with supported and requested, with 400 over HTTP.",
		fix:   "Check the version of every request.",
	},
	{
		id:    "stable-order",
		era:   modern,
		level: should,
		run:   stableOrder,
		rule:  "The same tools come in the same order, also on a new connection.",
		fix:   "Sort the tools.",
	},
	{
		id:    "same-lists",
		era:   modern,
		level: must,
		run:   sameLists,
		rule:  "Two connections with the same credentials see the same lists.",
		fix:   "Keep the lists free of connection state.",
	},
	{
		id:    "removed-methods",
		era:   modern,
		level: info,
		run:   removedMethods,
		rule:  "ping and logging/setLevel, which were removed, give -32601.",
		fix:   "Serve them to legacy sessions alone.",
	},
	{
		id:    "quiet-unless-asked",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   quietUnlessAsked,
		rule:  "The server sends no request, and no log message without a logLevel.",
		fix:   "Use input_required for requests, and honour logLevel.",
	},
	{
		id:    "no-reserved-codes",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   noReservedCodes,
		rule:  "No error has the code -32002, -32042, or -32023 to -32099.",
		fix:   "Use -32602 or -32603, or a code outside the reserved range.",
	},
	{
		id:    "listen-acknowledged",
		era:   modern,
		level: must,
		run:   listenAcknowledged,
		rule:  "subscriptions/listen is acknowledged first, tagged with its id.",
		fix:   "Send the acknowledgement, or do not declare listChanged.",
	},
	{
		id:    "initialize-names-versions",
		era:   modern,
		level: should,
		run:   initializeNamesVersions,
		rule:  "A modern-only server names its versions when it refuses initialize.",
		fix:   "Put them in the error's data.supported.",
	},

	// HTTP, mostly in the modern era.
	{
		id:        "meta-version-required",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       metaVersionRequired,
		rule:      "A modern header without protocolVersion in _meta gives 400 and -32602.",
		fix:       "Validate _meta on every request.",
	},
	{
		id:        "version-header-required",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       versionHeaderRequired,
		rule:      "A modern body without MCP-Protocol-Version gives 400 and -32020, unless 2025-03-26 is served.",
		fix:       "Require the header.",
	},
	{
		id:        "version-header-matches",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       versionHeaderMatches,
		rule:      "A version header unlike _meta gives 400 and -32020.",
		fix:       "Compare the header with the body.",
	},
	{
		id:        "method-header",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       methodHeader,
		rule:      "A missing or different Mcp-Method gives 400 and -32020.",
		fix:       "Compare the header with the body.",
	},
	{
		id:        "name-header",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       nameHeader,
		rule:      "A missing or different Mcp-Name gives 400 and -32020.",
		fix:       "Compare the header with the body.",
	},
	{
		id:        "name-header-base64",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       nameHeaderBase64,
		rule:      "An Mcp-Name in Base64 form is decoded before it is compared.",
		fix:       "Decode =?base64?...?= values.",
	},
	{
		id:        "param-headers-valid",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       paramHeadersValid,
		rule:      "Each x-mcp-header is a unique token, on a string, integer or boolean reached through properties.",
		fix:       "Correct the annotation; clients drop the tool.",
	},
	{
		id:        "param-header-matches",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       paramHeaderMatches,
		rule:      "For a named call, an Mcp-Param header unlike its argument gives 400 and -32020.",
		fix:       "Compare the header with the argument.",
	},
	{
		id:        "no-sessions",
		era:       modern,
		transport: httpOnly,
		level:     should,
		run:       noSessions,
		rule:      "A modern-only server answers GET and DELETE with 405, and ignores a session id.",
		fix:       "Accept POST alone, and issue no session.",
	},
	{
		id:        "content-type",
		since:     "2025-03-26",
		transport: httpOnly,
		level:     must,
		run:       contentType,
		rule:      "A reply is application/json or text/event-stream.",
		fix:       "Set Content-Type.",
	},
	{
		id:        "origin-checked",
		transport: httpOnly,
		level:     must,
		run:       originChecked,
		rule:      "A foreign Origin is refused, with 403 from 2025-11-25. A public server may allow any.",
		fix:       "Turn on the SDK's Origin check, which stops web pages from reaching a local server.",
	},

	// The legacy era.
	{
		id:    "initialize",
		era:   legacy,
		level: must,
		run:   initialize,
		rule:  "initialize gives protocolVersion, capabilities and serverInfo.",
		fix:   "Add the missing key.",
	},
	{
		id:    "version-negotiated",
		era:   legacy,
		level: must,
		run:   versionNegotiated,
		rule:  "Asked for an unknown revision, the server offers one that it supports.",
		fix:   "Echo a revision only if you support it.",
	},
	{
		id:    "ping",
		era:   legacy,
		level: must,
		run:   ping,
		rule:  "ping gives an empty result.",
		fix:   "Answer ping with {}.",
	},
	{
		id:        "notification-accepted",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       notificationAccepted,
		rule:      "A notification gives 202 with no body.",
		fix:       "Answer notifications with 202.",
	},
	{
		id:        "bad-version-header",
		since:     "2025-06-18",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       badVersionHeader,
		rule:      "An unsupported MCP-Protocol-Version gives 400.",
		fix:       "Validate the header.",
	},
	{
		id:        "get-stream",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       getStream,
		rule:      "GET gives an event stream or 405.",
		fix:       "Add a GET route that answers 405.",
	},
	{
		id:        "session-required",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     should,
		run:       sessionRequired,
		rule:      "Leaving out an issued session id gives 400.",
		fix:       "Require the id, or issue none.",
	},
	{
		id:        "session-deleted",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       sessionDeleted,
		rule:      "A session that was deleted gives 404.",
		fix:       "Answer an unknown session id with 404.",
	},

	// Authorization.
	{
		id:        "token-required",
		since:     "2025-03-26",
		transport: protected,
		level:     must,
		run:       tokenRequired,
		rule:      "Under OAuth no token, garbage, an expired token and one for another audience each give 401.",
		fix:       "Verify signature, expiry and audience.",
	},
	{
		id:        "resource-metadata",
		since:     "2025-06-18",
		transport: protected,
		level:     must,
		run:       resourceMetadata,
		rule:      "Under OAuth the server publishes metadata with its own URL as resource, and authorization_servers.",
		fix:       "Serve /.well-known/oauth-protected-resource for this endpoint, and name it in the 401.",
	},
	{
		id:        "scope-enforced",
		since:     "2025-03-26",
		transport: protected,
		level:     must,
		run:       scopeEnforced,
		rule:      "Under OAuth a valid token without the scope gives 403.",
		fix:       "Check scopes, and answer with insufficient_scope.",
	},

	{
		id:    "call-without-arguments",
		level: must,
		run:   callWithoutArguments,
		rule:  "The server stays up after a tools/call that leaves out the optional arguments.",
		fix:   "Treat missing arguments as an empty object.",
	},

	// The user's own calls.
	{
		id:    "calls-correct",
		level: must,
		run:   callsCorrect,
		rule:  "Each named call gives the answer that the user expects.",
		fix:   "Look for state that does not outlive a request.",
	},
}
