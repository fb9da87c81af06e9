name: Release
on:
  push:
    tags: ["v*"]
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
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish to npm, platform packages first because the main package depends on them
        run: |
          case $GITHUB_REF_NAME in *-*) tag=next ;; *) tag=latest ;; esac
          for package in ./dist/mcpfine-{linux,darwin,win32}-*.tgz ./dist/mcpfine-[0-9]*.tgz; do
            npm publish --tag "$tag" "$package"
          done
      - run: mkdir wheels && cp dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
