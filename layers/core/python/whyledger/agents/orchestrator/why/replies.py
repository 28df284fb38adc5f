"""An answer as a reply."""

import hashlib
from datetime import UTC, datetime, time
from uuid import UUID

from whyledger.actions import proposals
from whyledger.actions.proposals import PassageDecision
from whyledger.agents.orchestrator import reasons, staleness
from whyledger.agents.orchestrator.options import RecordPassage, Undo
from whyledger.agents.orchestrator.replies import Reply, joined, offering, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import asking, links
from whyledger.answers.why.answer import (
    Explained,
    NamedSource,
    ResolvedQuestion,
    Subject,
    WhyAnswer,
)
from whyledger.ledger import quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.parts import Excerpt, Part, Quotation, Text, Words, phrase, shortened
from whyledger.limits import SUMMARY_CHARS, one_line
from whyledger.sources import sources
from whyledger.sources.passages import Passage, PassageTurn

NOTHING = "Nothing is recorded about that in this project."

_ONLY_DISCUSSED = "No decision is recorded about that, but it was discussed:"
_TURN_CHARS = 400
_TURNS_SHOWN = 5
_OTHERS_SHOWN = 30


def to_command(turn: Turn, question: str) -> Reply:
    found = asking.here(turn, question)
    asking.require_known(question, found)
    return whole(turn, question, found)


def whole(turn: Turn, question: str, found: WhyAnswer) -> Reply:
    """With what another project has, if that is the better answer."""
    other = from_elsewhere(turn, asking.elsewhere(turn, question, found))
    if not found.is_empty:
        here = saying("In this project:") if other.text else Reply()
        return other + here + of(turn, found) + offers(found)
    if other.text:
        return saying(NOTHING) + other
    return saying(f"{NOTHING} `/decisions` lists what is.").shown_as(saying(NOTHING))


def of(turn: Turn, found: WhyAnswer) -> Reply:
    unsure = [each for each in found.decisions if each.match == "maybe"]
    reply = subject(found.subject, found) if found.subject else Reply()
    reply += source(found.source, found) if found.source else Reply()
    for decision in found.sure:
        reply += reasons.account(decision, turn.user_id) + around(decision)
    reply += joined(resolved(each) for each in found.questions if each.match == "sure")
    maybe_answered = [resolved(each) for each in found.questions if each.match == "maybe"]
    if (unsure or maybe_answered) and found.is_sure:
        reply += saying("Also related:") + joined([reasons.listed(unsure), *maybe_answered], "\n")
    elif guesses := [*map(reasons.outline, unsure), *maybe_answered]:
        which = "this one" if len(guesses) == 1 else "one of these"
        reply += saying(f"I am not sure which decision you mean. Maybe {which}:")
        reply += joined(guesses, "\n")
    if (named := found.subject or found.source) and (others := named.others):
        more = f" and {len(others) - _OTHERS_SHOWN} more" if others[_OTHERS_SHOWN:] else ""
        refs = ", ".join(each.ref for each in others[:_OTHERS_SHOWN])
        reply += saying(
            f"{'It also rests on' if found.subject else 'Also decided there:'} {refs}{more}."
        )
    if discussed := unrecorded(found):
        lead = "It was also discussed:" if found.decisions or found.questions else _ONLY_DISCUSSED
        reply += saying(lead) + joined(map(passage, discussed))
    return reply


def resolved(question: ResolvedQuestion) -> Reply:
    """A guess is an item of a list."""
    item, under = ("", "") if question.match == "sure" else ("- ", "  ")
    answer = quotes.excerpt(question.answer or "", question.question_id)
    heading = quoting(
        item + "**{}** (resolved question): {}", question.ref, quotes.question(question)
    )
    return joined([heading, quoting(under + "- Answer: {}", answer)], "\n")


def around(decision: Explained) -> Reply:
    """Where it was said, and what rests on it."""
    reply = Reply()
    if source := decision.source:
        ids = frozenset([source.source_id, source.turn_id, decision.decision_id])
        name = phrase("{} “{}”", source.ref, Excerpt(text=source.title, sources=ids))
        place = decision.project_id, source.source_id, source.version, source.turn_id
        words = Excerpt(text=shortened(source.quote, SUMMARY_CHARS), sources=ids)
        reply += quoting("Said in {}:", links.to_turn(name, *place)) + quoting("> {}", words)
    if decision.resting:
        reply += saying(f"Resting on {decision.ref}:") + staleness.listed(decision.resting)
    return reply


def unrecorded(found: WhyAnswer) -> list[Passage]:
    """The passages that none of its decisions was taken from."""
    taken = {each.source.turn_id for each in found.decisions if each.source}
    return [each for each in found.passages if each.best_turn_id not in taken]


