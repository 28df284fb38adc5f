"""What the research child is told, and the record of what came back. Code writes it every time."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from whyledger.actions import preferences
from whyledger.actions.briefs import decision_brief
from whyledger.context.selection import query_for
from whyledger.db.database import Tx
from whyledger.delegation.briefs import RESEARCH, Research, ResearchBrief, Source
from whyledger.ledger import events, journal
from whyledger.ledger.entries import Citation, Found, NewEntry, Note, StepMoved, StepStatus
from whyledger.ledger.events import ChildEvent, ResearchEvent
from whyledger.memory.items import MemoryItem
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.system import MemorySystem

BRIEF_DECISIONS = 10


@dataclass(frozen=True)
class ResearchTask:
    user_id: str
    session_id: UUID
    turn_id: UUID
    question: str
    plan_step: int | None = None


def brief_for(memory: MemorySystem, task: ResearchTask) -> ResearchBrief:
    """The child has no database, so it is sent the passages and decisions that bear on this."""
    query = query_for(task.question)
    passages = memory.passages(query).items
    memory.announce("recall", f"Passages for research: {len(passages)}", [x.id for x in passages])
    brief = ResearchBrief(
        question=task.question,
        decisions=[decision_brief(each) for each in memory.decisions_about(query, BRIEF_DECISIONS)],
        passages=[_source(each) for each in passages],
    )
    return preferences.for_research(memory, brief)


def _source(item: MemoryItem) -> Source:
    if item.tier == "document":
        return Source(title=item.title, text=item.text)
    title = item.ref or f"{item.title}, {item.timestamp.date()}"
    return Source(title=title, text=item.text, kind="decision" if item.ref else "memory")


def started(tx: Tx, task: ResearchTask) -> None:
    _tell(tx, task, "started", "Looking into it")


def finished(tx: Tx, task: ResearchTask, result: Research) -> None:
    outcome = f"{len(result.findings)} finding{'' if len(result.findings) == 1 else 's'}"
    whole = _log(tx, task, "completed", outcome, result.answer)
    for finding in result.findings:
        entry = NewEntry(
            entry_type="research_finding",
            source="child_agent",
            child_agent=RESEARCH.child,
            summary=finding.summary,
            related_entries=[whole],
            payload=Found(sources=_citations(finding.sources)),
        )
        journal.append(tx, task.session_id, entry)
    owner = Owner(task.user_id, task.session_id, task.turn_id, RESEARCH.child)
    preferences.keep_notes(tx, owner, result.store_context)
    _tell(tx, task, "finished", outcome)
    event = ResearchEvent(
        question=task.question,
        sources=_citations([source for each in result.findings for source in each.sources]),
        searched_outside=result.searched_outside,
    )
    events.emit(tx, task.session_id, event, task.turn_id)


def failed(tx: Tx, task: ResearchTask, error: str) -> None:
    _log(tx, task, "failed", "failed", error)
    _tell(tx, task, "failed", error)


def _log(tx: Tx, task: ResearchTask, status: StepStatus, outcome: str, detail: str) -> UUID:
    summary, step = f"Research ({outcome}): {task.question}", task.plan_step
    entry = NewEntry(
        entry_type="child_agent_result",
        source="child_agent",
        child_agent=RESEARCH.child,
        summary=summary,
        reasoning=detail,
        payload=StepMoved(step_id=step, status=status, outcome_summary=summary) if step else Note(),
    )
    return journal.append(tx, task.session_id, entry).entry_id


def _tell(
    tx: Tx, task: ResearchTask, status: Literal["started", "finished", "failed"], detail: str
) -> None:
    event = ChildEvent(agent=RESEARCH.child, status=status, detail=detail)
    events.emit(tx, task.session_id, event, task.turn_id)


def _citations(sources: list[Source]) -> list[Citation]:
    distinct = dict.fromkeys((each.title, each.url) for each in sources)
    return [Citation(title=title, url=url) for title, url in distinct]
