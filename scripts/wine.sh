#!/usr/bin/env bash
# Runs the system tests of the Windows build under Wine. On Debian it needs wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${XDG_CACHE_HOME:-$HOME/.cache}/mcpfine-tools/wine
export WINEPREFIX=$work/prefix WINEDEBUG=-all
mkdir -p "$work/bin"
trap 'wineserver --kill || true; rm -rf "$WINEPREFIX"/drive_c/users/*/Temp/mcpfine-*' EXIT # stops only this prefix's wineserver
wineboot --init

# Go's runtime needs ProcessPrng, which Wine 8 lacks. This library forwards it to the older function that does the same.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$library" ]; then
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/forward.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$library" "$work/forward.def"
fi

export GOOS=windows GOARCH=amd64
go build -o "$work/bin/" ./cmd/mcpfine ./internal/testserver ./servers/go/cmd/incident
MCPFINE_TEST_BINARIES=$(winepath --windows "$work/bin") go test -count=1 -exec wine "$@" ./e2e/system
