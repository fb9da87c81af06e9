<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="mcpfine" tests="64" failures="0" errors="2" skipped="24">
  <testcase classname="everything" name="measured"></testcase>
  <testcase classname="everything" name="stdout-clean">
   <skipped message="MUST, allowed: Every line on stdout is one UTF-8 JSON-RPC message. Failed: before the first reply: &#34;starting with &#34;. Write logs and banners to stderr. Request:  Reply: "></skipped>
  </testcase>
  <testcase classname="everything" name="exits-on-eof"></testcase>
  <testcase classname="everything" name="id-echoed"></testcase>
  <testcase classname="everything" name="unknown-method"></testcase>
  <testcase classname="everything" name="lists-well-formed"></testcase>
  <testcase classname="everything" name="tool-names"></testcase>
  <testcase classname="everything" name="bad-cursor"></testcase>
  <testcase classname="everything" name="pages-end"></testcase>
  <testcase classname="everything" name="unknown-tool"></testcase>
  <testcase classname="everything" name="unknown-prompt"></testcase>
  <testcase classname="everything" name="unknown-resource"></testcase>
  <testcase classname="everything" name="survives-bad-json"></testcase>
  <testcase classname="everything" name="structured-output">
   <skipped message="no named call is of a tool with an outputSchema"></skipped>
  </testcase>
  <testcase classname="everything" name="discover"></testcase>
  <testcase classname="everything" name="result-type"></testcase>
  <testcase classname="everything" name="cache-hints"></testcase>
  <testcase classname="everything" name="server-info"></testcase>
  <testcase classname="everything" name="no-handshake-needed"></testcase>
  <testcase classname="everything" name="client-info-optional"></testcase>
  <testcase classname="everything" name="capabilities-required"></testcase>
  <testcase classname="everything" name="future-version-refused"></testcase>
  <testcase classname="everything" name="stable-order"></testcase>
  <testcase classname="everything" name="same-lists"></testcase>
  <testcase classname="everything" name="removed-methods"></testcase>
  <testcase classname="everything" name="quiet-unless-asked"></testcase>
  <testcase classname="everything" name="no-reserved-codes"></testcase>
  <testcase classname="everything" name="listen-acknowledged">
   <skipped message="the server declares no listChanged"></skipped>
  </testcase>
  <testcase classname="everything" name="initialize-names-versions">
   <skipped message="the server is not known to be modern-only"></skipped>
  </testcase>
  <testcase classname="everything" name="meta-version-required">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="version-header-required">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="version-header-matches">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="method-header">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="name-header">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="name-header-base64">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="param-headers-valid">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="param-header-matches">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="no-sessions">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="content-type">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="origin-checked">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="initialize"></testcase>
  <testcase classname="everything" name="version-negotiated"></testcase>
  <testcase classname="everything" name="ping">
   <skipped message="MUST, allowed: ping gives an empty result. Failed: expected a result and got -32601. Answer ping with {}. Request: {&#34;jsonrpc&#34;:&#34;2.0&#34;,&#34;id&#34;:27,&#34;method&#34;:&#34;ping&#34;} Reply: {&#34;error&#34;:{&#34;code&#34;:-32601,&#34;message&#34;:&#34;Method not found&#34;},&#34;id&#34;:27,&#34;jsonrpc&#34;:&#34;2.0&#34;}"></skipped>
  </testcase>
  <testcase classname="everything" name="notification-accepted">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="bad-version-header">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="get-stream">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="session-required">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="session-deleted">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="token-required">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="resource-metadata">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="scope-enforced">
   <skipped message="it is not for this transport"></skipped>
  </testcase>
  <testcase classname="everything" name="calls-correct"></testcase>
  <testcase classname="testserver http auth" name="measured"></testcase>
  <testcase classname="testserver http auth" name="token-required"></testcase>
  <testcase classname="testserver crash" name="measured">
   <error message="initialize: the server exited before replying (exit status 3)"></error>
  </testcase>
  <testcase classname="everything" name="budget startup_ms">
   <system-out>startup time measured 4.05 ms against a budget of 1,000 ms</system-out>
  </testcase>
  <testcase classname="everything" name="budget memory_bytes">
   <system-out>memory measured 7.70 MB against a budget of 1.00 GB</system-out>
  </testcase>
  <testcase classname="everything" name="budget tokens">
   <system-out>tokens (full JSON) measured 127 against a budget of 1,000</system-out>
  </testcase>
  <testcase classname="everything" name="budget tool_tokens">
   <system-out>tokens of one tool measured 56 against a budget of 100</system-out>
  </testcase>
  <testcase classname="everything" name="budget install_bytes">
   <system-out>install size measured 9.07 MB against a budget of 1.07 GB</system-out>
  </testcase>
  <testcase classname="everything" name="budget p99_ms">
   <system-out>p99 latency measured 2.42 ms against a budget of 1,000 ms</system-out>
  </testcase>
  <testcase classname="everything" name="budget error_percent">
   <system-out>error rate measured 0.0% against a budget of 0.0%</system-out>
  </testcase>
  <testcase classname="testserver http auth" name="budget memory_bytes">
   <system-out>memory measured 8.50 MB against a budget of 1.00 GB</system-out>
  </testcase>
  <testcase classname="testserver crash" name="budget memory_bytes">
   <error message="memory could not be measured, so the budget of 1.00 GB was not checked"></error>
  </testcase>
 </testsuite>
</testsuites>
