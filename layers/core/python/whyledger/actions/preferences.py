"""Where preferences meet the rest: a new session, a review, and a child's payload and answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import cast

from whyledger import moments
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow
from whyledger.context.selection import query_for
from whyledger.db.database import Tx
from whyledger.delegation.briefs import ResearchBrief, Source, WritingBrief
from whyledger.errors import Invalid
from whyledger.ledger import journal
from whyledger.ledger.entries import Injected, NewEntry
from whyledger.ledger.sessions import Session
from whyledger.memory.backend import Backend
from whyledger.memory.items import MemoryItem
from whyledger.memory.preferences import feedback, retention, settings, sharing, store
from whyledger.memory.preferences.allowance import Allowance, allowance
from whyledger.memory.preferences.choices import Agent
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.system import MemorySystem
from whyledger.projects import members

RATINGS: dict[str, feedback.Rating] = {
    "approve": "positive",
    "request_revision": "neutral",
    "reject": "negative",
}
RECALLED_ITEMS = 8


def start_with(tx: Tx, session: Session) -> None:
    """Record the preferences that a new session starts with, by id."""
    owner = Owner(session.user_id, session.session_id)
    ids = [each.preference_id for each in store.in_force(tx, owner)]
    if ids and settings.get(tx, session.user_id).of("orchestrator").long_term:
        entry = NewEntry(
            entry_type="context_injection",
            source="orchestrator",
            summary="Started with the PM's preferences",
            payload=Injected(preferences=ids),
        )
        journal.append(tx, session.session_id, entry)
        retention.mark_used(tx, owner, "preferences", ids)
        owner.announce(tx, "recall_preferences", f"Preferences recalled: {len(ids)}", ids)


def log_verdict(tx: Tx, artifact: ArtifactRow, action: str, remarks: Sequence[str]) -> None:
    user_id, writer = artifact.access.user_id, KINDS[artifact.artifact_type].writer.child
    if settings.get(tx, user_id).of(writer).long_term:
        owner = Owner(
            user_id, artifact.own_session_id, agent=writer, project_id=artifact.project_id
        )
        entity = artifact.artifact_type, str(artifact.artifact_id)
        feedback.log_feedback(tx, owner, *entity, RATINGS[action], "\n".join(remarks))


def for_writer(
    backend: Backend, artifact: ArtifactRow, child: str, brief: WritingBrief
) -> WritingBrief:
    """The brief with the memory that this writer is allowed. Call it outside any transaction."""
    access, session_id = artifact.access, artifact.own_session_id
    memory = MemorySystem(
        backend, access.user_id, access.project_id, agent=child, session_id=session_id
    )
    allowed = _allowed(memory, artifact)
    task = " ".join(filter(None, [brief.title, brief.intent, brief.instructions]))
    # Chats are private, and what a source says is among the passages, with its reference.
    found = _recalled(memory, allowed, task, lambda x: x.private_to is None and x.tier != "L1")
    recalled = [_source(each) for each in found]
    sources = brief.sources + recalled + _feedback(allowed)
    return brief.model_copy(update=_told(allowed) | {"sources": sources})


def for_research(memory: MemorySystem, brief: ResearchBrief) -> ResearchBrief:
    """The brief with the memory that research is allowed. Call it outside any transaction."""
    memory = replace(memory, agent="research")
    allowed, given = _allowed(memory), {each.text for each in brief.passages}
    recalled = [x for x in _recalled(memory, allowed, brief.question) if x.text not in given]
    passages = [each for each in brief.passages if allowed.quotes_memory or each.kind != "memory"]
    passages += [_source(each) for each in recalled] + _feedback(allowed)
    return brief.model_copy(update=_told(allowed) | {"passages": passages})


def keep_notes(tx: Tx, owner: Owner, notes: Mapping[str, str]) -> None:
    """Store what the child `owner.agent` asked to share, if its short-term memory is on."""
    if notes and settings.get(tx, owner.user_id).of(owner.agent).short_term:
        for key, value in notes.items():
            try:
                sharing.store_context(tx, owner, key, value)
            except Invalid:  # the work that came with it must not be lost for a note
                owner.announce(tx, "store_context", f"A note by {owner.agent} could not be kept")


def _allowed(memory: MemorySystem, artifact: ArtifactRow | None = None) -> Allowance:
    owner = Owner(memory.user_id, memory.session_id, memory.turn_id, project_id=memory.project_id)
    agent = memory.agent
    # An artifact's own feedback is in its revision's brief, or has been answered.
    about = (artifact.artifact_type, artifact.artifact_id) if artifact else (None, None)
    with memory.backend.db.autocommit() as tx:
        allowed = allowance(tx, owner, cast(Agent, agent), entity_type=about[0], but=about[1])
        if artifact and members.ever_shared(tx, artifact.access):
            allowed.notes = []  # they retell a chat, and a team reads the result
        for operation, what, ids in (
            ("recall_preferences", "Preferences", [x.preference_id for x in allowed.preferences]),
            ("recall_feedback", "Feedback", [x.feedback_id for x in allowed.feedback]),
            ("search_memory", "Shared notes", [x.note_id for x in allowed.notes]),
        ):
            if ids:
                owner.announce(tx, operation, f"{what} given to {agent}: {len(ids)}", ids)
    return allowed


def _recalled(
    memory: MemorySystem,
    allowed: Allowance,
    task: str,
    wanted: Callable[[MemoryItem], bool] | None = None,
) -> list[MemoryItem]:
    if not allowed.tiers:
        return []
    related = memory.search(query_for(task), allowed.tiers, RECALLED_ITEMS * 3).related()
    # Decisions have their own part of a brief.
    found = [each for each in filter(wanted, related) if not each.ref and each.type != "command"]
    found = found[:RECALLED_ITEMS]
    if found:
        detail = f"Items recalled for {memory.agent}: {len(found)}"
        memory.announce("recall", detail, [each.id for each in found])
    return found


def _told(allowed: Allowance) -> dict[str, object]:
    return {
        "preferences": [each.text for each in allowed.preferences],
        "shared_context": {each.key: each.value for each in allowed.notes},
    }


def _source(item: MemoryItem) -> Source:
    title = f"{item.title}, {moments.day_of(item.timestamp)}" if item.dated else item.title
    return Source(title=title, text=item.text, kind="memory", passage_id=item.id)


def _feedback(allowed: Allowance) -> list[Source]:
    return [
        Source(title="The PM's earlier feedback", text=each.text, kind="feedback")
        for each in allowed.feedback
    ]
