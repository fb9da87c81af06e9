# The built-in suite: one small server, written once for each SDK, under every launcher.
version: 1
measure: [startup, tokens, footprint]
targets:
  - server: go
    launchers: [binary, go-run]
    calls: &unknown-id
      - tool: resolve_incident
        arguments: {id: INC-404, cause: none}
  - server: ts-v1
    launchers: [node, npx, bun, deno]
    calls: *unknown-id
  - server: ts-v2
    launchers: [node, npx]
    calls: *unknown-id
  - server: python
    launchers: [python, uvx, uv-run]
    calls: *unknown-id
  - server: python-bare
    launchers: [python]
    calls: *unknown-id

  # What reaches the model when a handler throws.
  - &boom
    server: go
    variants: [boom]
    measure: [calls]
    calls: [{tool: boom}]
  - {<<: *boom, server: ts-v1}
  - {<<: *boom, server: ts-v2}
  - {<<: *boom, server: python}
  - {<<: *boom, server: python-bare}
