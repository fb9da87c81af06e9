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
	protected // HTTP only, and runs even if no session could be opened
)

// stage orders the probes. Ordinary probes run first, then probes that inspect all earlier replies, then probes that close the session.
// A probe that may leave the server in a broken state runs last.
type stage int

const (
	wholeRun stage = iota + 1
	closing
	damaging
)

// probe is one check. Its run function sends a faulty request or inspects one property, and returns nil, a failure or skipped.
type probe struct {
	id                 string
	era                string // empty for both
	transport          transport
	stage              stage
	since              string // the first protocol version that has the rule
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
	// Legacy and modern protocol.
	{
		id:        "stdout-clean",
		transport: stdioOnly,
		stage:     closing,
		level:     must,
		run:       stdoutClean,
		rule:      "Every line on stdout is a single JSON-RPC message in UTF-8.",
		fix:       "Write logs and banners to stderr instead of stdout.",
	},
	{
		id:          "exits-on-eof",
		transport:   stdioOnly,
		stage:       closing,
		level:       should,
		legacyLevel: info,
		run:         exitsOnEOF,
		rule:        "The server exits when its stdin is closed.",
		fix:         "When stdin is closed, stop all timers and child processes and exit.",
	},
	{
		id:    "id-echoed",
		level: must,
		run:   idEchoed,
		rule:  "A reply has the same id as its request, with the same JSON type, and has either a result or an error.",
		fix:   "Copy the request's id into the reply unchanged, and include exactly one of result and error.",
	},
	{
		id:    "unknown-method",
		level: must,
		run:   unknownMethod,
		rule:  "An unknown method returns error -32601. In the modern protocol, the HTTP status is 404.",
		fix:   "Return error -32601 for an unknown method. Over HTTP in protocol 2026-07-28, also use status 404.",
	},
	{
		id:    "lists-well-formed",
		level: must,
		run:   listsWellFormed,
		rule:  "Every listed item has its required fields, every schema is valid, and every inputSchema has type object.",
		fix:   "Correct the list result, or stop declaring the capability if the server does not support it.",
	},
	{
		id:    "tool-names",
		level: should,
		run:   toolNames,
		rule:  "Tool names are unique, are 1 to 128 characters long, and use only A-Z, a-z, 0-9, underscore, hyphen and dot.",
		fix:   "Give the tool a unique name of up to 128 ASCII letters, digits, underscores, hyphens and dots.",
	},
	{
		id:    "bad-cursor",
		level: should,
		run:   badCursor,
		rule:  "A list request with an invalid cursor returns error -32602.",
		fix:   "Return error -32602 for a cursor that the server did not issue.",
	},
	{
		id:    "pages-end",
		level: info,
		run:   pagesEnd,
		rule:  "Following nextCursor reaches a last page, and no cursor repeats.",
		fix:   "Omit nextCursor from the last page of a list.",
	},
	{
		id:    "unknown-tool",
		level: should,
		run:   unknownTool,
		rule:  "Calling an unknown tool returns a JSON-RPC error, not a result with isError.",
		fix:   "Return error -32602 for an unknown tool.",
	},
	{
		id:    "unknown-prompt",
		level: should,
		run:   unknownPrompt,
		rule:  "Requesting an unknown prompt returns error -32602.",
		fix:   "Return error -32602 for an unknown prompt.",
	},
	{
		id:          "unknown-resource",
		level:       must,
		legacyLevel: should,
		run:         unknownResource,
		rule:        "Reading an unknown resource returns error -32602 in the modern protocol, and -32002 in the legacy protocol.",
		fix:         "Return error -32602 for an unknown resource, never empty contents. Only legacy clients get -32002.",
	},
	{
		id:    "survives-bad-json",
		stage: damaging,
		level: info,
		run:   survivesBadJSON,
		rule:  "Truncated JSON returns error -32700 or an HTTP 4xx status, and the server keeps running.",
		fix:   "Return error -32700 for invalid JSON, and stay connected. Your SDK usually does this parsing.",
	},
	{
		id:    "structured-output",
		since: "2025-06-18",
		level: must,
		run:   structuredOutput,
		rule:  "A tool with an outputSchema returns valid content blocks, and structuredContent that matches the schema.",
		fix:   "Return valid content blocks and structuredContent that matches the outputSchema, or correct the schema.",
	},

	// Modern protocol (2026-07-28).
	{
		id:    "discover",
		era:   modern,
		level: must,
		run:   discover,
		rule:  "server/discover returns supportedVersions and capabilities.",
		fix:   "Include supportedVersions and capabilities in the server/discover result.",
	},
	{
		id:    "result-type",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   resultType,
		rule:  `Every result has a resultType, which is "complete" for server/discover and the list methods.`,
		fix:   `Set resultType on every result. Use "complete" unless the server needs input from the client.`,
	},
	{
		id:    "cache-hints",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   cacheHints,
		rule:  "Discover, list and read results have a non-negative integer ttlMs, and the same cacheScope on every page.",
		fix:   `Set ttlMs to 0 or more and cacheScope to "public" or "private" in discover, list and read results.`,
	},
	{
		id:    "server-info",
		era:   modern,
		stage: wholeRun,
		level: should,
		run:   serverInfo,
		rule:  "Every result has the server's name and version in _meta.",
		fix:   "Add " + wire.Meta + "serverInfo, with name and version, to the _meta of every result.",
	},
	{
		id:    "no-handshake-needed",
		era:   modern,
		level: must,
		run:   noHandshakeNeeded,
		rule:  "tools/list succeeds as the first request, without an earlier server/discover.",
		fix:   "Read the protocol version and capabilities from each request's _meta instead of requiring a handshake.",
	},
	{
		id:    "client-info-optional",
		era:   modern,
		level: must,
		run:   clientInfoOptional,
		rule:  "A request without clientInfo in _meta succeeds.",
		fix:   "Accept requests that have no clientInfo in _meta.",
	},
	{
		id:    "capabilities-required",
		era:   modern,
		level: must,
		run:   capabilitiesRequired,
		rule:  "A request without clientCapabilities in _meta returns error -32602. The HTTP status is 400.",
		fix:   "Return error -32602 (status 400 over HTTP) for a request that has no clientCapabilities in _meta.",
	},
	{
		id:    "future-version-refused",
		era:   modern,
		level: must,
		run:   futureVersionRefused,
		rule:  "An unknown protocol version returns error -32022 with data.supported and data.requested. The HTTP status is 400.",
		fix:   "Return error -32022 (status 400 over HTTP) with data.supported and data.requested for an unsupported version.",
	},
	{
		id:    "stable-order",
		era:   modern,
		level: should,
		run:   stableOrder,
		rule:  "tools/list returns the tools in the same order every time, including on a new connection.",
		fix:   "Return the tools in a fixed order, for example sorted by name.",
	},
	{
		id:    "same-lists",
		era:   modern,
		level: must,
		run:   sameLists,
		rule:  "Two connections with the same credentials get the same tools, resources and prompts.",
		fix:   "Do not let the lists of tools, resources and prompts depend on the state of a connection.",
	},
	{
		id:    "removed-methods",
		era:   modern,
		level: info,
		run:   removedMethods,
		rule:  "ping and logging/setLevel, which 2026-07-28 removed, return error -32601. The HTTP status is 404.",
		fix:   "Return error -32601 (status 404 over HTTP) for ping and logging/setLevel, except in legacy sessions.",
	},
	{
		id:    "quiet-unless-asked",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   quietUnlessAsked,
		rule:  "The server sends no requests, and only sends log messages for a request that sets logLevel.",
		fix:   "Return an input_required result instead of sending a request, and only send logs if the request sets logLevel.",
	},
	{
		id:    "no-reserved-codes",
		era:   modern,
		stage: wholeRun,
		level: must,
		run:   noReservedCodes,
		rule:  "No error uses a reserved code: -32002, or -32023 to -32099 (which includes -32042).",
		fix:   "Replace the reserved error code with -32602, -32603, or a code outside the range that JSON-RPC reserves.",
	},
	{
		id:    "listen-acknowledged",
		era:   modern,
		level: must,
		run:   listenAcknowledged,
		rule:  "The first message of a subscriptions/listen stream is an acknowledgment that has the request's id.",
		fix:   "Send " + acknowledged + " first, with the request's id as subscriptionId, or do not declare listChanged.",
	},
	{
		id:    "initialize-names-versions",
		era:   modern,
		level: should,
		run:   initializeNamesVersions,
		rule:  "A server that only supports the modern protocol lists its protocol versions when it rejects initialize.",
		fix:   "When rejecting initialize, list the supported protocol versions in the error's data.supported.",
	},

	// HTTP, mostly in the modern protocol.
	{
		id:        "meta-version-required",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       metaVersionRequired,
		rule:      "A request with a modern version header but no protocolVersion in _meta returns HTTP 400 with error -32602.",
		fix:       "Return HTTP 400 with error -32602 for a request that has no protocolVersion in _meta.",
	},
	{
		id:        "version-header-required",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       versionHeaderRequired,
		rule: "A modern request without MCP-Protocol-Version returns HTTP 400 with error -32020, unless the server also " +
			"supports 2025-03-26.",
		fix: "Return HTTP 400 with error -32020 for a request that has no MCP-Protocol-Version header.",
	},
	{
		id:        "version-header-matches",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       versionHeaderMatches,
		rule:      "An MCP-Protocol-Version header that differs from the version in _meta returns HTTP 400 with error -32020.",
		fix:       "Return HTTP 400 with error -32020 if MCP-Protocol-Version differs from protocolVersion in _meta.",
	},
	{
		id:        "method-header",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       methodHeader,
		rule:      "A missing or incorrect Mcp-Method header returns HTTP 400 with error -32020.",
		fix:       "Return HTTP 400 with error -32020 if Mcp-Method is missing or differs from the method in the body.",
	},
	{
		id:        "name-header",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       nameHeader,
		rule:      "A missing or incorrect Mcp-Name header returns HTTP 400 with error -32020.",
		fix:       "Return HTTP 400 with error -32020 if Mcp-Name is missing or differs from the name in the body.",
	},
	{
		id:        "name-header-base64",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       nameHeaderBase64,
		rule:      "A Base64-encoded Mcp-Name header is decoded before it is compared with the body.",
		fix:       "Decode an Mcp-Name of the form =?base64?...?= before comparing it with the name in the body.",
	},
	{
		id:        "param-headers-valid",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       paramHeadersValid,
		rule: "Each x-mcp-header is a unique, valid header name on a string, integer or boolean property that is nested " +
			"only in properties.",
		fix: "Correct or remove the x-mcp-header annotation. Clients drop a tool that has an invalid one.",
	},
	{
		id:        "param-header-matches",
		era:       modern,
		transport: httpOnly,
		level:     must,
		run:       paramHeaderMatches,
		rule:      "An Mcp-Param header that differs from the tool call's argument returns HTTP 400 with error -32020.",
		fix:       "Return HTTP 400 with error -32020 if an Mcp-Param header differs from its argument.",
	},
	{
		id:        "no-sessions",
		era:       modern,
		transport: httpOnly,
		level:     should,
		run:       noSessions,
		rule:      "A server that only supports the modern protocol returns HTTP 405 for GET and DELETE, and ignores session ids.",
		fix:       "Return HTTP 405 for GET and DELETE. Ignore the Mcp-Session-Id header, and do not send one.",
	},
	{
		id:        "content-type",
		since:     "2025-03-26",
		transport: httpOnly,
		level:     must,
		run:       contentType,
		rule:      "The Content-Type of a reply is application/json or text/event-stream.",
		fix:       "Set the Content-Type of every reply to application/json or text/event-stream.",
	},
	{
		id:        "origin-checked",
		transport: httpOnly,
		level:     must,
		run:       originChecked,
		rule:      "A request with a foreign Origin is rejected, with HTTP 403 since 2025-11-25. A public server may allow any origin.",
		fix:       "Enable the SDK's Origin check and return HTTP 403, so that web pages cannot reach a local server.",
	},

	// Legacy protocol (2025-11-25 and earlier).
	{
		id:    "initialize",
		era:   legacy,
		level: must,
		run:   initialize,
		rule:  "initialize returns protocolVersion, capabilities and serverInfo.",
		fix:   "Include protocolVersion, capabilities and serverInfo (with name and version) in the initialize result.",
	},
	{
		id:    "version-negotiated",
		era:   legacy,
		level: must,
		run:   versionNegotiated,
		rule:  "When initialize requests an unknown protocol version, the server replies with a version that it supports.",
		fix:   "If the requested protocol version is unsupported, reply with the newest version that the server supports.",
	},
	{
		id:    "ping",
		era:   legacy,
		level: must,
		run:   ping,
		rule:  "ping returns an empty result.",
		fix:   "Return the empty result {} for ping.",
	},
	{
		id:        "notification-accepted",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       notificationAccepted,
		rule:      "A notification returns HTTP 202 with no body.",
		fix:       "Return HTTP 202 with no body for a notification.",
	},
	{
		id:        "bad-version-header",
		since:     "2025-06-18",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       badVersionHeader,
		rule:      "An unsupported MCP-Protocol-Version header returns HTTP 400.",
		fix:       "Return HTTP 400 if the MCP-Protocol-Version header has a version that the server does not support.",
	},
	{
		id:        "get-stream",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       getStream,
		rule:      "A GET request returns an event stream or HTTP 405.",
		fix:       "Add a GET route that returns HTTP 405, unless the server offers an event stream.",
	},
	{
		id:        "session-required",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     should,
		run:       sessionRequired,
		rule:      "If the server issues session ids, a request without one returns HTTP 400.",
		fix:       "Return HTTP 400 for a request that has no Mcp-Session-Id header, or stop issuing session ids.",
	},
	{
		id:        "session-deleted",
		since:     "2025-03-26",
		era:       legacy,
		transport: httpOnly,
		level:     must,
		run:       sessionDeleted,
		rule:      "A request in a deleted session returns HTTP 404.",
		fix:       "Return HTTP 404 for a deleted or unknown session id.",
	},

	// Authorization.
	{
		id:        "token-required",
		since:     "2025-03-26",
		transport: protected,
		level:     must,
		run:       tokenRequired,
		rule:      "With OAuth, a token that is missing, malformed, expired or meant for another audience returns HTTP 401.",
		fix:       "Verify the token's signature, expiry and audience, and return HTTP 401 if the token is missing or invalid.",
	},
	{
		id:        "resource-metadata",
		since:     "2025-06-18",
		transport: protected,
		level:     must,
		run:       resourceMetadata,
		rule:      "With OAuth, the server publishes protected resource metadata that has its own URL and its authorization_servers.",
		fix:       "Serve /.well-known/oauth-protected-resource for this endpoint, and link to it in the 401's WWW-Authenticate.",
	},
	{
		id:        "scope-enforced",
		since:     "2025-03-26",
		transport: protected,
		level:     must,
		run:       scopeEnforced,
		rule:      "With OAuth, a valid token that lacks the required scope returns HTTP 403.",
		fix:       "Return HTTP 403 with insufficient_scope for a token that lacks the required scope.",
	},

	{
		id:    "call-without-arguments",
		level: must,
		run:   callWithoutArguments,
		rule:  "The server keeps running after a tools/call request that omits the optional arguments field.",
		fix:   "Treat a missing arguments field in tools/call as an empty object.",
	},

	// The calls that the user named.
	{
		id:    "calls-correct",
		level: must,
		run:   callsCorrect,
		rule:  "Each call that the user names returns the expected answer.",
		fix:   "Check the tool's handler and the expected answer. A common cause is state that is lost between requests.",
	},
}
