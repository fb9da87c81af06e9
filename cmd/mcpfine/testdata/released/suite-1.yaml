# Every key of version 1.
version: 1
runs: 6
warmup: 0
measure: [startup, tools, calls, tokens, footprint, cold, check, load]
era: auto
timeout: 10s
client_capabilities: [sampling]
budgets: {memory: 1GB}
load: {duration: 20ms, concurrency: 2, rate: 500, calls: [{tool: add, arguments: {a: 1, b: 2}}]}
targets:
  - name: everything
    group: g
    command: testserver stdout-clean
    args: [ping]
    env: {LEVEL: 1}
    dir: .
    calls:
      - {tool: count, repeat: 2, expect: [1, 2]}
      - {tool: echo, arguments: {text: no luck, fail: true}}
    allow: [ping, stdout-clean]
    budgets: {tokens: 1000, tool_tokens: 100, startup: 1s, install_size: 1GiB, p99: 1s, error_rate: 0%}
  - command: [testserver, http, auth]
    url: http://127.0.0.1:{port}/mcp
    transport: http
    headers: {Authorization: "Bearer ${TOKEN:-good-token}"}
    tokens: {no-scope: scopeless-token}
    measure: [check]
    checks: [token-required]
    era: legacy
    timeout: 5s
    client_capabilities: [roots]
    load: {duration: 1s}
  - {command: testserver crash}
  - {server: go, variants: [boom], launchers: [binary], extra: true}
  - {package: "npm:example@1.0.0", bin: example, extra: true}
  - {saved: tools.json, extra: true}
  - {project: ., extra: true}
