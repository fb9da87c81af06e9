# Soak tests of the incident servers, for docs/results.md. Run with: mcpfine suite servers/soak.yaml
version: 1
measure: [soak]
calls: [{tool: search_incidents, arguments: {query: Checkout}}]
targets:
  - {server: go}
  - {server: ts-v1}
  - {server: ts-v2}
  - {server: python}
  - {server: python-bare}
  - {server: rust}
  - {server: fastmcp}
  - {server: java}
  - &http {name: go+http, server: go, variants: [http]}
  - {<<: *http, name: ts-v1+http, server: ts-v1}
  - {<<: *http, name: ts-v2+http, server: ts-v2}
  - {<<: *http, name: python+http, server: python}
  - {<<: *http, name: rust+http, server: rust}
  - &sessions {name: go+sessions, server: go, variants: [http, sessions]}
  - {<<: *sessions, name: ts-v1+sessions, server: ts-v1}
  - {<<: *sessions, name: ts-v2+sessions, server: ts-v2}
  - {<<: *sessions, name: python+sessions, server: python}
  - {<<: *sessions, name: rust+sessions, server: rust}
