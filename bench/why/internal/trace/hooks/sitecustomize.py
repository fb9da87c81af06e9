"""Starts the tracer. It is a module of its own so that the time to compile it is known, and is not the runtime's."""

import os
import sys
import time

started = time.perf_counter()
if "MCPFINE_TRACE" in os.environ:
    __import__("mcpfine_trace").watch(os.environ["MCPFINE_TRACE"], started)

# The installation's own sitecustomize, if it has one, still runs.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this
