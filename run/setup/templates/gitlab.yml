# Fails a merge request that makes the MCP server slower or larger, or that breaks its clients. The settings are in mcpfine.yaml.
<<.Name>>-install:
  image: golang:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_STRATEGY: none
  script:
    - CGO_ENABLED=0 GOBIN="$PWD/.mcpfine-bin" go install github.com/mcpfine/mcpfine/cmd/mcpfine@main
  artifacts:
    paths: [.mcpfine-bin]
    expire_in: 1 day

<<.Name>>:
<<- if or .Uses.node .Uses.bun>>
  image: node:<<.NodeVersion>>
<<- else if or .Uses.uv .Uses.python>>
  image: python:3.12
<<- else if .Uses.go>>
  image: golang:1
<<- else>>
  image: buildpack-deps:stable # replace this with an image that has git and your toolchain
<<- end>>
  needs: [<<.Name>>-install]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    PROJECT_FOLDER: <<yaml .Dir>>
  script:
    - mv .mcpfine-bin/mcpfine /usr/local/bin/
<<- if or .Uses.pnpm .Uses.yarn>>
    - npm install --global --force corepack && corepack enable
<<- end>>
<<- if .Uses.bun>>
    - npm install --global bun
<<- end>>
<<- if .Uses.uv>>
    - pip install uv
<<- end>>
    - cd "$PROJECT_FOLDER"
    - mcpfine compare --base-ref "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --out "$CI_PROJECT_DIR/mcpfine-results"
  artifacts:
    when: always
    paths: [mcpfine-results]
    reports:
      junit: mcpfine-results/junit.xml
