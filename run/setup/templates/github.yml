# Fails a pull request that makes the MCP server slower or larger, or that breaks its clients. The settings are in mcpfine.yaml.
name: <<.Name>>
on: pull_request
permissions:
  contents: read
  pull-requests: write # for the comment
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
<<- if .Uses.node>>
      - uses: actions/setup-node@v5
        with:
          node-version: <<.NodeVersion>>
          package-manager-cache: false
<<- end>>
<<- if or .Uses.pnpm .Uses.yarn>>
      - run: npm install --global --force corepack && corepack enable
<<- end>>
<<- if .Uses.bun>>
      - uses: oven-sh/setup-bun@v2
<<- end>>
<<- if .Uses.uv>>
      - uses: astral-sh/setup-uv@v6
<<- else if .Uses.python>>
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
<<- end>>
<<- if and .Uses.go .GoModule>>
      - uses: actions/setup-go@v6
        with:
          go-version-file: <<yaml .GoModule>>
<<- end>>
      # The sandbox needs user namespaces for smoke and for replaying a backend, and Ubuntu restricts those.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 || true
      - uses: mcpfine/mcpfine@main
        with:
          comment: true
<<- if ne .Dir ".">>
          working-directory: <<yaml .Dir>>
<<- end>>
