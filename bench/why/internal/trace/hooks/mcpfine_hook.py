"""Starts the tracer. The tracer is a separate module so that its compile time is not counted as the runtime's."""

import os
import time

started = time.perf_counter()
if "MCPFINE_TRACE" in os.environ:
    __import__("mcpfine_trace").watch(os.environ["MCPFINE_TRACE"], started)
