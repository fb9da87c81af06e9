#!/bin/sh
# Runs results/survey/suite.yaml, writes the results to results/latest/survey, and updates its figures. Arguments are passed to mcpfine.
set -eu
cd "$(dirname "$0")/.."
node -e 'process.exit(+(parseInt(process.versions.node) < 22))' || {
  echo "Several of these servers need Node 22 or later; put it first on PATH." >&2
  exit 2
}

# These are third-party packages, so their install scripts are not run. They get a separate cache for that reason.
export npm_config_ignore_scripts=true
export MCPFINE_CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/mcpfine-survey"
bin/mcpfine suite results/survey/suite.yaml --install-only >/dev/null

# NODE_EXTRA_CA_CERTS is cleared because Node would parse the certificates on every launch, which is not the server's cost.
# Exit status 3 means that a server could not be measured, which the tables already report.
bin/mcpfine suite results/survey/suite.yaml --no-network --env NODE_EXTRA_CA_CERTS= --out results/latest/survey "$@" || [ $? = 3 ]

# Exit status 1 means that there are findings.
bin/mcpfine suite results/survey/smoke.yaml --out results/latest/survey-smoke || [ $? = 1 ]
