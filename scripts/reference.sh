#!/bin/sh
# Keeps of results/latest the record and what the manual shows, and puts the start-up table into the README.
set -eu
cd "$(dirname "$0")/.."
rm -rf results/reference
mkdir -p results/reference/charts results/reference/tables
cp results/latest/run.json results/reference
cp results/latest/tables/overview.md results/reference/tables
for chart in startup why-kinds tokens-by-key; do cp "results/latest/charts/$chart.svg" results/reference/charts; done
bin/mcpfine report results/latest/run.json --format markdown >results/reference/report.md 2>/dev/null
awk '/<!-- table end -->/ {inside = 0} !inside; /<!-- table start -->/ {inside = 1; system("cat results/reference/tables/overview.md")}' README.md >README.new
mv README.new README.md
