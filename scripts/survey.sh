#!/bin/sh
# Measures results/survey/suite.yaml into results/latest/survey, and draws its figures. Its arguments go to mcpfine.
set -eu
cd "$(dirname "$0")/.."
node -e 'process.exit(+(parseInt(process.versions.node) < 22))' || {
  echo "Several of these servers need Node 22 or later; put that first on PATH." >&2
  exit 2
}

# These are strangers' packages, so their install scripts are not run. Such installs get a cache of their own.
export npm_config_ignore_scripts=true
export MCPFINE_CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/mcpfine-survey"
bin/mcpfine suite results/survey/suite.yaml --install-only >/dev/null

# Node would parse extra certificates at every start, which is this machine's cost and not the server's.
# Status 3 means that a server could not be measured, which the tables say.
bin/mcpfine suite results/survey/suite.yaml --no-network --env NODE_EXTRA_CA_CERTS= --out results/latest/survey "$@" || [ $? = 3 ]
