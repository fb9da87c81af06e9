// Package warning defines the id of every warning. The manual's tables of warnings are generated from the comments in this file.
package warning

// Protocol problems that tolerant hosts accept.
const (
	// The server writes non-MCP text to stdout.
	StdoutNoise = "stdout-noise"
	// The server keeps running after its stdin is closed, so it has to be stopped with a signal.
	IgnoresEOF = "ignores-eof"
	// The server leaves child processes running when it exits.
	LeavesChildren = "leaves-children"
	// A reply is not valid UTF-8. Each invalid byte is counted as U+FFFD, which is what a host sends to the model.
	NotUTF8 = "not-utf8"
	// A reply is wrapped in a JSON array.
	BatchedReply = "batched-reply"
	// A server-sent event is missing the blank line that ends it.
	UnendedEvent = "unended-event"
	// A reply's `Content-Encoding` or `Content-Length` does not match its body.
	WrongEncoding = "wrong-encoding"
	// Every request is redirected, which adds a round trip.
	Redirected = "redirected"
	// The server returns HTTP 429. mcpfine waits as long as `Retry-After` says, and excludes the wait from its timings.
	RateLimited = "rate-limited"
	// The server ends sessions with HTTP 404, so mcpfine opens new sessions.
	SessionRenewed = "session-renewed"
)

// Warnings that affect token counts.
const (
	// The order of the tools changes from one listing to the next, which defeats prompt caching.
	UnstableOrder = "unstable-order"
	// The tool list changes shortly after startup. mcpfine counts the list as it is after `--settle`.
	ListChanged = "list-changed"
	// The tool list differs between launches. mcpfine counts the most common list, and checks budgets against the largest.
	ListVaries = "list-varies"
	// A second `tools/list` request fails, so mcpfine counts the first reply.
	ListNotRepeated = "list-not-repeated"
	// A saved reply is only one page of a list. mcpfine counts that page, but never uses it in a comparison.
	ListIncomplete = "list-incomplete"
	// The server declares a capability, but returns an error for its list request.
	ListRefused = "list-refused"
	// The last page of a list has an empty `nextCursor`.
	EmptyCursor = "empty-cursor"
	// A pattern in `--only`, `--exclude` or a host's config matches no tool.
	FilterUnmatched = "filter-unmatched"
	// The server has more resources than `--max-resources`, so some were not read.
	ResourcesUnread = "resources-unread"
	// A step of a session returns an error or asks for input instead of returning a result. mcpfine counts that reply.
	StepFailed = "step-failed"
	// A tool call or resource read asks the client for input, so there is no result to count.
	InputRequired = "input-required"
)

// Warnings that affect timings and sizes.
const (
	// Other processes used at least a quarter of the CPU cores while startup was being timed.
	BusyMachine = "busy-machine"
	// Required settings were not set, so the server ran with placeholders and without network access.
	Placeholders = "placeholders"
	// The server that mcpfine found in a project refused to start without more arguments, so they were added.
	AddedArguments = "added-arguments"
	// The server's own code imports a package that its manifest does not declare. The package counts toward the install size.
	Undeclared = "undeclared-package"
	// The server declares a dependency that none of its own files imports.
	UnusedDependency = "unused-dependency"
	// A load test in a comparison stopped early, because the server's memory grew by a gigabyte.
	LoadStopped = "load-stopped"
	// Some launches failed. They are not included in the median.
	FailedLaunches = "failed-launches"
	// mcpfine could not read the server's memory usage.
	MemoryUnknown = "memory-unknown"
	// `soak` could not read the server's heap, so it measured process memory instead, which only reveals large leaks.
	HeapUnread = "heap-unread"
	// The server runs in a container. Its memory usage comes from the container engine, and its CPU time is not measured.
	InContainer = "in-container"
	// mcpfine could not remove a container that it started.
	ContainerLeft = "container-left"
	// Python compiles modules at every launch, because their bytecode is missing and is not being cached.
	NoBytecode = "no-bytecode"
	// `why` could not record the unmodified server's answers for comparison, so it tried no optimizations.
	RemediesNotTried = "remedies-not-tried"
	// A named call failed, so `why` has no breakdown of its time.
	CallsNotProfiled = "calls-not-profiled"
	// No sandbox is available on this machine, so `why` tried no code edits.
	NoSandbox = "no-sandbox"
	// A named call failed under `--sandbox`. The sandbox may be the cause.
	CallInSandbox = "call-in-sandbox"
	// A cold start failed.
	ColdFailed = "cold-failed"
	// mcpfine could not find the server's installed files, so the install size is unknown.
	FootprintUnknown = "footprint-unknown"
	// The server stopped responding for a long time during a load test.
	Stalled = "stalled"
	// mcpfine itself sent requests later than scheduled.
	ClientBehind = "client-behind"
	// mcpfine itself saturated a CPU core, so the server may be faster than the results show.
	ClientBound = "client-bound"
	// Some requests that `--rate` scheduled were never sent.
	RateNotReached = "rate-not-reached"
)

// Limits of hosts, providers and clients.
const (
	// Startup takes longer than a host's timeout, or more than half of that timeout.
	HostTimeout = "host-timeout"
	// A cold start takes longer than a host's timeout, or more than half of that timeout.
	HostTimeoutCold = "host-timeout-cold"
	// The server has more tools than a host allows.
	HostToolCount = "host-tool-count"
	// A tool's name is too long once the host adds its prefix.
	HostNameLength = "host-name-length"
	// A tool description or the server's instructions are so long that a host truncates or drops them.
	HostDescriptionLength = "host-description-length"
	// An input schema is so large that a host compacts it.
	HostSchemaSize = "host-schema-size"
	// A tool result is so large that a host truncates it or moves it to a file.
	HostResultSize = "host-result-size"
	// mcpfine could not isolate the hosts from the network, so only their own offline settings kept them from using it.
	HostNotEnclosed = "host-not-enclosed"
	// A provider rejects a tool's name because of its length or one of its characters.
	RefusedName = "refused-name"
	// The server has more tools than a provider accepts in one request.
	RefusedToolCount = "refused-tool-count"
	// An input schema does not have the type `object`.
	RefusedRootType = "refused-root-type"
	// An input schema has a keyword such as `anyOf` at its root.
	RefusedRootKeyword = "refused-root-keyword"
	// An array schema has no `items`.
	RefusedArrayItems = "refused-array-without-items"
	// An array schema's `items` is `true`.
	RefusedBooleanItems = "refused-items-true"
	// A provider rejects a property's name because of its length or one of its characters.
	RefusedPropertyName = "refused-property-name"
	// A schema has an invalid keyword or a broken reference.
	RefusedInvalidSchema = "refused-invalid-schema"
	// An output schema does not have the type `object`, which the legacy protocol (2025-11-25 and earlier) requires.
	RefusedOutputType = "refused-output-type"
	// A property's schema is `true` or `false`, which makes the TypeScript SDK's client reject the whole tool list.
	RefusedBooleanSchema = "refused-boolean-schema"
)

// Warnings from check and tap.
const (
	// The server needs a token, so only the authorization checks ran.
	NeedsToken = "needs-token"
	// A check on the allow list did not fail.
	StaleAllow = "stale-allow"
	// Some messages were too large or arrived too fast to be logged.
	LogIncomplete = "log-incomplete"
	// Some lines of the log could not be read.
	LogDamaged = "log-damaged"
)
