name: mcpfine
description: Fail a pull request that makes an MCP server slower, larger or more expensive in tokens.
inputs:
  target:
    description: The server's command line, or a suite file. Defaults to mcpfine.yaml.
    default: ""
  base-ref:
    description: The commit to compare with. It must already be fetched. Defaults to the base of the pull request.
    default: ""
  build:
    description: A shell command that builds the server. It runs once for base and once for head. Defaults to build in mcpfine.yaml.
    default: ""
  args:
    description: Extra flags for mcpfine compare, one per line, such as --max-slowdown=10%.
    default: ""
  comment:
    description: "If true, post the report as a pull request comment and keep it up to date. Needs the permission pull-requests: write."
    default: "false"
  github-token:
    description: The token used to post the comment.
    default: ${{ github.token }}
  working-directory:
    description: The directory in which the target and the build run.
    default: .
  out:
    description: The directory for run.json, the report and the charts.
    default: ${{ runner.temp }}/mcpfine-results
runs:
  using: composite
  steps:
    # Go 1.21 and later download the toolchain that mcpfine needs. An installed Go is kept, because the build may depend on it.
    - name: Look for Go
      id: go
      shell: bash
      run: |
        if [ -z "$(go env GOTOOLCHAIN 2>/dev/null)" ]; then echo "missing=true" >>"$GITHUB_OUTPUT"; fi
    - name: Install Go
      if: steps.go.outputs.missing
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    # The token is only set in separate steps, so that neither the build nor the server can read it.
    - name: Clear the previous verdict
      if: ${{ inputs.comment == 'true' }}
      shell: bash
      env:
        MCPFINE_GITHUB_TOKEN: ${{ inputs.github-token }}
        MCPFINE_PULL_REQUEST: ${{ github.event.pull_request.number }}
        MCPFINE_EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        MCPFINE_MATRIX: ${{ toJSON(matrix) }}
        MCPFINE_COMMENT_KEY: ${{ inputs.working-directory }} ${{ inputs.target }}
      run: |
        : >"$RUNNER_TEMP/mcpfine-comment.md"
        CGO_ENABLED=0 GOTOOLCHAIN=auto go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/mcpfine-comment" ./cmd/mcpfine/comment
        "$RUNNER_TEMP/mcpfine-comment" start
    - name: Compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs are passed as environment variables, never interpolated into the script.
      env:
        MCPFINE_TARGET: ${{ inputs.target }}
        MCPFINE_BASE_REF: ${{ inputs.base-ref }}
        MCPFINE_EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        MCPFINE_EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        MCPFINE_BUILD: ${{ inputs.build }}
        MCPFINE_ARGS: ${{ inputs.args }}
        MCPFINE_OUT: ${{ inputs.out }}
      run: |
        CGO_ENABLED=0 GOTOOLCHAIN=auto go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/mcpfine" ./cmd/mcpfine
        read -ra parents <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs)"
        # Under pull_request_target the default checkout is the base branch, which would be compared with itself.
        if [ -n "$MCPFINE_EVENT_HEAD" ] && [ "${parents[1]:-}" != "$MCPFINE_EVENT_HEAD" ] &&
          ! git merge-base --is-ancestor "$MCPFINE_EVENT_HEAD" HEAD 2>/dev/null; then
          printf '%s\n' "## Not measured: the pull request is not checked out" "" \
            "The checkout does not contain commit $MCPFINE_EVENT_HEAD. Run this job on pull_request, with the default ref." |
            tee -a "$RUNNER_TEMP/mcpfine-comment.md" "$GITHUB_STEP_SUMMARY"
          exit 3
        fi
        # The checked-out merge may be based on a later commit than the event names. Its first parent is the true base.
        if [ -z "$MCPFINE_BASE_REF" ]; then
          MCPFINE_BASE_REF=$MCPFINE_EVENT_BASE
          if [ "${#parents[@]}" = 2 ] && [ "$(git rev-parse HEAD)" != "$MCPFINE_EVENT_HEAD" ]; then MCPFINE_BASE_REF=${parents[0]}; fi
        fi
        flags=(--format=markdown "--out=$MCPFINE_OUT" "--base-ref=$MCPFINE_BASE_REF" "--build=$MCPFINE_BUILD")
        while IFS= read -r line; do
          if [ -n "$line" ]; then flags+=("$line"); fi
        done <<<"$MCPFINE_ARGS"
        if [ -n "$MCPFINE_TARGET" ]; then flags+=("$MCPFINE_TARGET"); fi
        "$RUNNER_TEMP/mcpfine" compare "${flags[@]}" | tee "$RUNNER_TEMP/mcpfine-comment.md" >>"$GITHUB_STEP_SUMMARY"
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' }}
      shell: bash
      env:
        MCPFINE_GITHUB_TOKEN: ${{ inputs.github-token }}
        MCPFINE_PULL_REQUEST: ${{ github.event.pull_request.number }}
        MCPFINE_EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
        MCPFINE_MATRIX: ${{ toJSON(matrix) }}
        MCPFINE_COMMENT_KEY: ${{ inputs.working-directory }} ${{ inputs.target }}
      run: |
        "$RUNNER_TEMP/mcpfine-comment" <"$RUNNER_TEMP/mcpfine-comment.md"
