"""The process that `isolation.py` starts. It runs tasks until its parent ends it, or dies."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import IO, Any

from modmax.studies.tasks import Outcome, Task
from modmax.studies.trials import Trial, rehearse


def main() -> None:
    # The method must not read from the pipes, or print to them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    jobs: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    while True:
        search_path, pickled = jobs.get()
        sys.path += [folder for folder in search_path if folder not in sys.path]
        task = _prepared(pickled)
        _reply(replies, None)
        _reply(replies, task.run() if isinstance(task, Task) else task)


def _listen(requests: IO[bytes], jobs: SimpleQueue[Any]) -> None:
    try:
        while True:
            jobs.put(pickle.load(requests))
    finally:
        os._exit(0)


def _prepared(pickled: bytes) -> Task | Trial:
    """Load all that a task needs, so that none of it counts towards its time."""
    try:
        task: Task = pickle.loads(pickled)
        rehearse(task.method)
    except Exception as error:
        return Trial("failed", note=f"cannot load the method: {error}"[:500])
    return task


def _reply(replies: IO[bytes], outcome: Outcome | None) -> None:
    pickle.dump(outcome, replies)
    replies.flush()


if __name__ == "__main__":
    main()
