#!/bin/sh
# Rewrites go/go.mod.txt and go/go.sum.txt for the go-sdk version in the project's go.mod.
set -eu
cd "$(dirname "$0")"
sdk=$(go list -m -f '{{.Path}}@{{.Version}}' github.com/modelcontextprotocol/go-sdk)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R go/cmd go/internal "$work"
printf 'module github.com/mcpfine/mcpfine/servers/go\n\ngo 1.25.0\n' >"$work/go.mod"
go -C "$work" get "$sdk"
go -C "$work" mod tidy
cp "$work/go.mod" go/go.mod.txt
cp "$work/go.sum" go/go.sum.txt
