#!/bin/sh
# Copies the record and the charts that the docs use from results/latest to results/reference, and updates the README's startup table.
set -eu
cd "$(dirname "$0")/.."
rm -rf results/reference
mkdir -p results/reference/charts results/reference/tables
cp results/latest/run.json results/reference
bin/mcpfine report results/latest/run.json --table overview --title '' --format markdown --columns target,median,adds_ms,adds_low_ms \
  --select go/binary,rust/binary,ts-v2/node,ts-v2/npx,python/python,python/uvx,fastmcp/python,java/java,memory/npx-latest \
  2>/dev/null | sed '$d' >results/reference/tables/overview.md
for chart in launchers startup why-kinds tokens-by-key; do cp "results/latest/charts/$chart.svg" results/reference/charts; done
bin/mcpfine report results/latest/run.json --format markdown >results/reference/report.md 2>/dev/null
awk '/<!-- table end -->/ {inside = 0} !inside; /<!-- table start -->/ {inside = 1; system("cat results/reference/tables/overview.md")}' README.md >README.new
mv README.new README.md
