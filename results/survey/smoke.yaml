# The servers of suite.yaml that call a web API. supabase is missing, because it needs a real answer to list its tools.
version: 1
measure: [smoke]
targets:
  - {name: context7, package: "npm:@upstash/context7-mcp@4.7.1"}
  - {name: notion, package: "npm:@notionhq/notion-mcp-server@2.5.2", env: {NOTION_TOKEN: ntn_mcpfine0dummy}}
  - {name: firecrawl, package: "npm:firecrawl-mcp@3.26.0", env: {FIRECRAWL_API_KEY: fc-mcpfine0dummy}}
  - {name: tavily, package: "npm:tavily-mcp@0.2.22", env: {TAVILY_API_KEY: tvly-mcpfine0dummy}}
  - {name: exa, package: "npm:exa-mcp-server@3.4.1", env: {EXA_API_KEY: mcpfine0dummy}}
  - {name: brave-search, package: "npm:@brave/brave-search-mcp-server@2.1.4", env: {BRAVE_API_KEY: mcpfine0dummy}}
  - {name: sentry, package: "npm:@sentry/mcp-server@0.39.0", env: {SENTRY_ACCESS_TOKEN: mcpfine0dummy}}
  - {name: figma, package: "npm:figma-developer-mcp@0.13.2", args: [--stdio], env: {FIGMA_API_KEY: mcpfine0dummy}}
  - {name: hubspot, package: "npm:@hubspot/mcp-server@0.4.0", env: {PRIVATE_APP_ACCESS_TOKEN: mcpfine0dummy}}
  - {name: fetch, package: "pypi:mcp-server-fetch@2026.10.24"}
  - {name: aws-documentation, package: "pypi:awslabs.aws-documentation-mcp-server@1.2.3"}
  - {name: markitdown, package: "pypi:markitdown-mcp@0.0.1a8"}
  - {name: duckduckgo, package: "pypi:duckduckgo-mcp-server@0.7.0"}
  - name: atlassian
    package: pypi:mcp-atlassian@0.23.1
    env:
      JIRA_URL: https://jira.invalid
      JIRA_PERSONAL_TOKEN: mcpfine0dummy
      CONFLUENCE_URL: https://confluence.invalid
      CONFLUENCE_PERSONAL_TOKEN: mcpfine0dummy

figures:
  - {file: smoke.md, table: smoke-servers}
