# Popular servers, at pinned versions, each started directly. Every key and address here is a dummy. Run it with: make survey
version: 1
runs: 12
measure: [startup, tools, footprint, why, hosts]
models: [gpt-oss]
targets:
  # npm
  - {name: filesystem, package: "npm:@modelcontextprotocol/server-filesystem@2026.8.31", args: [.]}
  - {name: memory, package: "npm:@modelcontextprotocol/server-memory@2026.8.31"}
  - {name: sequential-thinking, package: "npm:@modelcontextprotocol/server-sequential-thinking@2026.8.31"}
  - {name: playwright, package: "npm:@playwright/mcp@0.0.86"}
  - {name: chrome-devtools, package: "npm:chrome-devtools-mcp@1.13.0"}
  - {name: context7, package: "npm:@upstash/context7-mcp@4.7.1"}
  - {name: notion, package: "npm:@notionhq/notion-mcp-server@2.5.2", env: {NOTION_TOKEN: ntn_mcpfine0dummy}}
  - {name: firecrawl, package: "npm:firecrawl-mcp@3.26.0", env: {FIRECRAWL_API_KEY: fc-mcpfine0dummy}}
  - {name: tavily, package: "npm:tavily-mcp@0.2.22", env: {TAVILY_API_KEY: tvly-mcpfine0dummy}}
  - {name: exa, package: "npm:exa-mcp-server@3.4.1", env: {EXA_API_KEY: mcpfine0dummy}}
  - {name: brave-search, package: "npm:@brave/brave-search-mcp-server@2.1.4", env: {BRAVE_API_KEY: mcpfine0dummy}}
  - {name: supabase, package: "npm:@supabase/mcp-server-supabase@0.13.0", env: {SUPABASE_ACCESS_TOKEN: sbp_mcpfine0dummy}}
  - {name: sentry, package: "npm:@sentry/mcp-server@0.39.0", env: {SENTRY_ACCESS_TOKEN: mcpfine0dummy}}
  - {name: figma, package: "npm:figma-developer-mcp@0.13.2", args: [--stdio], env: {FIGMA_API_KEY: mcpfine0dummy}}
  - {name: hubspot, package: "npm:@hubspot/mcp-server@0.4.0", env: {PRIVATE_APP_ACCESS_TOKEN: mcpfine0dummy}}
  - {name: kubernetes, package: "npm:mcp-server-kubernetes@4.1.7"}

  # PyPI
  - {name: git, package: "pypi:mcp-server-git@2026.10.19"}
  - {name: fetch, package: "pypi:mcp-server-fetch@2026.10.24"}
  - {name: time, package: "pypi:mcp-server-time@2026.10.19"}
  - name: atlassian
    package: pypi:mcp-atlassian@0.23.1
    env:
      JIRA_URL: https://jira.invalid
      JIRA_PERSONAL_TOKEN: mcpfine0dummy
      CONFLUENCE_URL: https://confluence.invalid
      CONFLUENCE_PERSONAL_TOKEN: mcpfine0dummy
  - {name: aws-documentation, package: "pypi:awslabs.aws-documentation-mcp-server@1.2.3"}
  - {name: markitdown, package: "pypi:markitdown-mcp@0.0.1a8"}
  - {name: duckduckgo, package: "pypi:duckduckgo-mcp-server@0.7.0"}
  - {name: excel, package: "pypi:excel-mcp-server@2.2.2", args: [stdio]}

# These files contain only figures and names, and none of the servers' own text.
figures:
  - {file: costs.md, table: costs, sort: startup}
  - {file: costs.csv, table: costs, sort: startup}
  - {file: best-remedies.md, table: best-remedies, sort: startup}
  - {file: remedies.csv, table: remedies}
  - {file: models.md, table: rendered, sort: gpt-oss, reverse: true}
  - {file: providers.md, table: providers}
  - {file: not-measured.md, table: not-measured}
  - {file: samples.csv, table: samples}
  - {file: startup.svg, chart: why-kinds, sort: startup, title: "Loading dependencies takes most of startup, unless they are bundled"}
  - {file: tokens.svg, chart: ranking}
  - {file: install.svg, chart: footprint}
  - {file: hosts.md, table: servers-by-host}
