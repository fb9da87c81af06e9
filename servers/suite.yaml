# The built-in suite: one small server, written once for each SDK, under every launcher.
# Entries marked as extra only run with --all. Each allow list has the checks that the SDK fails with its default settings.
version: 1
warmup: 0 # each target already gets one untimed launch
measure: [check]
targets:
  # Startup time, memory, tokens, install size and call latency.
  - &plain
    server: go
    launchers: [binary, go-run]
    measure: [startup, tokens, footprint, load]
    models: [gpt-oss]
    extra_measure: [profile]
    load: {duration: 1s, calls: [{tool: search_incidents, arguments: {query: Checkout}}]}
    calls:
      - {tool: search_incidents, arguments: {query: Checkout}}
      - {tool: resolve_incident, arguments: {id: INC-404, cause: none}, expect: {isError: true}}
  - {<<: *plain, server: ts-v1, launchers: [node, npx, bun, deno]}
  - {<<: *plain, server: ts-v2, launchers: [node, npx]}
  - {<<: *plain, server: python, launchers: [python, uvx, uv-run]}
  - {<<: *plain, server: python-bare, launchers: [python]}
  - {<<: *plain, server: rust, launchers: [binary], extra: true}
  - {<<: *plain, server: fastmcp, launchers: [python], extra: true}
  - {<<: *plain, server: java, launchers: [java], extra: true}

  # The overhead of each launcher, measured on nearly empty servers because a slow, noisy startup would hide it.
  - {server: near-empty-node, launchers: [node, npx], measure: [startup], more_rounds: 15}
  - {server: near-empty-python, launchers: [python, uvx, uv-run], measure: [startup], more_rounds: 100}

  # The launchers as most host configs use them, checking the registry for the latest version on every launch.
  - name: memory
    package: npm:@modelcontextprotocol/server-memory
    launchers: [node, npx, npx-latest]
    measure: [startup, profile]
    extra: true
  - {name: time, package: "pypi:mcp-server-time", launchers: [python, uvx, uvx-latest], measure: [startup, profile], extra: true}

  # What reaches the model when a handler throws.
  - &boom {server: go, variants: [boom], measure: [calls], calls: [{tool: boom}]}
  - {<<: *boom, server: ts-v1}
  - {<<: *boom, server: ts-v2}
  - {<<: *boom, server: python}
  - {<<: *boom, server: python-bare}
  - {<<: *boom, server: rust, extra: true}
  - {<<: *boom, server: fastmcp, extra: true}
  - {<<: *boom, server: java, extra: true}

  # Every check over HTTP, with and without sessions, and whether state (a counter) survives between calls.
  - &http
    name: go+http
    server: go
    variants: [http, counter]
    allow: [origin-checked, unknown-method]
    calls:
      - {tool: count, repeat: 3}
      - {tool: count_in_module, repeat: 3, expect: [1, 2, 3]}
      - {tool: open_incident, arguments: {title: Disk full, severity: sev2}, expect: {id: INC-3}}
      - {tool: resolve_incident, arguments: {id: "{{open_incident.id}}", cause: Logs}, expect: {title: Disk full}}
  - {<<: *http, name: ts-v1+http, server: ts-v1, allow: [origin-checked, get-stream]}
  - {<<: *http, name: ts-v2+http, server: ts-v2, allow: [origin-checked]}
  - {<<: *http, name: python+http, server: python, allow: []}
  - {<<: *http, name: rust+http, server: rust, allow: [origin-checked], extra: true}
  - &sessions {<<: *http, name: go+sessions, variants: [http, sessions, counter], extra: true}
  - {<<: *sessions, name: ts-v1+sessions, server: ts-v1, allow: [origin-checked]}
  - {<<: *sessions, name: ts-v2+sessions, server: ts-v2, allow: [origin-checked]}
  - {<<: *sessions, name: python+sessions, server: python, allow: []}
  - {<<: *sessions, name: rust+sessions, server: rust, allow: [origin-checked]}

  # Which bearer tokens each SDK accepts.
  - &auth {name: go+auth, server: go, variants: [http, auth], checks: [token-required, resource-metadata, scope-enforced]}
  - {<<: *auth, name: ts-v1+auth, server: ts-v1}
  - {<<: *auth, name: ts-v2+auth, server: ts-v2}
  - {<<: *auth, name: python+auth, server: python}

  # Every check over stdio.
  - &stdio {name: go+stdio, server: go, extra: true}
  - {<<: *stdio, name: ts-v1+stdio, server: ts-v1}
  - {<<: *stdio, name: ts-v2+stdio, server: ts-v2, allow: [future-version-refused]}
  - {<<: *stdio, name: python+stdio, server: python}
  - {<<: *stdio, name: rust+stdio, server: rust}
  - {<<: *stdio, name: fastmcp+stdio, server: fastmcp}
  - {<<: *stdio, name: java+stdio, server: java}

  # Whether a line printed at startup reaches stdout, and how it affects a strict client.
  - &dirty {server: go, variants: [dirty], era: legacy, checks: [stdout-clean], allow: [stdout-clean], extra: true}
  - {<<: *dirty, server: ts-v1}
  - {<<: *dirty, server: ts-v2}
  - {<<: *dirty, server: python}
  - {<<: *dirty, server: python-bare}
  - {<<: *dirty, server: rust}
  - {<<: *dirty, server: fastmcp}
  - {<<: *dirty, server: java}

  # A handler that asks the client for its roots, in each protocol version.
  - &ask
    server: go
    variants: [ask]
    era: legacy
    client_capabilities: [roots]
    checks: [calls-correct]
    calls: [{tool: ask_roots}]
    extra: true
  - {<<: *ask, server: ts-v1}
  - {<<: *ask, server: ts-v2}
  - {<<: *ask, server: python}
  - {<<: *ask, server: rust}
  # The modern protocol forbids that request, so the call must fail.
  - &ask-modern {<<: *ask, name: go+ask+modern, era: modern, calls: [{tool: ask_roots, expect: {isError: true}}]}
  - {<<: *ask-modern, name: ts-v2+ask+modern, server: ts-v2}
  - {<<: *ask-modern, name: python+ask+modern, server: python}
  - {<<: *ask-modern, name: rust+ask+modern, server: rust}
