"""Wait for a database that is away. An outage is never the turn's fault."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import psycopg

from whyledger.errors import Unavailable

T = TypeVar("T")

PAUSES_SECONDS = (0.05, 0.2, 0.5, 1, 1, *[2] * 60)
"""After the last, the lease is left to run out, and the sweep starts the queue again."""


def is_outage(error: BaseException) -> bool:
    cause = error.__cause__ if isinstance(error, Unavailable) else error
    # psycopg files this one with lost connections, but it would happen again every time.
    too_big = isinstance(cause, psycopg.errors.ProgramLimitExceeded)
    return isinstance(cause, psycopg.OperationalError) and not too_big


class GaveUp(Unavailable):
    """The database stayed away, or the process is stopping."""


@dataclass(frozen=True)
class Backoff:
    stopping: threading.Event = field(default_factory=threading.Event)

    def retry(self, work: Callable[[], T], repeatable: Callable[[], bool] = lambda: True) -> T:
        """Repeat `work` until the database answers, for as long as repeating it is safe."""
        for pause in PAUSES_SECONDS:
            try:
                return work()
            except Unavailable as error:
                if not (is_outage(error) and repeatable()):
                    raise
            if self.stopping.wait(pause):
                break
        raise GaveUp("The database is not answering.")
