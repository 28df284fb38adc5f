"""The memory that one person may see. Call it outside any transaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self
from uuid import UUID, uuid4

from whyledger.errors import Invalid
from whyledger.ledger import events
from whyledger.ledger.events import MemoryEvent
from whyledger.memory import store
from whyledger.memory.backend import Backend
from whyledger.memory.engines import jobs, worker
from whyledger.memory.erasure import removal
from whyledger.memory.items import Imported, NewFact, Place, conversation_of
from whyledger.memory.promotion import InSession
from whyledger.memory.recall.reader import MemoryReader
from whyledger.memory.tiers import access, facts, turns
from whyledger.memory.tiers.notes import AgentState, Workspace
from whyledger.projects import projects
from whyledger.projects.access import granted
from whyledger.search import wording
from whyledger.sources.new_turns import NewTurn


@dataclass(frozen=True)
class MemorySystem(MemoryReader):
    """Adds remembering and forgetting to the ways of reading."""

    @classmethod
    def of_project(
        cls,
        backend: Backend,
        user_id: str,
        project: str,
        *,
        conversation: str = "default",
        agent: str = "agent",
        role: access.Role = "memory",
    ) -> Self:
        with backend.db.autocommit() as tx:
            project_id = projects.find_or_create(tx, user_id, project).project_id
        return cls(backend, user_id, project_id, conversation, agent, role)

    @classmethod
    def of_session(
        cls,
        backend: Backend,
        session: InSession,
        turn_id: UUID | None = None,
        agent: str = "orchestrator",
    ) -> Self:
        where = session.project_id, conversation_of(session.session_id)
        return cls(backend, session.user_id, *where, agent, "memory", session.session_id, turn_id)

    def import_turns(self, new: Sequence[NewTurn]) -> Imported:
        """Add a meeting for the whole project. Vectors and facts follow unaided."""
        return self._add_turns(new, private=False)[0]

    def append_turns(self, new: Sequence[NewTurn]) -> Imported:
        """Add earlier turns of a chat, which is this person's alone."""
        return self._add_turns(new, private=True)[0]

    def append_turn(
        self,
        text: str,
        *,
        speaker: str | None = None,
        from_agent: bool = False,
        at: datetime | None = None,
        external_id: str | None = None,
    ) -> UUID:
        """Add to this conversation, which is this person's alone. A repeat adds nothing."""
        once = wording.identity(self.turn_id, text) if self.turn_id else uuid4()
        turn = NewTurn(
            external_id=external_id or str(once),
            conversation=self.conversation,
            speaker=speaker,
            text=text,
            timestamp=at or datetime.now(UTC),
            from_agent=from_agent,
        )
        wait = self.backend.tuning.extract_after_seconds
        return self._add_turns([turn], private=True, wait_seconds=wait)[1][0]

    def store_fact(self, fact: NewFact, corrects: UUID | None = None) -> facts.Stored:
        """An agent learns a fact in a chat, so it is this person's alone."""
        if wording.without_recalled(fact.text) != fact.text:
            raise Invalid("That text was recalled from memory, so it is stored already.")
        scope = self._fresh_scope()
        place = Place(self._project, self.user_id, self.session_id)
        told = facts.FactOrigin(
            place, datetime.now(UTC), self.agent, self.role, running_turn=self.turn_id
        )
        with self.backend.db.transaction() as tx:
            projects.lock(tx, self._access(tx).project_id)
            old = store.get(tx, self.backend.tuning, scope, corrects) if corrects else None
            return facts.admit(tx, self.backend.tuning, fact, told, old)

    def mark_used(self, item_ids: Collection[UUID]) -> int:
        """Count an access. Being found by a search is not one."""
        access.require(self.role, "write", "L2")
        scope = self._scope()
        with self.backend.db.autocommit() as tx:
            return store.count_access(tx, scope, item_ids)

    def forget(self, item_id: UUID, sources: Collection[UUID] = ()) -> None:
        """Forget an item, and with it those of its `sources_of` that are named."""
        access.require(self.role, "write", "L1")
        own = {each.id: each for each in self.sources_of(item_id)}
        if others := set(sources) - set(own):
            raise Invalid(f"{min(others)} is not a source of this item, so nothing was forgotten.")
        items = [self.get(item_id), *(own[each] for each in set(sources))]
        with self.backend.db.transaction() as tx:
            removal.forget(tx, granted(tx, self.user_id, self.project_id), items)

    def digest(self, *, consolidate: bool = True, seconds: float = 60) -> None:
        """Run this project's extraction, and then consolidation, now. What is left stays queued."""
        access.require(self.role, "read", "L2")
        self._fresh_scope()
        with self.backend.db.autocommit() as tx:
            jobs.hurry(tx, Place(self._access(tx).project_id, self.user_id))
            if consolidate:
                for private_to in (None, self.user_id):
                    jobs.request(tx, Place(self._project, private_to), "consolidate")
        worker.work(self.backend, self.user_id, self._project, seconds=seconds)

    def status(self) -> worker.Status:
        return worker.status(self.backend, self.user_id)

    def announce(self, operation: str, detail: str, item_ids: Collection[UUID] = ()) -> None:
        """Show an operation in the session's chat, if there is one. `detail` quotes nothing."""
        if self.session_id:
            event = MemoryEvent(operation=operation, detail=detail, item_ids=[*map(str, item_ids)])
            with self.backend.db.autocommit() as tx:
                events.emit(tx, self.session_id, event, self.turn_id)

    @property
    def workspace(self) -> Workspace:
        where = self.user_id, self._project, self.session_id, self.conversation
        return Workspace(self.backend.db, self.role, *where)

    @property
    def state(self) -> AgentState:
        where = self.user_id, self._project, self.session_id, self.conversation
        return AgentState(self.backend.db, self.role, *where, f"agent:{self.agent}")

    def _add_turns(
        self, new: Sequence[NewTurn], *, private: bool, wait_seconds: float = 0
    ) -> tuple[Imported, list[UUID]]:
        access.require(self.role, "write", "L1")
        session_id = self.session_id if private else None
        if session_id:
            self._fresh_scope()  # so that a note follows the turns before it
        with self.backend.db.transaction() as tx:
            return turns.add(
                tx,
                self.backend.tuning,
                self._access(tx),
                new,
                private=private,
                session_id=session_id,
                wait_seconds=wait_seconds,
            )
