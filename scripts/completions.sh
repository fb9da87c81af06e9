#!/bin/sh
# Writes the shell completions into bin/completions, for the archives.
set -eu
cd "$(dirname "$0")/.."
mkdir -p bin/completions
CGO_ENABLED=0 go build -o bin/mcpfine ./cmd/mcpfine
for shell in bash zsh fish powershell; do
  bin/mcpfine completion "$shell" >"bin/completions/mcpfine.$shell"
done
