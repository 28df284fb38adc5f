"""`/open`: all that waits in the project, and how to settle each kind."""

from itertools import groupby

from whyledger.agents.orchestrator import waiting
from whyledger.agents.orchestrator.replies import Reply, joined, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers import open_items
from whyledger.answers.open_items import OpenItem, OpenType
from whyledger.ledger import quotes

LISTED_OF_EACH = 5

# A heading, and how to settle one. `{}` is the first one's reference.
_GROUPS: dict[OpenType, tuple[str, str]] = {
    "failed_publish": ("Not published", "Open the document to retry."),
    "conflict": ("Possible conflicts", "`/keep` asks about each."),
    "dependant": (
        "Resting on a changed decision",
        "`/keep` offers to keep, change or retract each.",
    ),
    "remote_change": ("Changed in Atlassian", "Open the document to pull the edits."),
    "failed_sync": ("Not checked", "Open the document to see why."),
    "stale": ("Stale documents", "`/refresh` offers to bring them up to date."),
    "review": ("To review", ""),
    "comment": ("Feedback to work in", ""),
    "revisit": ("To revisit", "`/outcome {0} X` or `/revisit {0} DAY` settles one."),
    "proposal": ("Proposed decisions", "Confirm or dismiss them in the inbox."),
    "question": ("Questions", "`/resolve {} ANSWER` closes one."),
    "no_reason": ("Without a reason", "`/because {} REASON` gives one."),
}


def what_is_open(turn: Turn, _: str) -> Reply:
    every = open_items.of(turn.tx, turn.access)
    groups = [_group(kind, list(items)) for kind, items in groupby(every, lambda x: x.type)]
    reply = joined(groups) + waiting.listed(turn)
    return reply if reply.text else saying("Nothing is open in this project.")


def _group(kind: OpenType, items: list[OpenItem]) -> Reply:
    heading, advice = _GROUPS[kind]
    top = saying(f"**{heading}** ({len(items):,}). {advice.format(items[0].ref)}".strip())
    if kind == "proposal":  # they quote sources, which can be forgotten
        return top
    lines = [_line(each) for each in items[:LISTED_OF_EACH]]
    if more := len(items[LISTED_OF_EACH:]):
        lines.append(saying(f"- and {more:,} more"))
    return top + joined(lines, "\n")


def _line(item: OpenItem) -> Reply:
    words = quotes.excerpt(item.subject, item.id)
    line = quoting("- **{}**: {}", item.ref, words) if item.ref else quoting("- “{}”", words)
    if item.other:
        other = quotes.excerpt(item.other.summary, item.other.decision_id)
        return quoting("{} ({}: {})", line.said, item.detail, other)
    return quoting("{} ({})", line.said, item.detail) if item.detail else line
