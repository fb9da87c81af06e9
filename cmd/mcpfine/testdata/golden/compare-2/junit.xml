<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="mcpfine" tests="7" failures="3" errors="0" skipped="0">
  <testcase classname="base: sh serve" name="measured"></testcase>
  <testcase classname="head: sh serve" name="measured"></testcase>
  <testcase classname="sh serve" name="startup_ms">
   <failure message="startup time went from 4.42 ms to 34.9 ms (+689%, paired +692%; threshold 5%): off the processor takes 30.2 ms longer"></failure>
  </testcase>
  <testcase classname="sh serve" name="memory_bytes">
   <system-out>memory went from 5.73 MB to 5.79 MB (+1.0%, paired +1.3%; threshold 5%)</system-out>
  </testcase>
  <testcase classname="sh serve" name="tokens">
   <failure message="tokens (full JSON) went from 104 to 170 (+63%; threshold 5%): tool_00000 was added (+33); tool_00001 was added (+33)"></failure>
  </testcase>
  <testcase classname="sh serve" name="model_tokens">
   <failure message="tokens (sent to the model) went from 83 to 149 (+80%; threshold 5%)"></failure>
  </testcase>
  <testcase classname="sh serve" name="tools">
   <system-out>tools went from 2 to 4</system-out>
  </testcase>
 </testsuite>
</testsuites>
