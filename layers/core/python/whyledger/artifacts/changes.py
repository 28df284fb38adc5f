"""The one way an artifact changes: under its locks, with its ledger entry and its events."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import UUID

from whyledger.artifacts import basis, citations, lifecycle, seen, store, threads, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.errors import Conflict
from whyledger.ledger import project_ledger, runs
from whyledger.ledger.entries import EntryType
from whyledger.ledger.events import ArtifactEvent, Event
from whyledger.ledger.project_ledger import Actor, Change, NewStep
from whyledger.memory.intake import documents
from whyledger.projects.access import Role

if TYPE_CHECKING:
    from whyledger.artifacts.new_text import NewText


@dataclass
class LockedArtifact:
    """An artifact and its project, locked until the commit."""

    change: Change
    artifact: ArtifactRow

    @classmethod
    def by_pm(
        cls,
        tx: Tx,
        actor: Actor,
        artifact_id: UUID,
        version: int | None = None,
        role: Role = "editor",
    ) -> LockedArtifact:
        change = Change.begin(tx, actor, role)
        artifact = store.get(tx, actor.access, artifact_id, lock=True)
        artifact.require_version(version)
        return cls(change, artifact)

    @classmethod
    def by_run(
        cls, tx: Tx, run: runs.Run, lease_seconds: int = runs.LEASE_SECONDS
    ) -> LockedArtifact:
        """A run does what its user was allowed to ask for, and a reviewer may ask for changes."""
        actor = Actor(store.access_to(tx, run.user_id, run.subject_id), source="orchestrator")
        locked = cls.by_pm(tx, actor, run.subject_id, role="reviewer")
        runs.hold(tx, run, lease_seconds)
        return locked

    @property
    def tx(self) -> Tx:
        return self.change.tx

    def require(self, move: lifecycle.Move) -> lifecycle.Status:
        row = self.artifact
        try:
            return lifecycle.after(move, row.stage, row.version)
        except Conflict as refused:
            by = project_ledger.last_actor(self.tx, row.access, row.artifact_id, lifecycle.RULES)
            last = f" {by} acted on it last." if by else ""
            raise Conflict(refused.detail + last, changed_by_name=by) from None

    def move(
        self, move: lifecycle.Move, what: str, *, jira_keys: Collection[str] = (), **columns: Any
    ) -> None:
        """Change the status, clear any error, and set `columns`. `what` is for the ledger."""
        columns = {"status": self.require(move), "error": None, **columns}
        self.update(what, action=move, jira_keys=jira_keys, **columns)

    def update(
        self,
        what: str,
        *,
        action: str = "updated",
        jira_keys: Collection[str] = (),
        reasoning: str | None = None,
        **columns: Any,
    ) -> None:
        before, self.artifact = self.artifact, store.update(self.change, self.artifact, **columns)
        self._tell_memory(before)
        summary = f"{self.artifact.title}, version {self.artifact.version}: {what}"
        self.log(
            action, "artifact_updated", summary, jira_keys=list(jira_keys), reasoning=reasoning
        )
        self.announce()

    def add_version(
        self, move: lifecycle.Move, text: NewText, change_summary: str, created_by: str
    ) -> None:
        self.require(move)
        self.artifact.require_version(text.follows)
        version = versions.insert(
            self.tx, self.artifact, text, change_summary, created_by, is_edit=move == "edit"
        )
        basis.save(self.tx, self.artifact, version, text.ties)
        citations.save(self.tx, self.artifact, version, text.pins)
        seen.save(self.tx, self.artifact, version, text.seen)
        self.move(
            move,
            change_summary,
            version=version,
            title=text.title,
            redraft=False,
            instructions=None,  # they are words of a chat, and the draft no longer needs them
        )
        threads.follow_lines(self.tx, self.artifact)

    def log(self, action: str, entry_type: EntryType, summary: str, **fields: Any) -> None:
        artifact_id = self.artifact.artifact_id
        step = NewStep(
            subject_id=artifact_id,
            artifact_ids=[artifact_id],
            action=action,
            entry_type=entry_type,
            summary=summary,
            **fields,
        )
        self.change.log(step, self.artifact.session_id)

    def note(self, action: str) -> None:
        """Log a step that changes nothing of the artifact, and that no session hears of."""
        row = self.artifact
        self.change.log(
            NewStep(
                subject_id=row.artifact_id,
                action=action,
                entry_type="user_clarification",
                summary=f"{row.title}, version {row.version}: {action.replace('_', ' ')}",
            )
        )

    def tell(self, event: Event) -> None:
        self.change.announce(event, self.artifact.session_id)

    def announce(self) -> None:
        row = self.artifact
        self.tell(
            ArtifactEvent(artifact_id=row.artifact_id, status=row.status, version=row.version)
        )

    def _tell_memory(self, before: ArtifactRow) -> None:
        """Research quotes the current text, unless it is rejected. An edit may hold a decision."""
        row = self.artifact
        rejected, is_new = row.status == "rejected", row.version != before.version
        changed = is_new or rejected != (before.status == "rejected")
        if changed and (current := versions.current(self.tx, row)):
            text = "" if rejected else current.content
            documents.set_text(self.change, row.artifact_id, row.title, text, current.created_at)
            if is_new and current.created_by == versions.BY_HAND:
                added = versions.added_lines(self.tx, row, current)
                documents.add_remark(self.tx, row.access, row.artifact_id, "edit", added)

    def wake(self, machine: runs.Machine) -> None:
        runs.wake(self.tx, machine, self.change.access, self.artifact.artifact_id)
