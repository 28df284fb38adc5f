"""Erasing a session or a project, and all that was derived from it. Atlassian keeps its copies."""

from dataclasses import dataclass
from uuid import UUID

from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.db import idempotency
from whyledger.db.database import Tx
from whyledger.errors import Conflict, Forbidden
from whyledger.ledger import decisions, journal, project_ledger, questions, runs, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Actor, Change
from whyledger.ledger.questions import Question
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.memory.erasure import removal
from whyledger.projects import members, projects
from whyledger.projects.access import Access, granted, members_of, owner_access
from whyledger.publishing import attempts


@dataclass(frozen=True)
class Work:
    """What an erasure would take from the project."""

    decisions: list[Decision]
    questions: list[Question]
    artifacts: list[ArtifactRow]

    @property
    def ids(self) -> list[UUID]:
        return [
            *(each.decision_id for each in self.decisions),
            *(each.question_id for each in self.questions),
            *(each.artifact_id for each in self.artifacts),
        ]

    def needs_confirmation(self, what: str, way_on: str) -> Conflict:
        return Conflict(
            f"Erasing this {what} also erases {len(self.decisions)} decision(s), "
            f"{len(self.questions)} question(s) and {len(self.artifacts)} document(s). {way_on}",
            code="confirmation_needed",
            decisions=[
                each.model_dump(include={"decision_id", "ref", "summary"})
                for each in self.decisions
            ],
            questions=[each.model_dump() for each in self.questions],
            artifacts=[x.model_dump(include={"artifact_id", "title"}) for x in self.artifacts],
        )


def erase_session(
    tx: Tx, user_id: str, session_id: UUID, *, keep_work: bool = False, confirm: bool = False
) -> None:
    projects.lock(tx, sessions.get(tx, user_id, session_id).project_id)
    session = sessions.lock(tx, user_id, session_id)
    work = Work([], [], [])
    if not keep_work:
        # Whoever has left may still erase a conversation that holds none of the project's work.
        own = granted(tx, user_id, session.project_id)
        access = own[0] if own else owner_access(tx, session.project_id)
        work = Work(
            decisions.made_in(tx, access, session_id),
            questions.made_in(tx, access, session_id),
            store.made_in(tx, access, session_id),
        )
        if work.ids and not (own and access.allows("owner")):
            raise Forbidden(
                "This session's decisions, questions and documents are the team's, so only an "
                "owner can erase them. Repeat with ?keep=work to erase the conversation alone.",
                code="role_too_low",
            )
        if work.ids and not confirm:
            raise work.needs_confirmation(
                "session",
                "Repeat with ?keep=work to erase the conversation alone, or with ?confirm=true.",
            )
    removal.erase_session(tx, session, work.ids)
    if work.ids:
        _erase_work(Change.begin(tx, Actor(access), "owner"), work)
    store.drop_instructions(tx, session)
    runs.dismiss(tx, session.project_id, [session_id, *work.ids])
    sessions.delete(tx, session)
    _drop_copies(tx, members_of(tx, session.project_id) if work.ids else [user_id])
    tx.after_commit(lambda: journal.drop_cached(session_id))


def erase_project(tx: Tx, access: Access, *, confirm: bool) -> None:
    access = projects.locked(tx, access.user_id, access.project_id)
    access.require("owner")
    if not confirm:
        work = Work(
            decisions.in_force(tx, access), questions.open_in(tx, access), store.all_in(tx, access)
        )
        raise work.needs_confirmation(
            "project", "Its sessions and imports go too. Repeat with ?confirm=true to go ahead."
        )
    sessions.lock_all(tx, access)
    runs.dismiss(tx, access.project_id)
    everyone = members.past_and_present(tx, access.project_id)
    projects.delete(tx, access)
    _drop_copies(tx, everyone)


def _erase_work(change: Change, work: Work) -> None:
    decisions.erase(change, work.ids)
    questions.erase(change, work.ids)
    store.erase(change, work.ids)
    project_ledger.erase(change, work.ids)
    attempts.drop_offers(change.tx, change.access)


def _drop_copies(tx: Tx, user_ids: list[str]) -> None:
    for user_id in sorted(user_ids):
        idempotency.drop_answers(tx, user_id)
        agentcore.changed(tx, user_id)
