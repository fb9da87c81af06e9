<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="mcpfine" tests="8" failures="0" errors="0" skipped="0">
  <testcase classname="task" name="measured"></testcase>
  <testcase classname="task" name="refusals"></testcase>
  <testcase classname="workers" name="measured"></testcase>
  <testcase classname="workers" name="refusals"></testcase>
  <testcase classname="task" name="budget session_tokens">
   <system-out>session tokens measured 119 against a budget of 1,000</system-out>
  </testcase>
  <testcase classname="task" name="budget result_tokens">
   <system-out>tokens of one result measured 1 against a budget of 100</system-out>
  </testcase>
  <testcase classname="task" name="budget rendered:gpt-oss">
   <system-out>tokens for gpt-oss measured 70 against a budget of 3,000</system-out>
  </testcase>
  <testcase classname="workers" name="budget rendered:gpt-oss">
   <system-out>tokens for gpt-oss measured 70 against a budget of 3,000</system-out>
  </testcase>
 </testsuite>
</testsuites>
