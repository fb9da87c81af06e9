"""Changes a server as it starts, as an edit of its source would. MCPFINE_TRIAL has one change a line:

pause FILE NAME   the collector is off until that file has imported that name
defer             pydantic builds each model when it is first used
stub FILE NAME    that import gives a stand-in, any use of which ends the process
"""

import builtins
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

changes = [tuple(line.split("\t")) for line in os.environ.get("MCPFINE_TRIAL", "").split("\n")]
plain_import: "Callable[..., Any]" = builtins.__import__


def used(*_: object, **__: object) -> None:
    os._exit(70)


class Stub:
    def __getattr__(self, name: str) -> "Stub":
        return self


for operation in "call mro_entries getitem iter bool or ror str setattr instancecheck subclasscheck".split():
    setattr(Stub, f"__{operation}__", used)


def changed_import(
    name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
) -> object:
    site = (globals and globals.get("__file__"), "." * level + name)
    if ("stub", *site) in changes:
        return Stub()
    module = plain_import(name, globals, locals, fromlist, level)
    if ("pause", *site) in changes and not gc.isenabled():
        gc.freeze()
        gc.enable()
    return module


vars(builtins)["__import__"] = changed_import
if any(change[0] == "pause" for change in changes):
    gc.disable()
if ("defer",) in changes:
    __import__("pydantic").BaseModel.model_config["defer_build"] = True

# The installation's own sitecustomize, if it has one, still runs.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this
