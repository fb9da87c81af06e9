#!/usr/bin/env bash
# Builds a static archive for each platform into dist/, with checksums. Tagged releases use .goreleaser.yaml.
set -euo pipefail
cd "$(dirname "$0")/.."
version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
version=${version#v}
rm -rf dist
scripts/completions.sh

for platform in {linux,darwin,windows}_{amd64,arm64}; do
  name=mcpfine_${version}_$platform
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=${platform%_*} GOARCH=${platform#*_} \
    go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/" ./cmd/mcpfine
  cp -R README.md LICENSE docs bin/completions "dist/$name"
  mkdir "dist/$name/results"
  cp -R results/reference results/survey "dist/$name/results" # the manual shows their charts
  case $platform in
  windows_*) (cd dist && python3 -m zipfile -c "$name.zip" "$name") ;;
  *) tar -C dist -czf "dist/$name.tar.gz" "$name" ;;
  esac
  rm -r "dist/${name:?}"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum mcpfine_*; else shasum -a 256 mcpfine_*; fi >checksums.txt
cat checksums.txt
