"""How an engine's work reaches the database."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from whyledger.db.database import Tx
from whyledger.errors import Overtaken
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.engines.jobs import Job
from whyledger.memory.items import MemoryItem
from whyledger.projects import projects


@contextmanager
def committing(backend: Backend, job: Job, read: Sequence[MemoryItem]) -> Iterator[Tx]:
    """A transaction that opens only if nothing the job `read` has gone or changed meanwhile."""
    with backend.db.transaction() as tx:
        projects.lock(tx, job.project_id)
        if not store.unchanged(tx, read):
            raise Overtaken("A source changed while the job ran.")
        yield tx
