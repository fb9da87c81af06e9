<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="mcpfine" tests="9" failures="2" errors="0" skipped="0">
  <testcase classname="testserver" name="measured"></testcase>
  <testcase classname="testserver many=1" name="measured"></testcase>
  <testcase classname="testserver many=1" name="startup_ms">
   <system-out>startup time went from 3.40 ms to 3.13 ms (-7.9%, paired -4.0%; threshold 5%)</system-out>
  </testcase>
  <testcase classname="testserver many=1" name="memory_bytes">
   <system-out>memory went from 7.68 MB to 7.78 MB (+1.2%, paired +1.1%; threshold 5%)</system-out>
  </testcase>
  <testcase classname="testserver many=1" name="tokens">
   <failure message="tokens (full JSON) went from 127 to 160 (+26%; threshold 5%): tool_00000 was added (+33)"></failure>
  </testcase>
  <testcase classname="testserver many=1" name="model_tokens">
   <failure message="tokens (sent to the model) went from 106 to 139 (+31%; threshold 5%)"></failure>
  </testcase>
  <testcase classname="testserver many=1" name="tools">
   <system-out>tools went from 3 to 4</system-out>
  </testcase>
  <testcase classname="testserver many=1" name="install_bytes">
   <system-out>install size went from 9.07 MB to 9.07 MB (0%; threshold 5%)</system-out>
  </testcase>
  <testcase classname="testserver many=1" name="packages">
   <system-out>packages went from 0 to 0</system-out>
  </testcase>
 </testsuite>
</testsuites>
