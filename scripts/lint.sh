#!/usr/bin/env bash
# Runs the linter and the type checker of each language.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -n "${MCPFINE_TOOLS:-}" ] || exec scripts/tools.sh lint "$BASH" scripts/lint.sh

go vet ./...
golangci-lint run
for system in darwin windows; do GOOS=$system go vet ./internal/client/proc/... ./launcher/sandbox/... ./bench/machine ./e2e/system; done

ruff check --no-cache .
ruff format --no-cache --check servers bench scripts
mypy --strict --cache-dir "$MCPFINE_TOOLS/mypy" servers/python/incident_server servers/python-bare/incident_bare \
  servers/near-empty-python/near_empty_python bench/render/template.py scripts/picture.py
# fastmcp needs a newer mcp than the incident server pins, so it has its own environment.
mypy --strict --cache-dir "$MCPFINE_TOOLS/mypy-fastmcp" --python-executable "$MCPFINE_TOOLS/fastmcp/bin/python" servers/fastmcp/incident_fastmcp
for hooks in bench/footprint bench/why bench/why/internal/trace bench/why/internal/remedy bench/soak/internal/heap bench/internal/hook; do # separately, because they share file names
  mypy --strict --cache-dir "$MCPFINE_TOOLS/mypy" "$hooks/hooks"
done

oxlint --deny-warnings servers bench report cmd
for server in ts-v1 ts-v2; do
  work=$MCPFINE_TOOLS/$server
  rm -rf "$work"
  cp -R "servers/$server" "$work"
  (cd "$work" && npm ci --silent --include=dev && npx --no-install tsc --noEmit)
done

rm -rf "$MCPFINE_TOOLS/java"
cp -R servers/java "$MCPFINE_TOOLS/java"
mvn --batch-mode --quiet --file "$MCPFINE_TOOLS/java" compile checkstyle:check

actionlint .github/workflows/*.yml
for recipe in $(seq "$(grep -c '^```yaml github' docs/ci.md)"); do
  awk -v wanted="$recipe" '/^```yaml github/ {inside = ++seen == wanted; next} /^```/ {inside = 0} inside' docs/ci.md | actionlint -
done

# The workflows that mcpfine init writes, for each toolchain.
generated=$MCPFINE_TOOLS/generated
rm -rf "$generated"
git init -q "$generated"
go build -o "$generated/mcpfine" ./cmd/mcpfine
for build in 'npm ci' 'pnpm install' 'bun install' 'uv sync' 'pip install .' 'go build'; do
  folder=$generated/${build%% *}
  mkdir "$folder"
  touch "$folder/go.mod"
  echo "{build: $build, targets: [{command: ./server}]}" >"$folder/mcpfine.yaml"
  (cd "$folder" && ../mcpfine init --ci github 2>/dev/null)
done
(cd "$generated" && actionlint)
