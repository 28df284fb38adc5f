"""What the research child is told, and the record of what came back. Code writes it every time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID, uuid4

from whyledger import moments
from whyledger.actions import preferences
from whyledger.actions.briefs import decision_brief
from whyledger.context.selection import query_for
from whyledger.db.database import Tx
from whyledger.delegation.briefs import RESEARCH, Research, ResearchBrief, Source
from whyledger.ledger import events, excerpts, journal, sessions
from whyledger.ledger.entries import Cited, Found, NewEntry, Note, StepMoved, StepStatus
from whyledger.ledger.events import ChildEvent, ResearchEvent
from whyledger.ledger.parts import Excerpt, Text, join, phrase
from whyledger.memory.erasure.attribution import Material, with_origins
from whyledger.memory.items import MemoryItem
from whyledger.memory.preferences import settings
from whyledger.memory.preferences.allowance import may_quote
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.system import MemorySystem
from whyledger.sources import brief_quotations
from whyledger.sources.passages import Passage

BRIEF_DECISIONS = 10
QUOTED_CHARS = 450
"""With no model a passage is only quoted, so it is narrowed to the turns around its best."""


@dataclass(frozen=True)
class ResearchTask:
    user_id: str
    session_id: UUID
    turn_id: UUID
    question: str
    plan_step: int | None = None


@dataclass
class ResearchMaterial(Material):
    turns_of: dict[UUID, list[UUID]] = field(default_factory=dict)
    """A source's passage is cited by one turn, and what quotes it must go with any of them."""


def brief_for(memory: MemorySystem, task: ResearchTask) -> tuple[ResearchBrief, ResearchMaterial]:
    """The child has no database, so it is sent the passages and decisions that bear on this."""
    query = query_for(task.question)
    found = memory.passages(query)
    with memory.backend.db.autocommit() as tx:
        own = settings.get(tx, task.user_id).of("research")
    found.items = [each for each in found.items if may_quote(own, each, task.session_id)]
    runs = found.passages
    if not memory.backend.settings.has_model:
        runs = [each.narrowed(QUOTED_CHARS) for each in runs]
    passages = [*map(_of_passage, runs), *map(_source, found.items)]
    ids = [each.passage_id for each in passages if each.passage_id]
    memory.announce("recall", f"Passages for research: {len(passages)}", ids)
    decided = memory.decisions_about(query, BRIEF_DECISIONS)
    with memory.backend.db.autocommit() as tx:
        access = sessions.get(tx, task.user_id, task.session_id).access(tx)
        about = brief_quotations.current(tx, access)
    brief = ResearchBrief(
        question=task.question,
        project_brief=about or None,
        decisions=[decision_brief(each) for each in decided],
        passages=passages,
    )
    material = ResearchMaterial()
    for run in runs:
        material.turns_of[run.best_turn_id] = [turn.turn_id for turn in run.turns]
        for turn in run.turns:
            material.add(turn.turn_id, turn.text)
    for item in found.items:
        material.add(item.id, item.text)
    for each in decided:
        material.add_decision(each)
    return preferences.for_research(memory, brief), material


def _of_passage(passage: Passage) -> Source:
    return Source(
        title=passage.name, text=passage.text, kind="memory", passage_id=passage.best_turn_id
    )


def _source(item: MemoryItem) -> Source:
    if item.tier == "document":
        return Source(title=item.title, text=item.text, passage_id=item.id)
    title = item.ref or (
        f"{item.title}, {moments.day_of(item.timestamp)}" if item.dated else item.title
    )
    kind = "decision" if item.ref else "memory"
    return Source(title=title, text=item.text, kind=kind, passage_id=item.id)


def started(tx: Tx, task: ResearchTask) -> None:
    _tell(tx, task, "started", "Looking into it")


def finished(tx: Tx, task: ResearchTask, result: Research, material: ResearchMaterial) -> Text:
    """Returns the answer. Entries hold ids only; the words are excerpts that go with those."""

    def tied(text: str, cited: Iterable[UUID | None], *, by_model: bool = False) -> Excerpt:
        used = material.used_by(text, task.question) if by_model else set()
        for passage_id in filter(None, cited):
            used.update(material.turns_of.get(passage_id, [passage_id]))
        sources = with_origins(tx, used)
        return Excerpt(text=text, sources=sources, literal=False)

    paragraphs = [tied(x.markdown, x.passage_ids, by_model=x.by_model) for x in result.paragraphs]
    by_model = any(each.by_model for each in result.paragraphs)
    outcome = f"{len(result.findings)} finding{'' if len(result.findings) == 1 else 's'}"
    whole = Excerpt(text=result.answer, sources=frozenset().union(*map(_sources, paragraphs)))
    _log(tx, task, "completed", outcome, whole.id)
    words, cited = [whole], {}
    for finding in result.findings:
        sources = {(each.title, each.url): each for each in finding.sources}
        for key, each in sources.items():
            title = phrase("{}", tied(each.title, [each.passage_id], by_model=not each.passage_id))
            cited[key] = Cited(title=title, url=each.url, passage_id=each.passage_id)
            words += [part for part in title.parts if isinstance(part, Excerpt)]
        passages = [each.passage_id for each in finding.sources]
        words.append(tied(finding.summary, passages, by_model=by_model))
        entry = NewEntry(
            entry_id=words[-1].id,
            entry_type="research_finding",
            source="child_agent",
            child_agent=RESEARCH.child,
            summary="",
            related_entries=[whole.id],
            payload=Found(sources=[cited[key] for key in sources]),
        )
        journal.append(tx, task.session_id, entry)
    excerpts.save(tx, task.session_id, task.turn_id, Text(parts=tuple(words)))
    owner = Owner(task.user_id, task.session_id, task.turn_id, RESEARCH.child)
    preferences.keep_notes(tx, owner, result.store_context)
    _tell(tx, task, "finished", outcome)
    event = ResearchEvent.of(
        question=task.question,
        sources=[{"title": each.title, "url": each.url} for each in cited.values()],
        searched_outside=result.searched_outside,
    )
    events.emit(tx, task.session_id, event, task.turn_id)
    return join((phrase("{}", each) for each in paragraphs), "\n\n")


def failed(tx: Tx, task: ResearchTask, error: str) -> None:
    _log(tx, task, "failed", "failed", uuid4(), error)
    _tell(tx, task, "failed", error)


def _log(
    tx: Tx,
    task: ResearchTask,
    status: StepStatus,
    outcome: str,
    entry_id: UUID,
    error: str | None = None,
) -> None:
    summary, step = f"Research ({outcome}): {task.question}", task.plan_step
    entry = NewEntry(
        entry_id=entry_id,
        entry_type="child_agent_result",
        source="child_agent",
        child_agent=RESEARCH.child,
        summary=summary,
        reasoning=error,
        payload=StepMoved(step_id=step, status=status, outcome_summary=summary) if step else Note(),
    )
    journal.append(tx, task.session_id, entry)


def _tell(
    tx: Tx, task: ResearchTask, status: Literal["started", "finished", "failed"], detail: str
) -> None:
    event = ChildEvent(agent=RESEARCH.child, status=status, detail=detail)
    events.emit(tx, task.session_id, event, task.turn_id)


def _sources(excerpt: Excerpt) -> frozenset[UUID]:
    return excerpt.sources or frozenset()
