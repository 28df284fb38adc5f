"""Commands that report what is recorded."""

from whyledger.actions.sessions import recap
from whyledger.agents.orchestrator import link_replies, reasons, staleness
from whyledger.agents.orchestrator.commands import reversals
from whyledger.agents.orchestrator.commands.arguments import named_decision, needed
from whyledger.agents.orchestrator.replies import Reply, joined, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import links
from whyledger.agents.orchestrator.why import replies as why_replies
from whyledger.answers.session_views import context_of
from whyledger.context.selection import query_for
from whyledger.ledger import decisions
from whyledger.ledger.parts import Excerpt, phrase
from whyledger.memory.erasure.attribution import with_origins
from whyledger.memory.items import MemoryItem
from whyledger.search import questions

LISTED_DECISIONS = 100
RECALLED_ITEMS = 5


def why(turn: Turn, text: str) -> Reply:
    if questions.asks_for_reversals(text):
        return reversals.since(turn, "")
    return why_replies.to_command(turn, needed(text, "what you want the reason for"))


def recall(turn: Turn, text: str) -> Reply:
    found = turn.memory.search(query_for(needed(text, "what to look for")))
    items = found.related()[:RECALLED_ITEMS]
    turn.memory.announce("recall", f"Items recalled: {len(items)}", [each.id for each in items])
    lines = [_recalled(turn, each) for each in items]
    missing = saying(f"Not searched just now: {', '.join(found.missing)}." if found.missing else "")
    return joined(lines or [saying("Nothing in this project's memory matches that.")]) + missing


def impact(turn: Turn, text: str) -> Reply:
    decision = named_decision(turn, text)[0]
    return staleness.resting_on(turn, decision) + link_replies.resting_on(turn, decision)


def in_force(turn: Turn, _: str) -> Reply:
    every = decisions.in_force(turn.tx, turn.access)
    if not every:
        return saying("No decision is in force in this project yet. `/decide` records one.")
    shown = every[-LISTED_DECISIONS:]
    which = "In force" if shown == every else f"The latest {len(shown)} of {len(every):,}"
    return saying(f"{which}:") + reasons.listed(shown)


def refresh(turn: Turn, _: str) -> Reply:
    return staleness.in_project(turn)


def status(turn: Turn, _: str) -> Reply:
    context = context_of(turn.tx, turn.session())
    return joined(map(Reply, recap(context)))


def _recalled(turn: Turn, item: MemoryItem) -> Reply:
    sources = with_origins(turn.tx, [item.id])
    name = item.ref or Excerpt(text=item.speaker or item.title, sources=sources)
    said = Excerpt(text=item.text, sources=sources)
    day = phrase(", {}", links.day(item.timestamp)) if item.dated else ""
    return quoting("**{}**{}: {}", name, day, said)
