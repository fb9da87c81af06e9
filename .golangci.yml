version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, lll, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    depguard:
      rules:
        one-json-package: # tests and the servers under test deliberately use encoding/json
          files: ["!$test", "!**/servers/go/**", "!**/internal/testserver/**"]
          deny:
            - pkg: encoding/json
              desc: use github.com/go-json-experiment/json
    lll:
      line-length: 140
      tab-width: 4
    misspell:
      ignore-rules: [comand]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/mcpfine/mcpfine]
