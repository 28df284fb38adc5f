"""Making AgentCore Memory match Postgres, and reading from it when a session opens.

A sync works from the difference between the two, so it may be cut off, repeated or run late.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from botocore.exceptions import BotoCoreError, ClientError

from whyledger.db import outbox
from whyledger.db.database import Database
from whyledger.errors import NotFound, Unavailable
from whyledger.ledger import journal, sessions
from whyledger.memory.agentcore import learned, store
from whyledger.memory.agentcore.client import AgentCoreMemory
from whyledger.memory.agentcore.hooks import Recall, Review, Sync
from whyledger.memory.messages import MemoryChanged
from whyledger.memory.preferences import settings

PREFERENCES_QUERY = "How this product manager likes to work, write documents and write stories"


class MirrorIncomplete(Unavailable):
    """Some records failed, so the outbox keeps the message."""


@dataclass(frozen=True)
class Mirror:
    db: Database
    memory: AgentCoreMemory

    def register(self) -> None:
        outbox.register(self.db, Sync, lambda message: self.sync(message.user_id))
        outbox.register(self.db, MemoryChanged, lambda message: self.sync(message.user_id))
        outbox.register(self.db, Recall, self.recall)
        outbox.register(self.db, Review, self.review)

    def request_repeats(self) -> None:
        """Queue a sync wherever a purge's lag is over, unless one is queued already."""
        with self.db.transaction() as tx:
            for user_id in store.users_to_purge(tx, Sync.kind):
                outbox.enqueue(tx, Sync(user_id=user_id), now=False)

    def request_reviews(self) -> None:
        with self.db.transaction() as tx:
            for user_id in store.users(tx):
                outbox.enqueue(tx, Review(user_id=user_id), now=False)

    def sync(self, user_id: str) -> None:
        """Each part is tried whatever became of the others, so nothing holds up an erasure."""
        settled, failure = True, None
        with self._alone(user_id):
            with self.db.transaction() as tx:
                store.drop_outdated(tx, user_id)
            for part in (self._erase, self._promote, self._purge, self._unlearn, self._tell):
                try:
                    settled &= part(user_id)
                except (BotoCoreError, ClientError) as error:
                    failure = error
        if failure:
            raise failure
        if not settled:
            raise MirrorIncomplete("AgentCore Memory does not match Postgres yet.")

    def recall(self, message: Recall) -> None:
        user_id = message.user_id
        try:
            with self.db.transaction() as tx:
                session = sessions.get(tx, user_id, message.session_id)
                intent = journal.replay(tx, session).intent
                if not settings.get(tx, user_id).of("orchestrator").long_term:
                    return
        except NotFound:
            return
        query = " ".join(filter(None, [session.project, session.title, intent]))
        search, namespace = self.memory.search, self.memory.namespace
        with self._alone(user_id):
            records = search(namespace(user_id, session.project_id), query, 15)
            preferences = search(namespace(user_id, None), PREFERENCES_QUERY, 10)
            with self.db.transaction() as tx:
                entries = store.vouched_for(tx, user_id, session.project_id)
                found = [entries[each.record_id] for each in records if each.record_id in entries]
                store.save_recalled(tx, session.session_id, found)
                # Any of them may have been learned from a turn that is being erased.
                if None not in store.purges(tx, user_id) and not store.erased_turns(tx, user_id):
                    learned.adopt(tx, user_id, preferences)

    def review(self, message: Review) -> None:
        """Records never expire by themselves, so delete the learned ones that nothing took up."""
        user_id = message.user_id
        with self._alone(user_id):
            with self.db.autocommit() as tx:
                days, adopted = (
                    settings.get(tx, user_id).retention_of("orchestrator"),
                    learned.adopted(tx, user_id),
                )
            before = datetime.now(UTC) - timedelta(days=days)
            old = self.memory.record_ids(self.memory.namespace(user_id, None), before=before)
            self.memory.delete(old - adopted)
        self.sync(user_id)

    def _erase(self, user_id: str) -> bool:
        with self.db.autocommit() as tx:
            erased = store.erased_turns(tx, user_id)
        for session_id, turn_ids in erased.items():
            with self.db.transaction() as tx:
                learned.disown_all(tx, user_id)
            self.memory.delete_events(user_id, session_id, turn_ids)
            with self.db.transaction() as tx:
                store.drop_turns(tx, turn_ids)
                # A learned record names no source, so all of them go.
                store.request_purge(tx, user_id, None)
        return True

    def _promote(self, user_id: str) -> bool:
        failed: set[UUID] = set()
        while True:
            with self.db.transaction() as tx:
                if not settings.get(tx, user_id).long_term:
                    store.drop_unanswered(tx, user_id)
                    return True
                batch = store.next_batch(tx, user_id, but=failed)
            if batch is None:
                return not failed
            token, entries = batch
            created = self.memory.create(user_id, token, entries)
            with self.db.transaction() as tx:
                store.settle_batch(tx, user_id, created)
            failed |= {entry.entry_id for entry in entries} - set(created)

    def _purge(self, user_id: str) -> bool:
        with self.db.autocommit() as tx:
            purges = store.purges(tx, user_id)
        ended = [self._purge_one(user_id, *purge) for purge in purges.items()]
        return all(ended)

    def _purge_one(self, user_id: str, project_id: UUID | None, lag_is_over: bool) -> bool:
        with self.db.autocommit() as tx:
            vouched_for = store.vouched_for(tx, user_id, project_id)
        if None in vouched_for:  # the unanswered batch's records would look like strays
            return False
        held = self.memory.record_ids(self.memory.namespace(user_id, project_id))
        deleted = self.memory.delete(held.difference(vouched_for))
        if deleted and lag_is_over:
            with self.db.autocommit() as tx:
                store.end_purge(tx, user_id, project_id)
        return deleted or not lag_is_over

    def _unlearn(self, user_id: str) -> bool:
        """Delete the records of learned preferences that the PM deleted, or that expired."""
        with self.db.autocommit() as tx:
            dropped = learned.dropped(tx, user_id)
        if not dropped:
            return True
        held = self.memory.record_ids(self.memory.namespace(user_id, None))
        if not self.memory.delete(held & dropped):
            return False
        with self.db.autocommit() as tx:
            learned.close(tx, user_id, dropped)
        return True

    def _tell(self, user_id: str) -> bool:
        """Only the PM's words go: a reply may quote imported text, which could plant a habit."""
        with self.db.autocommit() as tx:
            turns = store.unsent_turns(tx, user_id)
        for turn in turns:
            with self.db.autocommit() as tx:
                wanted = settings.get(tx, user_id).of("orchestrator").long_term
            if wanted:
                self.memory.add_event(user_id, turn)
            with self.db.autocommit() as tx:
                store.settle_turn(tx, turn.turn_id)
        return True

    @contextmanager
    def _alone(self, user_id: str) -> Iterator[None]:
        """One at a time for a user, or a write could land after the erasure that should undo it."""
        with self.db.autocommit() as tx:
            key = (f"agentcore {user_id}",)
            tx.run("SELECT pg_advisory_lock(hashtextextended(%s, 0))", key)
            try:
                yield
            finally:
                tx.run("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", key)
