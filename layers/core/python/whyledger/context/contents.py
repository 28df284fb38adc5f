"""What each block is offered, most important first."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from whyledger import moments, references
from whyledger.context import selection
from whyledger.context.history import PastTurn, Progress
from whyledger.ledger import scopes
from whyledger.ledger.decisions import DecisionRef
from whyledger.ledger.sessions import Session
from whyledger.ledger.working_context import WorkingContext
from whyledger.memory.agentcore.client import LongTermRecord
from whyledger.memory.items import MemoryItem
from whyledger.memory.preferences.allowance import Allowance
from whyledger.models.blocks import Item
from whyledger.models.budget import excerpt
from whyledger.sources.passages import Passage

FIRST_DECISIONS = 15
FIRST_OTHERS = 8
"""So many artifacts and open questions go ahead of the decisions that the message is not about."""
FIRST_PREFERENCES = 10
FIRST_MATCHES = 3
"""So many single items go ahead of the sources' passages."""
QUOTE_CHARS = 200
MOST_TAGS = 20


def working_context(
    context: WorkingContext, query: str, named: set[str], found: Mapping[str, float]
) -> Iterator[Item]:
    in_force = context.active_decisions + context.active_constraints
    constraints = {each.ref for each in context.active_constraints}
    labels = {each.ref: scopes.label(each.scope) for each in in_force}

    def decided(some: Iterable[DecisionRef], why: str) -> Iterator[Item]:
        for each in some:
            kind = "constraint" if each.ref in constraints else "decision"
            about, number = {"ref": each.ref}, references.number_in(each.ref)
            text = labels[each.ref] + each.summary
            yield Item(kind, text, why, str(each.decision_id), about, order=number)

    relevant = selection.decisions_about(query, in_force, named, found)
    taken = {each.ref for each in relevant}
    questions, artifacts = _questions(context, named), _artifacts(context)
    yield from decided(relevant[:FIRST_DECISIONS], "matches the message")
    yield from artifacts[:FIRST_OTHERS] + questions[:FIRST_OTHERS]
    yield from decided(relevant[FIRST_DECISIONS:], "matches the message")
    for some in (context.active_constraints, context.active_decisions):
        others = [each for each in some if each.ref not in taken]
        yield from decided(selection.from_both_ends(others), "in force")
    yield from questions[FIRST_OTHERS:] + artifacts[FIRST_OTHERS:]


def size_of(context: WorkingContext) -> int:
    decided = len(context.active_decisions) + len(context.active_constraints)
    return decided + len(context.open_questions) + len(context.artifact_refs)


def _questions(context: WorkingContext, named: set[str]) -> list[Item]:
    newest_first = sorted(context.open_questions, key=lambda each: each.ref in named)[::-1]
    return [
        Item(
            "open_question", each.text, "open", str(each.question_id), {"ref": each.ref}, order=2e9
        )
        for each in newest_first
    ]


def _artifacts(context: WorkingContext) -> list[Item]:
    shown = {"artifact_id", "type", "status", "version"}
    return [
        Item(
            "artifact",
            each.title,
            "in the project",
            str(each.artifact_id),
            each.model_dump(include=shown),
            order=3e9,
        )
        for each in context.artifact_refs[::-1]
    ]


def project_brief(content: str) -> list[Item]:
    """A part for each heading, so that a long brief is shortened evenly."""
    parts = filter(None, map(str.strip, re.split(r"(?m)^(?=#{1,2} )", content)))
    return [Item("brief", text, "the project's brief", order=at) for at, text in enumerate(parts)]


def active_session(session: Session, context: WorkingContext) -> list[Item]:
    about = {"today": moments.current_day()}
    items = [Item("project", session.project, "this session", about=about)]
    if context.intent:
        items.append(Item("goal", context.intent, "this session"))
    for step in context.plan.steps if context.plan else ():
        text = " → ".join(filter(None, [step.description, step.outcome_summary]))
        items.append(Item("step", text, "the plan", about={"id": step.id, "status": step.status}))
    in_force = context.active_decisions + context.active_constraints
    if used := Counter(tag for each in in_force for tag in each.tags).most_common(MOST_TAGS):
        items.append(Item("tags", ", ".join(tag for tag, _ in used), "in use in the project"))
    return items


def history(chosen: Sequence[tuple[PastTurn, str]]) -> list[Item]:
    return [
        Item(
            "turn",
            turn.text,
            why,
            str(turn.turn_id),
            {"number": turn.turn_number, "day": moments.day_of(turn.created_at)},
            reply=turn.answer,
            order=turn.turn_number,
        )
        for turn, why in chosen
    ]


def summary(progress: Progress, unsummarised: Sequence[PastTurn]) -> list[Item]:
    """The model's summary, and for the turns that it does not reach, the PM's own words."""
    items = [
        Item(
            "said",
            excerpt(turn.text, QUOTE_CHARS),
            "not summarised yet, so quoted",
            str(turn.turn_id),
            {"turn": turn.turn_number},
            order=turn.turn_number,
        )
        for turn in unsummarised[::-1]
    ]
    if progress.summary:
        through = progress.summarised_through
        why = f"sums up turns 1 to {through}"
        items.insert(0, Item("summary", progress.summary, why, str(through), {"through": through}))
    return items


def notes(allowed: Allowance) -> list[Item]:
    return [
        Item("note", each.text, f"left by {each.agent}", str(each.note_id), {"by": each.agent})
        for each in allowed.notes
    ]


def recalled(
    allowed: Allowance,
    found: Sequence[MemoryItem],
    passages: Sequence[Passage],
    at_opening: Sequence[LongTermRecord],
) -> list[Item]:
    """`found` and `passages` by this turn's search, and `at_opening` when the session opened."""
    preferences = [
        Item("preference", each.text, "the PM's preference", str(each.preference_id))
        for each in allowed.preferences
    ]
    matching = [
        Item(
            "memory",
            each.text,
            "from the project's history" if each.tier == "L1" else "matches the message",
            str(each.id),
            {
                "type": each.type,
                "day": moments.day_of(each.timestamp) if each.dated else None,
                "speaker": each.speaker,
            },
            order=1,
        )
        for each in found
    ]
    feedback = [
        Item("feedback", each.text, "earlier feedback", str(each.feedback_id), order=2)
        for each in allowed.feedback
    ]
    opening = [
        Item("memory", each.text, "recalled when the session opened", str(each.entry_id), order=1)
        for each in at_opening
        if not each.ref and all(each.entry_id != other.id for other in found)
    ]
    first, rest = preferences[:FIRST_PREFERENCES], preferences[FIRST_PREFERENCES:]
    said = [item for passage in passages for item in _passage(passage)]
    matching[FIRST_MATCHES:FIRST_MATCHES] = said
    return first + matching + rest + feedback + opening


def _passage(passage: Passage) -> Iterator[Item]:
    """An item a turn, so that a reply is tied to those it used. The first names the source."""
    source = {"source": passage.ref, "title": passage.title, "day": passage.held_on}
    for turn in passage.turns:
        about = (source if turn is passage.turns[0] else {}) | {"speaker": turn.speaker}
        yield Item("memory", turn.text, f"from {passage.ref}", str(turn.turn_id), about, order=1.5)
