"""Runs the mcpfine hook in this directory, and then the server's own sitecustomize if it has one."""

import os
import sys

__import__("mcpfine_hook")
del sys.modules["mcpfine_hook"]  # a later mcpfine directory on sys.path may have a different hook with this name

sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, this)
