"""Answers mcpfine's questions about this process's heap. They come through files, which work under any launcher."""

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
        gc.freeze()  # so that later collections need not look at all that was imported
        tracemalloc.start()
    return str(tracemalloc.get_traced_memory()[0])


def text_for(topic: str) -> str:
    if topic == "size":
        return live_bytes()
    if topic == "ping":
        return ""
    if HOOKS not in sys.path:  # sitecustomize has taken it off
        sys.path.append(HOOKS)
    import mcpfine_dump as dump

    return {"dump": dump.take, "source": dump.source, "trace": dump.start_tracing, "sites": dump.sites}[topic]()


def answer(question: str) -> None:
    """mcpfine has opened an empty file for the answer. Its name is deleted first, so that nothing stays on disk."""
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
        except OSError:  # there is no question yet, or the server has no file descriptor left
            continue


def begin(
    start_thread: "Callable[..., int]" = _thread.start_new_thread, sleep: "Callable[[float], None]" = time.sleep
) -> None:
    """The defaults are bound now, before a library such as gevent replaces them."""
    # A process that starts after the first question may belong to a single call. It counts once it has lasted a second.
    is_late = os.path.exists(QUESTION)
    if not is_late:
        register()
    start_thread(serve, (sleep, is_late))


TYPE_CHECKING = False  # typing's own would add its import to every process
if TYPE_CHECKING:
    from collections.abc import Callable

begin()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=begin)
