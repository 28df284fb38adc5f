"""What the schedules queue. A model is called once for many new items, and not for each."""

from datetime import datetime, timedelta
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.engines import consolidation, distillation, jobs
from whyledger.memory.items import Place, Tier
from whyledger.projects.connections import model_holder, model_holders

EPISODES_PER_LESSON = 3
LONGEST_WAIT_FOR_LESSONS = timedelta(days=7)


class _Backlog(DeferredModel):
    """What one place holds that the next tier has yet to take in."""

    project_id: UUID
    private_to: str | None
    items: int
    oldest: datetime
    has_model: bool

    @property
    def place(self) -> Place:
        return Place(self.project_id, self.private_to)


def request_consolidation(tx: Tx, backend: Backend, now: datetime, *, at_once: bool) -> None:
    """An episode is written whole each time, so a model waits until its window has closed."""
    for new in _backlogs(tx, backend, "L2"):
        _, closes = consolidation.window_of(new.oldest, backend.tuning)
        if at_once or not new.has_model or closes <= now:
            jobs.request(tx, new.place, "consolidate")


def request_distillation(tx: Tx, backend: Backend, now: datetime, *, at_once: bool) -> None:
    """Patterns show across episodes, so a model waits for several. The ledger's part never does."""
    for new in _backlogs(tx, backend, "L3"):
        enough = new.items >= EPISODES_PER_LESSON or now - new.oldest >= LONGEST_WAIT_FOR_LESSONS
        whole = at_once or not new.has_model or enough
        jobs.request(tx, new.place, "distil", "" if whole else distillation.LEDGER_ONLY)


def _backlogs(tx: Tx, backend: Backend, tier: Tier) -> list[_Backlog]:
    return tx.all(
        _Backlog,
        f"""SELECT *, {model_holder("backlog")} IS NOT NULL AS has_model FROM (
                SELECT m.project_id, s.private_to, count(*) AS items, min(s.at) AS oldest
                FROM {store.JOINED}
                WHERE m.tier IN ('L2', 'L3') AND m.tier = %(tier)s AND NOT m.digested
                  AND {store.HOLDS}
                GROUP BY 1, 2) backlog""",
        vars(model_holders(tx, backend.settings)) | {"tier": tier},
    )
