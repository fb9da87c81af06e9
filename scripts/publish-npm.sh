#!/usr/bin/env bash
# Publishes the npm packages in a folder that "make dist" wrote. It skips those that are already published, so it can be run again.
set -euo pipefail
folder=$(cd "${1:-dist}" && pwd)
shopt -s nullglob
main=("$folder"/mcpfine-[0-9]*.tgz)
if [ ${#main[@]} != 1 ]; then
  echo "$folder must contain one version of the npm package; run make dist" >&2 && exit 2
fi

# The platform packages go first, because the main package depends on them.
for package in "$folder"/mcpfine-{linux,darwin,win32}-*.tgz "${main[0]}"; do
  id=$(tar -xzOf "$package" package/package.json | node -p 'const p = JSON.parse(fs.readFileSync(0)); `${p.name}@${p.version}`')
  case ${id#*@} in
  0.0.0-*) echo "$id is a development build; build with VERSION=vX.Y.Z" >&2 && exit 2 ;;
  *-*) tag=next ;;
  *) tag=latest ;;
  esac
  # Finishing an older release must not move the tag back.
  tagged=$(npm view --prefer-online "${id%@*}@$tag" version 2>/dev/null || true)
  if ! printf '%s\n' "$tagged" "${id#*@}" | tr - '~' | sort --check=quiet -V; then # ~ sorts a prerelease before its release
    tag=previous
  fi
  if [ -n "$(npm view --prefer-online "$id" version 2>/dev/null)" ]; then
    echo "$id is already published"
  else
    npm publish --access public --tag "$tag" "$package"
  fi
done
