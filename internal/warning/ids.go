// Package warning holds the id of every warning. The manual's table is made from the comments here.
package warning

// What a tolerant host forgives.
const (
	// The server writes text that is not MCP on stdout.
	StdoutNoise = "stdout-noise"
	// The server keeps running after its stdin closes, and has to be signalled.
	IgnoresEOF = "ignores-eof"
	// The server exits and leaves other processes running.
	LeavesChildren = "leaves-children"
	// A reply is not valid UTF-8. Each bad byte is counted as U+FFFD, which is what a host passes on.
	NotUTF8 = "not-utf8"
	// A reply comes wrapped in a JSON array.
	BatchedReply = "batched-reply"
	// An event lacks the blank line that ends it.
	UnendedEvent = "unended-event"
	// A reply's `Content-Encoding` or `Content-Length` does not match its body.
	WrongEncoding = "wrong-encoding"
	// Every request pays for a redirect.
	Redirected = "redirected"
	// The server answers 429. mcpfine waits as long as `Retry-After` says, and times none of that.
	RateLimited = "rate-limited"
	// The server ends sessions with 404, and mcpfine opens new ones.
	SessionRenewed = "session-renewed"
)

// What bears on a count of tokens.
const (
	// The tools come in a changing order.
	UnstableOrder = "unstable-order"
	// The list changes just after the start. The one that it has after `--settle` is counted.
	ListChanged = "list-changed"
	// The list differs between launches. The usual one is counted, and budgets take the heaviest.
	ListVaries = "list-varies"
	// A second `tools/list` fails, so the first is counted.
	ListNotRepeated = "list-not-repeated"
	// A saved reply is only a page of its list. It is counted, and is never compared.
	ListIncomplete = "list-incomplete"
	// A list that the server declares is refused.
	ListRefused = "list-refused"
	// The list ends with an empty `nextCursor`.
	EmptyCursor = "empty-cursor"
	// A pattern of `--only`, `--exclude` or a config matches no tool.
	FilterUnmatched = "filter-unmatched"
	// There are more resources than `--max-resources`.
	ResourcesUnread = "resources-unread"
	// A step of a session gives an error, or asks for input, in place of a result. What it says is counted.
	StepFailed = "step-failed"
	// A call or a read asks the client for input, so it has no result to weigh.
	InputRequired = "input-required"
)

// What bears on a time or a size.
const (
	// Other processes kept a quarter of the cores busy, or more, while start-up was timed.
	BusyMachine = "busy-machine"
	// The server loads a package that its own code imports and its manifest does not declare. That is counted in the install.
	Undeclared = "undeclared-package"
	// The server declares a dependency that none of its own files imports.
	UnusedDependency = "unused-dependency"
	// A compared load ended early, since the server had grown by a gigabyte.
	LoadStopped = "load-stopped"
	// Some launches failed, and are not in the median.
	FailedLaunches = "failed-launches"
	// The server's memory could not be read.
	MemoryUnknown = "memory-unknown"
	// A soak could not read the server's heap, so it watched the memory from outside, which finds only large leaks.
	HeapUnread = "heap-unread"
	// The server runs in a container. Its memory is the engine's figure, and its processor time is not measured.
	InContainer = "in-container"
	// A container that mcpfine started could not be removed.
	ContainerLeft = "container-left"
	// Python compiles modules at every start, because their bytecode is missing and is not written.
	NoBytecode = "no-bytecode"
	// `why` could not establish the server's usual answers, and so tried no remedy.
	RemediesNotTried = "remedies-not-tried"
	// This machine has no sandbox, so `why` tried no edit.
	NoSandbox = "no-sandbox"
	// A named call failed under `--sandbox`, which may be the cause.
	CallInSandbox = "call-in-sandbox"
	// A cold start failed.
	ColdFailed = "cold-failed"
	// What the server installs could not be found.
	FootprintUnknown = "footprint-unknown"
	// Under a load, the server answered nothing for a long time.
	Stalled = "stalled"
	// mcpfine itself sent requests late.
	ClientBehind = "client-behind"
	// mcpfine itself kept a core busy, so the server may be faster than it reads.
	ClientBound = "client-bound"
	// Requests that were due at `--rate` were never sent.
	RateNotReached = "rate-not-reached"
)

// What a host or a client will not take.
const (
	// Start-up is past a host's time-out, or over half of it.
	HostTimeout = "host-timeout"
	// The same holds of a cold start.
	HostTimeoutCold = "host-timeout-cold"
	// There are more tools than a host allows.
	HostToolCount = "host-tool-count"
	// A tool's name, with the host's prefix, is too long.
	HostNameLength = "host-name-length"
	// A description or the instructions are longer than a host keeps.
	HostDescriptionLength = "host-description-length"
	// An input schema is larger than a host keeps.
	HostSchemaSize = "host-schema-size"
	// A result is larger than a host keeps.
	HostResultSize = "host-result-size"
	// The hosts could not be given a network of their own, so only their offline switches kept them off the real one.
	HostNotEnclosed = "host-not-enclosed"
	// A tool's name has a character or a length that a provider refuses.
	RefusedName = "refused-name"
	// There are more tools than a provider takes in one request.
	RefusedToolCount = "refused-tool-count"
	// An input schema is not of the type `object`.
	RefusedRootType = "refused-root-type"
	// An input schema has a keyword such as `anyOf` at its root.
	RefusedRootKeyword = "refused-root-keyword"
	// An array has no `items`.
	RefusedArrayItems = "refused-array-without-items"
	// An array's `items` is `true`.
	RefusedBooleanItems = "refused-items-true"
	// A property's name has a character or a length that a provider refuses.
	RefusedPropertyName = "refused-property-name"
	// A schema is itself broken, in a keyword or a reference.
	RefusedInvalidSchema = "refused-invalid-schema"
	// An output schema is not of the type `object`, which the legacy era requires.
	RefusedOutputType = "refused-output-type"
	// A property's schema is `true` or `false`, for which the TypeScript SDK's client refuses the whole list.
	RefusedBooleanSchema = "refused-boolean-schema"
)

// What bears on the checks, or on a log of tap.
const (
	// The server needs a token, so only its authorization was checked.
	NeedsToken = "needs-token"
	// A check on the allow-list did not fail.
	StaleAllow = "stale-allow"
	// Some traffic was too large or too fast to log.
	LogIncomplete = "log-incomplete"
	// Lines of the log could not be read.
	LogDamaged = "log-damaged"
)
