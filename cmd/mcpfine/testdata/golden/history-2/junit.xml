<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
 <testsuite name="mcpfine" tests="2" failures="0" errors="0" skipped="0">
  <testcase classname="bef89c70c" name="measured"></testcase>
  <testcase classname="fb69bfb62" name="measured"></testcase>
 </testsuite>
</testsuites>
