<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="mcpfine" tests="1" failures="0" errors="0" skipped="0">
  <testcase classname="node server.cjs" name="measured"></testcase>
 </testsuite>
</testsuites>
