"""Runs the measurement's hook that is beside this file, and then the sitecustomize that the server would have had."""

import os
import sys

__import__("mcpfine_hook")
del sys.modules["mcpfine_hook"]  # another of mcpfine's folders may follow on the path, with a hook of its own

sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, this)
