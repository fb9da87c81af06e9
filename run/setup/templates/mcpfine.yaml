# mcpfine uses this file when you run it in this folder without a target, as in "mcpfine review" or "mcpfine compare".
version: 1
<<- if .Build>>

# How to install and build a fresh checkout. "mcpfine compare" runs this for the base branch and for your changes.
build: <<yaml .Build>>
<<- end>>

# Fail a comparison if a change would break existing clients, such as a removed tool or a new required argument.
fail_on_breaking: true

# Uncomment to set fixed budgets too.
# budgets: {tokens: 20000, startup: 2s}

targets:
  - command: <<yaml .Command>>
<<- if .Dir>>
    dir: <<yaml .Dir>>
<<- end>>
<<- if .Variables>>
    # Each value comes from your environment. If a variable falls back to a placeholder, the server runs without network access.
    env:
<<- range .Variables>>
      <<yaml .Name>>: <<yaml .Reference>>
<<- end>>
<<- end>>
    # Uncomment a call and fill in real arguments, to measure its latency, tokens and leaks too.
    # The calls are real, and compare, load and soak repeat them thousands of times. To avoid that, run
    # "mcpfine session --record backend.har" once, and uncomment the next line.
    # replay: backend.har
    calls:
<<- if .ReadOnly>>
      # Read-only tools:
<<- template "calls" .ReadOnly>>
<<- end>>
<<- if .Others>>
      # Tools that may change data:
<<- template "calls" .Others>>
<<- end>>
<<- if not (or .ReadOnly .Others)>>
      # - {tool: NAME, arguments: {}}
<<- end>>
<<define "calls">>
<<- range .>>
      # - {tool: <<yaml .Tool>>, arguments: <<.Arguments>>}<<if not .IsValid>> # fill in the arguments<<end>>
<<- end>>
<<- end ->>
