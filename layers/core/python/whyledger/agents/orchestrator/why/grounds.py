"""What a model is given to answer a question from, and the check of what it then says."""

import re
from dataclasses import dataclass

from whyledger import references
from whyledger.agents.orchestrator import reasons
from whyledger.agents.orchestrator.replies import Reply, joined, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import asking, replies
from whyledger.answers.why.answer import WhyAnswer
from whyledger.documents.quotations import in_marks
from whyledger.models.blocks import Item, bounded
from whyledger.models.prompt_text import quoted, unquoted
from whyledger.search import quotation

NOT_BORNE_OUT = "The model's answer did not keep to the record, so here is the record itself."

_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?![(\[])|\n")
# The number of a list's item, or a reference.
_NO_FIGURE = re.compile(r"^\s*\d+[.)]\s|\b[A-Z]+-\d+", re.MULTILINE)
_OMISSION = re.compile(r"…|\.\.\.|\[[^\]]*\]")


@dataclass(frozen=True)
class Grounds:
    question: str
    found: WhyAnswer
    is_for_a_reason: bool

    def block(self, turn: Turn) -> str:
        """For the model. What it holds is noted, so that an erasure reaches the model's prose."""
        found, items = self.found, []

        def add(kind: str, reply: Reply, **about: object) -> None:
            turn.material.add_parts(reply.said.parts)
            items.append(Item(kind, reply.text, "", about=about))

        if found.subject:
            add("asked_about", replies.subject(found.subject, found))
        if found.source:
            add("asked_about", replies.source(found.source, found))
        for each in found.decisions:
            turn.material.add_decision(each)
            told = reasons.account(each, turn.user_id) + replies.around(each)
            add("decision", told, ref=each.ref, match=each.match)
        for asked in found.questions:
            add("resolved_question", replies.resolved(asked), ref=asked.ref, match=asked.match)
        for passage in found.passages:
            add("passage", replies.passage(passage, whole=True), ref=passage.ref)
        return bounded("found", items, empty=quoted("found", replies.NOTHING))

    def bear_out(self, prose: str, given: str) -> bool:
        """`given` is all that the model was told in this turn."""
        cited, given = _refs(prose), unquoted(given)
        if not cited <= _refs(given):
            return False
        if self.is_for_a_reason and self.found.is_sure and cited.isdisjoint(self._refs):
            return False
        citing = [each for each in _SENTENCE_END.split(prose) if _refs(each)]
        checked = prose if self.is_for_a_reason and cited else "\n".join(citing)
        if quotation.unsupported_figures(_NO_FIGURE.sub(" ", checked), quotation.figures_in(given)):
            return False
        return all(_is_quoted(each, given) for each in in_marks(checked))

    def in_place_of_prose(self, turn: Turn) -> Reply:
        return saying(NOT_BORNE_OUT) + replies.whole(turn, self.question, self.found)

    def under(self, turn: Turn, prose: str) -> Reply:
        """What code adds: where the cited decisions were made, what rests on them, and passages."""
        found, cited = self.found, _refs(prose)
        reply = joined(replies.around(each) for each in found.decisions if each.ref in cited)
        if discussed := [each for each in replies.unrecorded(found) if each.ref in cited]:
            reply += joined(map(replies.passage, discussed)) + replies.offers(found)
        if self.is_for_a_reason and not cited:
            reply += saying(replies.NOTHING if found.is_empty else "This cites no record.")
        if self.is_for_a_reason:
            reply += replies.from_elsewhere(turn, asking.elsewhere(turn, self.question, found))
        return reply

    @property
    def _refs(self) -> set[str]:
        found = self.found
        family = [x for each in found.decisions for x in (each, each.in_its_place, *each.earlier)]
        return (
            {x.ref for x in family if x}
            | {x.ref for x in found.questions}
            | {x.ref for x in found.passages}
        )


def for_message(turn: Turn) -> Grounds | None:
    """A question about the past is looked up before the model sees it. Others cost no more."""
    text = turn.claimed.text.strip()
    if not asking.asks_about_the_past(text):
        return None
    grounds = Grounds(text, asking.here(turn, text, "in_full"), asking.asks_for_a_reason(text))
    return grounds if grounds.is_for_a_reason or not grounds.found.is_empty else None


def _refs(text: str) -> set[str]:
    return {*references.find("D", text), *references.find("Q", text), *references.find("S", text)}


def _is_quoted(quote: str, given: str) -> bool:
    """A word or two in quotation marks names a thing. An omission may be marked."""
    pieces = [each for each in _OMISSION.split(quote) if each.strip()]
    return len(quote.split()) < 3 or all(quotation.mentions(each, given) for each in pieces)
