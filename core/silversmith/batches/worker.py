"""The program that a worker process runs: read a case, answer it, and wait for the next.

Messages are pickled ``(tag, value)`` pairs on the standard streams of the process.
"""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
from typing import BinaryIO, Literal

import cloudpickle

from silversmith.batches.failures import announce_limit, attempt, describe
from silversmith.compiling import announcing_compilation
from silversmith.threads import set_thread_count

Tag = Literal["ready", "unloadable", "compiling", "limit", "result"]


def serve() -> None:
    """Answer cases until the supervisor goes away."""
    # Whatever the work prints or reads must not touch the messages.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(tag: Tag, value: object) -> None:
        sys.stdout.flush()
        replies.write(cloudpickle.dumps((tag, value)))
        replies.flush()

    sys.path[:], threads, pickled_work = pickle.load(requests)
    set_thread_count(threads)
    cases: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, cases), daemon=True).start()
    gc.disable()  # Imports make many objects, and no garbage.
    try:
        work = pickle.loads(pickled_work)
    except Exception as error:
        reply("unloadable", describe(error))
        return
    gc.freeze()
    gc.enable()
    announce_limit.set(lambda seconds: reply("limit", seconds))
    reply("ready", None)
    with announcing_compilation(lambda: reply("compiling", None)):
        while True:
            reply("result", attempt(work, pickle.loads(cases.get())))


def end_with_children(pid: int) -> None:
    """End a worker and the programs that it started."""
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    else:
        os.killpg(pid, signal.SIGKILL)


def _listen(requests: BinaryIO, cases: "queue.SimpleQueue[bytes]") -> None:
    # Listening all the time lets a worker that is stuck in a case notice that it is an orphan.
    try:
        while True:
            cases.put(pickle.load(requests))
    finally:
        end_with_children(os.getpid())


if __name__ == "__main__":
    serve()
