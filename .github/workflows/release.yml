name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"] # not v1, which only points users of the Action at a release
permissions:
  contents: read
jobs:
  release:
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write # npm and PyPI use trusted publishing, so no API token is stored
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: "24"
      - run: go test ./e2e/dist
      - run: make dist VERSION="$GITHUB_REF_NAME"
      # Each of the steps below skips what an earlier attempt has published, so a failed run can be run again.
      - run: scripts/publish-npm.sh dist
      - run: mkdir wheels && cp dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true
      - name: Publish the GitHub release
        run: |
          case $GITHUB_REF_NAME in *-*) prerelease=true ;; *) prerelease=false ;; esac
          case $(gh release view "$GITHUB_REF_NAME" --json isDraft --jq .isDraft 2>/dev/null) in
          false) exit 0 ;;
          "") gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md ;;
          esac
          gh release upload "$GITHUB_REF_NAME" dist/* --clobber
          gh release edit "$GITHUB_REF_NAME" --draft=false --prerelease="$prerelease"
        env:
          GH_TOKEN: ${{ github.token }}
