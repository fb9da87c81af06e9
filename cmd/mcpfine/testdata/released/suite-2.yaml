# The keys that the second release added to version 1.
version: 1
runs: 7
models: [gpt-oss]
fail_on_refusal: true
budgets: {models: {gpt-oss: 3000}}
targets:
  - name: task
    labels: {team: search}
    command: testserver
    measure: [startup, tokens, session, profile, load]
    extra_measure: [why]
    more_rounds: 2
    calls:
      - {tool: count}
      - {tool: echo, arguments: {text: "{{count}}"}, expect: "1"}
    load: {duration: 100ms, session: true, concurrency: 2}
    budgets: {result_tokens: 100, session_tokens: 1000}
  - {name: workers, command: testserver child=20}
figures:
  - {file: post/startup.svg, chart: startup, theme: dark, width: 8.5cm, labels: {task: Ours}, select: [task], sort: startup, reverse: true}
  - {file: post/tokens.md, table: tokens, columns: [server, tools], title: "", top: 3}