def passage(found: Passage, *, whole: bool = False) -> Reply:
    """By default only the turns nearest to the best one, shortened."""
    name = phrase("{} “{}”", found.ref, _from(found, found.title))
    place = found.project_id, found.source_id, found.version, found.best_turn_id
    day = Text()
    if found.held_on:  # noon in UTC stands for a day with no hour
        day = phrase(", {}", links.day(datetime.combine(found.held_on, time(12), UTC)))
    start = max(found.turns.index(_best(found)) - _TURNS_SHOWN // 2, 0)
    turns = found.turns if whole else found.turns[start : start + _TURNS_SHOWN]
    lines = [_line(found, each, SUMMARY_CHARS if whole else _TURN_CHARS) for each in turns]
    return quoting("{}{}", links.to_turn(name, *place), day) + joined(lines, "\n>\n")


def offers(found: WhyAnswer) -> Reply:
    """To record what was only discussed. The page asks for the wording first."""
    if found.sure or not (discussed := unrecorded(found)):
        return Reply()
    first, best = discussed[0], _conclusion(discussed[0])
    label = phrase("Record as a decision: {}", _from(first, shortened(best.text, 80), best))
    action = RecordPassage(source_id=first.source_id, turn_id=best.turn_id)
    offer = Offer(label, action, on_page=False, sources=frozenset([best.turn_id]))
    return Reply(links.to_recording(first.source_id, best.turn_id)) + offering(offer)


def record(turn: Turn, action: RecordPassage) -> Reply:
    said = PassageDecision(turn_ids=[action.turn_id])
    for spoken in sources.of_turns(turn.tx, turn.access, said.turn_ids).values():
        summary, reason = split_reason(one_line(spoken.text))
        if summary and reason and len(spoken.text) <= SUMMARY_CHARS:
            said = PassageDecision(turn_ids=said.turn_ids, summary=summary, reasoning=reason)
    new = proposals.record_passage(turn.tx, turn.access, action.source_id, said)
    recorded = quoting("Recorded **{}**, in the words spoken: {}", new.ref, quotes.summary(new))
    way_back = Offer(f"Undo {new.ref}", Undo(decision_id=new.decision_id))
    return recorded + saying(f"`/amend {new.ref} X because Y` rewords it.") + offering(way_back)


def from_elsewhere(turn: Turn, found: WhyAnswer) -> Reply:
    reply = Reply()
    for each in found.decisions:
        told = reasons.account(each, turn.user_id) if each in found.sure else reasons.outline(each)
        reply += _of_other_project(turn, each, each.decision_id, told)
    for question in found.questions:
        reply += _of_other_project(turn, question, question.question_id, resolved(question))
    return reply


def _of_other_project(
    turn: Turn, found: Explained | ResolvedQuestion, found_id: UUID, told: Reply
) -> Reply:
    """Every word of it is withheld once the PM is no longer a member there."""
    lead = "In your project “{}”:" if found.match == "sure" else "Maybe, in your project “{}”:"
    told = quoting(lead, quotes.excerpt(found.project, found_id)) + told
    # The trigger on `project_members` arrives at the same id.
    member = f"{found.project_id}{turn.user_id}".encode()
    membership = UUID(hashlib.md5(member, usedforsecurity=False).hexdigest())
    return Reply(Text(parts=tuple(_while_member(x, membership) for x in told.said.parts)))


def _while_member(part: Part, membership: UUID) -> Part:
    if isinstance(part, Words):
        return part
    own = {part.id} if isinstance(part, Quotation) else part.sources or set()
    return Excerpt(text=part.text, only=part.only, sources=frozenset([*own, membership]))


def subject(named: Subject, found: WhyAnswer) -> Reply:
    title = links.to_document(phrase("“{}”", quotes.title(named)), named.artifact_id)
    if not found.decisions:
        return quoting("{} rests on no recorded decision.", title)
    if found.sure:
        return quoting("{} rests on:", title)
    return quoting("{} cites no decision, so it is taken to rest on all of its time.", title)


def source(named: NamedSource, found: WhyAnswer) -> Reply:
    name = phrase("{} “{}”", named.ref, quotes.excerpt(named.title, named.source_id))
    if not found.decisions:
        return quoting("No decision was recorded from {}.", name)
    return quoting("Decided in {}:", name)


def _best(found: Passage) -> PassageTurn:
    return next(each for each in found.turns if each.turn_id == found.best_turn_id)


def _conclusion(found: Passage) -> PassageTurn:
    """If the best turn asks, the one that answers it."""
    onward = found.turns[found.turns.index(_best(found)) :]
    return next((each for each in onward if not each.text.rstrip().endswith("?")), onward[0])


def _line(found: Passage, turn: PassageTurn, limit: int) -> Reply:
    words = _from(found, shortened(turn.text, limit), turn)
    if turn.speaker:
        return quoting("> **{}:** {}", _from(found, turn.speaker, turn), words)
    return quoting("> {}", words)


def _from(found: Passage, text: str, turn: PassageTurn | None = None) -> Excerpt:
    turn_id = turn.turn_id if turn else found.best_turn_id
    return Excerpt(text=text, sources=frozenset([found.source_id, turn_id]))
