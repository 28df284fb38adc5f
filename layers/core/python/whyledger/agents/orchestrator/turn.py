"""One turn being worked on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from whyledger.agents.orchestrator.outages import Backoff
from whyledger.agents.orchestrator.replies import Reply
from whyledger.context.records import Given, TurnAnalysis
from whyledger.db.database import Tx
from whyledger.ledger import events, queue, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.entries import EntrySource
from whyledger.ledger.events import Event
from whyledger.ledger.parts import Excerpt
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.queue import ClaimedTurn, Lease
from whyledger.ledger.sessions import Session
from whyledger.memory import store
from whyledger.memory.erasure.attribution import Material, with_origins
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.system import MemorySystem
from whyledger.projects.access import Access, access_to
from whyledger.search.items import Scope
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
    recorded: list[Decision] = field(default_factory=list)
    """New decisions, to be compared with the others once they have committed."""
    changed: list[UUID] = field(default_factory=list)
    """Decisions whose dependants are to be listed then."""
    revising: set[UUID] = field(default_factory=set)
    """Artifacts that this turn has revised, and so need not call stale."""
    written: Reply = field(default_factory=Reply)
    """Reports the tools' committed writes, which stand even if the turn then fails."""
    material: Material = field(default_factory=Material)
    called_tools: bool = False
    """These two tell what a model's words came from."""
    earlier_messages: list[str] = field(default_factory=list)
    """What the PM typed in the turns that the model is given."""
    read_outside_text: bool = False
    """Set once the model is known to have read a source or a remote page."""
    asked_for_reasons: bool = False
    """That is then the reply's one question."""
    model_asked: bool = False
    """Its prose has a question, so code adds none that can wait."""
    stored: Reply = field(default_factory=Reply)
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
    def has_follow_up(self) -> bool:
        return bool(self.recorded or self.changed)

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
        recorded, changed = len(self.recorded), len(self.changed)
        try:
            with self._step:
                yield
        except BaseException:
            del self.recorded[recorded:], self.changed[changed:]
            raise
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

    def sources_of(self, prose: str) -> frozenset[UUID]:
        """The ids of what a model's words took from all that it has been given or has fetched."""
        tx, material, message = self.tx, self.material, self.claimed.text
        if self.called_tools and (ids := events.recalled_in(tx, self.session_id, self.turn_id)):
            for item in store.by_ids(tx, self.services.memory.tuning, Scope.of([self.access]), ids):
                material.add(item.id, item.text, item.ref)
        return with_origins(tx, material.used_by(prose, message))

    def prose(self, words: str) -> Excerpt:
        """A model's words, which are withheld if something that they used goes."""
        return Excerpt(text=words, sources=self.sources_of(words))

    def emit(self, event: Event) -> None:
        events.emit(self.tx, self.session_id, event, self.turn_id)
