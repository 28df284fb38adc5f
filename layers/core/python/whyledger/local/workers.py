"""What an asynchronous Lambda call does on AWS: run a job without its caller waiting."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from uuid import UUID

log = logging.getLogger(__name__)

THREADS = 2


@contextmanager
def workers(run: Callable[[UUID], object]) -> Iterator[Callable[[UUID], None]]:
    """Gives the function that starts a job. A stop waits for none: they go on at the next start."""
    waiting: SimpleQueue[UUID | None] = SimpleQueue()

    def loop() -> None:
        while job_id := waiting.get():
            try:
                run(job_id)
            except Exception as error:
                log.warning("A job was cut off (%s); it will run again", type(error).__name__)

    for _ in range(THREADS):
        threading.Thread(target=loop, name="Jobs", daemon=True).start()
    try:
        yield waiting.put
    finally:
        for _ in range(THREADS):
            waiting.put(None)
