"""Free text with no model. Nothing is understood, so the PM says what each sentence is."""

import re

from whyledger.agents.orchestrator import decision_replies, link_replies
from whyledger.agents.orchestrator.options import Ask, GiveReason, Record
from whyledger.agents.orchestrator.replies import Reply, controls, joined, offering, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import asking
from whyledger.ledger.choices import Offer
from whyledger.limits import SUMMARY_CHARS

MOST_SENTENCES = 30

_MARKER = re.compile(r"^\s*(?:[-*•–>]|\d{1,2}[.)]|#{1,6})\s+(?:\[[ x]\]\s+)?")
_ABBREVIATIONS = "e.g i.e vs etc approx incl excl min max mr mrs ms dr inc ltd a.m p.m u.s"
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{re.escape(each)})" for each in _ABBREVIATIONS.split())
    + r"""(?<!\b(?-i:[A-Z]))\.["”’)]?\s+|[!?]["”’)]?\s+|[。！？]""",
    re.IGNORECASE,
)
_GIVES_THE_REASON = re.compile(
    r"(?:(?:that|this|it)(?:['’]s| is) )?because\b|(?:the )?(?:reason|why|rationale)(?: is|:)",
    re.IGNORECASE,
)
_WRAPPED_CHARS = 60


def sentences(text: str) -> list[str]:
    """Each line or list item is one at least. "Because…" stays with the sentence before it."""
    found: list[str] = []
    for line in _unwrapped(text):
        ends = [each.end() for each in _SENTENCE_END.finditer(line)]
        for start, end in zip([0, *ends], [*ends, len(line)], strict=True):
            sentence = line[start:end].strip()
            if found and (opening := _GIVES_THE_REASON.match(sentence)):
                found[-1] = f"{found[-1].rstrip('.')} because {sentence[opening.end() :].strip()}"
            elif any(map(str.isalpha, sentence)):
                found.append(sentence)
    return [each for each in found if not each.endswith(":")]


def by_sentence(turn: Turn, found: list[str]) -> Reply:
    lines = []
    for number, sentence in enumerate(found[:MOST_SENTENCES], 1):
        offers = _ways(sentence, f"Record {number} as", asked=asking.is_question(sentence))
        lines.append(
            quoting(f"{number}. {{}}", sentence) + controls(*offers)
            if offers
            else saying(f"{number}. (Too long to record: {SUMMARY_CHARS:,} characters at most.)")
        )
    reply = _no_model(turn, "but I can record each sentence.") + joined(lines, "\n")
    if more := len(found[MOST_SENTENCES:]):
        reply += saying(f"{more:,} more are not listed. Bring a text this long in as a source.")
    return reply + offering(*_as_answer(turn))


def as_one(turn: Turn, text: str, *, asked: bool) -> Reply:
    """`asked`: it reads as a question, and has been answered as one."""
    ways = _ways(text, "Record as", asked=asked)
    offers = ways if asked and len(ways) == 1 else _as_answer(turn)[:1] + ways
    if asked:
        return offering(*offers)
    if not offers:
        return _no_model(
            turn,
            "and it is kept and searchable, but too long to record as a decision "
            f"({SUMMARY_CHARS:,} characters at most).",
        )
    return _no_model(turn, "but I can record it.") + offering(*offers)


def _ways(text: str, verb: str, *, asked: bool) -> list[Offer]:
    summary, reason = split_reason(text)
    offers = []
    only_asks = asked and (text.endswith(("?", "？")) or asking.asks_for_a_reason(text))
    if not only_asks and 0 < len(summary) <= SUMMARY_CHARS:
        offers += [
            Offer(f"{verb} a {kind}", Record(summary=summary, kind=kind, reasoning=reason))
            for kind in ("decision", "constraint")
        ]
    if len(text) <= SUMMARY_CHARS:
        offers.append(Offer(f"{verb} an open question", Ask(text=text)))
    return offers


def _as_answer(turn: Turn) -> list[Offer]:
    """The message as a whole may answer what an earlier reply asked."""
    text = turn.claimed.text.strip()
    summary, reason = split_reason(text)
    offers = []
    if 0 < len(summary) <= SUMMARY_CHARS:
        offers += link_replies.replacement_offers(turn, summary, reason)[:1]
    for waiting in decision_replies.awaiting_reason(turn, turn.tx).invited[:1]:
        action = GiveReason(decision_id=waiting.decision_id, reasoning=text)
        offers.append(Offer(f"Record as the reason for {waiting.ref}", action))
    return offers


def _no_model(turn: Turn, rest: str) -> Reply:
    if not turn.access.allows("reviewer"):
        rest = "but I can tell you why something was decided."
    said = saying(
        f"No model is set up in Settings, so I cannot discuss this, {rest} `/help` lists the rest."
    )
    return said.shown_as(saying(f"No model is connected, so I cannot discuss this, {rest}"))


def _unwrapped(text: str) -> list[str]:
    """A long line that stops in mid-sentence goes on in the next, as pasted mail does."""
    lines: list[str] = []
    goes_on = False
    for line in text.replace("\ufeff", "").splitlines():
        bare = _MARKER.sub("", line).strip()
        if goes_on and bare == line.strip() and bare[:1].islower():
            lines[-1] += f" {bare}"
        elif bare and not line.startswith("# "):
            lines.append(bare)
        goes_on = len(line) >= _WRAPPED_CHARS and not bare.endswith((".", "!", "?", ":"))
    return lines
