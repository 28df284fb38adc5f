"""Wait for a database that is away. An outage is never the turn's fault."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import psycopg
from tenacity import (
    RetryError,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    stop_when_event_set,
    wait_exponential,
)

from whyledger.errors import Unavailable

T = TypeVar("T")

ATTEMPTS = 65
"""About two minutes. Then the lease is left to run out, and the sweep starts the queue again."""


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
        retrying = Retrying(
            retry=retry_if_exception(
                lambda error: isinstance(error, Unavailable) and is_outage(error) and repeatable()
            ),
            wait=wait_exponential(multiplier=0.05, exp_base=3, max=2),
            stop=stop_after_attempt(ATTEMPTS) | stop_when_event_set(self.stopping),
            sleep=self._pause,
        )
        try:
            return retrying(work)
        except RetryError:
            raise GaveUp("The database is not answering.") from None

    def _pause(self, seconds: float) -> None:
        self.stopping.wait(seconds)
