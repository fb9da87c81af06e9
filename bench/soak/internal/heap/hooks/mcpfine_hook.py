"""Responds to mcpfine's queries about this process's heap. They arrive in files, which works with any launcher."""

import _thread
import gc
import os
import sys
import time

HOOKS = os.path.dirname(__file__)
FOLDER = os.environ["MCPFINE_HEAP"]
QUESTION = os.path.join(FOLDER, "question")


def live_bytes() -> str:
    import tracemalloc

    gc.collect()
    if not tracemalloc.is_tracing():
        gc.freeze()  # later collections can then skip everything that was imported
        tracemalloc.start()
    return str(tracemalloc.get_traced_memory()[0])


def text_for(topic: str) -> str:
    if topic == "size":
        return live_bytes()
    if topic == "ping":
        return ""
    if HOOKS not in sys.path:  # sitecustomize removed it
        sys.path.append(HOOKS)
    import mcpfine_snapshot as snapshot

    handlers = {
        "snapshot": snapshot.take,
        "source": snapshot.source,
        "trace": snapshot.start_tracing,
        "sites": snapshot.sites,
    }
    return handlers[topic]()


def answer(question: str) -> None:
    """Writes the response to the file that mcpfine has opened. Unlinks it first, so that nothing stays on disk."""
    path = os.path.join(FOLDER, f"{os.getpid()}.{question}")
    if not os.path.exists(path):
        return
    text = text_for(question.partition("-")[0])
    with open(path, "r+", encoding="utf-8") as file:
        if os.name != "nt":
            os.remove(path)
        file.write(text)
    open(path + ".done", "w").close()


def register() -> None:
    open(os.path.join(FOLDER, f"{os.getpid()}.Python"), "w").close()


def serve(sleep: "Callable[[float], None]", is_late: bool) -> None:
    if is_late:
        sleep(1)
        register()
    answered = ""
    while True:
        sleep(0.01)
        try:
            with open(QUESTION, encoding="utf-8") as file:
                question = file.read()
            if question.endswith("?") and question != answered:
                answered = question
                answer(question[:-1])
        except OSError:  # there is no query yet, or the server has run out of file descriptors
            continue


def begin(
    start_thread: "Callable[..., int]" = _thread.start_new_thread, sleep: "Callable[[float], None]" = time.sleep
) -> None:
    """Starts the hook's thread. The defaults are bound now, before a library such as gevent can patch them."""
    # A process that starts after the first query may belong to a single call, so it registers only after one second.
    is_late = os.path.exists(QUESTION)
    if not is_late:
        register()
    start_thread(serve, (sleep, is_late))


TYPE_CHECKING = False  # importing this from typing would slow down every process
if TYPE_CHECKING:
    from collections.abc import Callable

begin()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=begin)
