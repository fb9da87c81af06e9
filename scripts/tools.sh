#!/usr/bin/env bash
# Installs a set of development tools, once and outside the checkout, then runs a command with them on PATH.
# Usage: tools.sh lint|targets COMMAND...
set -euo pipefail
set=$1
shift
MCPFINE_TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/mcpfine-tools/$set-$(cksum <"$0" | cut -d' ' -f1)
export MCPFINE_TOOLS

pip_install() {
  python3 -m venv "$MCPFINE_TOOLS/$1"
  "$MCPFINE_TOOLS/$1/bin/pip" install -q "${@:2}"
}
npm_install() { npm install --silent --prefix "$MCPFINE_TOOLS" "$@"; }
go_install() { GOBIN=$MCPFINE_TOOLS/bin go install "$1"; }
# Building the two takes minutes, so conda-forge's builds are used where they can be had.
install_go_linters() {
  local golangci=2.12.2 actionlint=1.7.12
  if command -v micromamba >/dev/null &&
    micromamba create -q -y -p "$MCPFINE_TOOLS/conda" -c conda-forge "golangci-lint=$golangci" "actionlint=$actionlint"; then
    return
  fi
  go_install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci"
  go_install "github.com/rhysd/actionlint/cmd/actionlint@v$actionlint"
}
install_script_linters() {
  pip_install venv ruff==0.17.8 mypy==2.5.0 mcp==2.1.1
  pip_install fastmcp fastmcp==4.2.11
  npm_install oxlint@1.99.0
}

if [ ! -e "$MCPFINE_TOOLS/.complete" ]; then
  mkdir -p "$MCPFINE_TOOLS"
  case $set in
  lint)
    install_script_linters &
    script_linters=$!
    install_go_linters
    wait $script_linters
    ;;
  targets)
    go_install github.com/codesenberg/bombardier@v1.2.6
    pip_install venv tiktoken==0.14.0 gigatoken==0.10.0 mcpscore==1.29.0
    npm_install @modelcontextprotocol/server-filesystem@2026.8.31
    ;;
  esac
  touch "$MCPFINE_TOOLS/.complete"
fi
if [ "$set" = lint ]; then
  PATH=$MCPFINE_TOOLS/bin:$MCPFINE_TOOLS/conda/bin:$MCPFINE_TOOLS/venv/bin:$MCPFINE_TOOLS/node_modules/.bin:$PATH
fi
exec "$@"
