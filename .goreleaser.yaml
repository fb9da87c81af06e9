version: 2
before:
  hooks:
    - scripts/completions.sh
builds:
  - main: ./cmd/mcpfine
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
archives:
  - wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - LICENSE
      - docs
      - results/reference
      - results/survey
      - src: bin/completions/*
        dst: completions
checksum:
  name_template: checksums.txt
