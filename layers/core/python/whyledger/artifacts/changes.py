"""The one way an artifact changes: under its locks, with its ledger entry and its events."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import UUID

from whyledger.artifacts import basis, lifecycle, store, versions
from whyledger.artifacts.citations import Mention
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.ledger import events, journal, runs, sessions
from whyledger.ledger.entries import Changed, EntrySource, NewEntry
from whyledger.ledger.events import ArtifactEvent, Event
from whyledger.ledger.sessions import Session

if TYPE_CHECKING:
    from whyledger.documents.outline import Outline


@dataclass(frozen=True)
class NewText:
    """The next version, parsed before any lock is taken because a long text takes a while."""

    follows: int
    title: str
    content: str
    outline: Outline

    @classmethod
    def of(cls, tx: Tx, artifact: ArtifactRow, title: str, content: str) -> NewText:
        # The parsers are slow to import, and most requests never need them.
        from whyledger.documents.outline import Outline, as_rendered, outline

        kind, previous = (artifact.artifact_type, artifact.publish_target), None
        if last := versions.current(tx, artifact):
            stored = Outline.model_validate(last.outline)
            previous = as_rendered(*kind, last.title, last.content, stored)
        return cls(artifact.version, title, content, outline(*kind, title, content, previous))


@dataclass
class Locked:
    """An artifact, the session that made it and their project, locked until the commit."""

    tx: Tx
    session: Session
    artifact: ArtifactRow

    @classmethod
    def by_pm(cls, tx: Tx, user_id: str, artifact_id: UUID, version: int | None = None) -> Locked:
        session_id = store.get(tx, user_id, artifact_id).session_id
        session = sessions.begin_change(tx, user_id, session_id)
        artifact = store.get(tx, user_id, artifact_id, lock=True)
        artifact.require_version(version)
        return cls(tx, session, artifact)

    @classmethod
    def by_run(cls, tx: Tx, run: runs.Run, lease_seconds: int = runs.LEASE_SECONDS) -> Locked:
        locked = cls.by_pm(tx, run.user_id, run.subject_id)
        runs.hold(tx, run, lease_seconds)
        return locked

    def require(self, move: lifecycle.Move) -> lifecycle.Status:
        return lifecycle.after(move, self.artifact.stage, self.artifact.version)

    def move(
        self,
        move: lifecycle.Move,
        what: str,
        *,
        source: EntrySource = "user",
        jira_keys: Collection[str] = (),
        **columns: Any,
    ) -> None:
        """Change the status, clear any error, and set `columns`. `what` is for the ledger."""
        columns = {"status": self.require(move), "error": None, **columns}
        self.update(what, source=source, jira_keys=jira_keys, **columns)

    def update(
        self,
        what: str,
        *,
        source: EntrySource = "user",
        jira_keys: Collection[str] = (),
        **columns: Any,
    ) -> None:
        artifact_id = self.artifact.artifact_id
        self.artifact = store.update(
            self.tx, artifact_id, change_num=self.session.change_num, **columns
        )
        self.log(
            NewEntry(
                entry_type="artifact_updated",
                source=source,
                summary=f"{self.artifact.title}, version {self.artifact.version}: {what}",
                jira_keys=list(jira_keys),
                payload=Changed(artifacts=[artifact_id]),
            )
        )
        self.announce()

    def add_version(
        self,
        move: lifecycle.Move,
        text: NewText,
        change_summary: str,
        created_by: str,
        *,
        seen_decision: int,
        uncited_basis: Collection[UUID] | None = None,
    ) -> None:
        self.require(move)
        self.artifact.require_version(text.follows)
        version = versions.insert(
            self.tx,
            self.artifact,
            title=text.title,
            content=text.content,
            outline=text.outline,
            change_summary=change_summary,
            created_by=created_by,
        )
        mentions = [
            Mention(each.number, each.section, each.item_id, each.in_appendix)
            for each in text.outline.citations
        ]
        basis.record(self.tx, self.artifact, version, mentions, uncited_basis)
        self.move(
            move,
            change_summary,
            source="user" if created_by == versions.BY_HAND else "child_agent",
            version=version,
            title=text.title,
            seen_decision=seen_decision,
        )

    def log(self, entry: NewEntry) -> None:
        entry.artifact_ids = [self.artifact.artifact_id]
        journal.append(self.tx, self.session.session_id, entry)

    def tell(self, event: Event) -> None:
        for session_id in sessions.audience(self.tx, self.session):
            events.emit(self.tx, session_id, event)

    def announce(self) -> None:
        row = self.artifact
        self.tell(
            ArtifactEvent(artifact_id=row.artifact_id, status=row.status, version=row.version)
        )

    def wake(self, machine: runs.Machine) -> None:
        runs.wake(self.tx, machine, self.session, self.artifact.artifact_id)
