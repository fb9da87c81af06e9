"""Answers mcpfine's questions about this process's heap. They come through files, which work under any launcher."""

import _thread
import gc
import os
import time

FOLDER = os.environ["MCPFINE_HEAP"]
QUESTION = os.path.join(FOLDER, "question")


def live_bytes() -> str:
    import tracemalloc

    gc.collect()
    if not tracemalloc.is_tracing():
        gc.freeze()  # so that later collections need not look at all that was imported
        tracemalloc.start()
    return str(tracemalloc.get_traced_memory()[0])


def answer(question: str) -> None:
    draft = os.path.join(FOLDER, f"{os.getpid()}.draft")
    if question.startswith("size"):
        text = live_bytes()
    else:
        import mcpfine_dump

        topics = {"dump": mcpfine_dump.take, "trace": mcpfine_dump.start_tracing, "sites": mcpfine_dump.sites}
        text = topics[question.partition("-")[0]]()
    with open(draft, "w", encoding="utf-8") as file:
        file.write(text)
    os.replace(draft, os.path.join(FOLDER, f"{os.getpid()}.{question}"))


def serve(sleep: "Callable[[float], None]") -> None:
    answered = ""
    while True:
        sleep(0.01)
        if os.path.exists(QUESTION):
            with open(QUESTION, encoding="utf-8") as file:
                question = file.read()
            if question.endswith("?") and question != answered:
                answered = question
                answer(question[:-1])


def begin(
    start_thread: "Callable[..., int]" = _thread.start_new_thread, sleep: "Callable[[float], None]" = time.sleep
) -> None:
    """The defaults are bound now, before a library such as gevent replaces them."""
    if not os.path.exists(QUESTION):  # a process that starts after the first question is a call's own child
        open(os.path.join(FOLDER, f"{os.getpid()}.Python"), "w").close()
        start_thread(serve, (sleep,))


TYPE_CHECKING = False  # typing's own would add its import to every process
if TYPE_CHECKING:
    from collections.abc import Callable

begin()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=begin)
