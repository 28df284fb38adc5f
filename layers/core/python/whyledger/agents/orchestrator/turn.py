"""One turn being worked on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from whyledger.agents.orchestrator.outages import Backoff
from whyledger.context.records import Given, TurnAnalysis
from whyledger.db.database import Tx
from whyledger.ledger import events, queue, sessions
from whyledger.ledger.entries import EntrySource
from whyledger.ledger.events import Event
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.queue import ClaimedTurn, Lease
from whyledger.ledger.sessions import Session
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.system import MemorySystem
from whyledger.projects.access import Access, access_to
from whyledger.services import Services


@dataclass
class Turn:
    """Its identity comes from the lease, never from a message or a model."""

    services: Services
    lease: Lease
    claimed: ClaimedTurn
    backoff: Backoff
    milestone: str | None = None
    """Set by whatever makes this turn worth a snapshot."""
    wants_summary: bool = False
    wants_promotion: bool = False
    agent: str = "code"
    reading: TurnAnalysis = field(default_factory=TurnAnalysis)
    given: Given | None = None
    """These three become the turn's record."""
    _step: ExitStack = field(default_factory=ExitStack)
    _tx: Tx | None = None
    _access: Access | None = None

    @property
    def user_id(self) -> str:
        return self.lease.user_id

    @property
    def project_id(self) -> UUID:
        return self.lease.project_id

    @property
    def session_id(self) -> UUID:
        return self.lease.session_id

    @property
    def turn_id(self) -> UUID:
        return self.claimed.turn_id

    @property
    def memory(self) -> MemorySystem:
        assert self._tx is None, "memory takes the project's lock, so it goes before the step's tx"
        return MemorySystem.of_session(self.services.memory, self.lease, self.turn_id)

    @property
    def owner(self) -> Owner:
        return Owner(self.user_id, self.session_id, self.turn_id, "orchestrator")

    @contextmanager
    def step(self) -> Iterator[None]:
        """All that is written inside commits together, or not at all."""
        try:
            with self._step:
                yield
        finally:
            self._tx = self._access = None

    @property
    def tx(self) -> Tx:
        """The step's fenced transaction. It begins at first use, so do slow work before that."""
        if self._tx is None:
            self._tx = self.backoff.retry(
                lambda: self._step.enter_context(queue.fenced(self.services.db, self.lease))
            )
        return self._tx

    @property
    def access(self) -> Access:
        """Asked for again in each step, so that a turn cannot outlast its user's membership."""
        if self._access is None:
            self._access = access_to(self.tx, self.user_id, self.project_id)
        return self._access

    def actor(self, source: EntrySource = "user") -> Actor:
        return Actor(self.access, self.session_id, self.turn_id, source)

    def session(self) -> Session:
        return sessions.get(self.tx, self.user_id, self.session_id)

    def emit(self, event: Event) -> None:
        events.emit(self.tx, self.session_id, event, self.turn_id)
