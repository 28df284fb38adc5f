"""The lines of a status update: what came of a stretch of time, and what is still open.

It is written to be sent, so it holds no feedback, comment or unconfirmed proposal.
"""

from collections.abc import Collection, Sequence
from uuid import UUID

from whyledger import moments
from whyledger.answers import changes, log_lines, open_items
from whyledger.answers.changes import ProjectChange
from whyledger.answers.reversals import Reversal
from whyledger.artifacts import store
from whyledger.artifacts.coverage import covers_question
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.documents.prose import as_line, escaped, plain, sentence
from whyledger.documents.reports import KeyedLine, section
from whyledger.ledger import decision_log, questions
from whyledger.ledger.decisions import Decision

MOST_LISTED = 100

_OPEN = {
    "question": "Open question",
    "conflict": "Conflict",
    "dependant": "To look at again",
    "revisit": "Due for a revisit",
    "review": "Waiting for review",
    "stale": "Out of date",
}
_MILESTONES = {"published": "published", "approved": "approved", "written": "drafted"}
Items = list[tuple[str, str]]


def update_lines(
    tx: Tx, update: ArtifactRow, held: Sequence[Decision], ended: Sequence[Reversal]
) -> list[KeyedLine]:
    """`held` and `ended` are all that it covers. What was done and taken back again is no news."""
    access, tags = update.access, update.tags
    news = changes.since(tx, access, update.since)

    def having(*actions: str) -> set[UUID]:
        return {each.id for each in news if each.action in actions}

    gone, answered = having("replaced", "retracted", "deferred"), having("resolved")
    reversed_ = [each for each in ended if each.old.decision_id in gone]
    new = having("decided", "restored") - {x.new.decision_id for x in reversed_ if x.new}
    every = [*held, *(each.old for each in ended)]
    amended = _amended(tx, update, having("amended"))
    reworded = amended["summary"] - having("decided")
    asked = [each for each in questions.all_in(tx, access) if covers_question(tags, each)]
    documents = [
        each
        for each in store.all_in(tx, access)
        if each.artifact_type != "status_update" and (not tags or {*tags} & {*each.tags})
    ]
    parts: dict[str, Items] = {
        "Decided": [(x.ref, log_lines.in_force(x)) for x in held if x.decision_id in new],
        "Reversed": log_lines.replacements(reversed_),
        "Retracted and deferred": log_lines.retractions(reversed_),
        "Reworded": [(x.ref, log_lines.in_force(x)) for x in held if x.decision_id in reworded],
        "Outcomes": [
            (x.ref, log_lines.outcome(x))
            for x in every
            if x.outcome and x.decision_id in amended["outcome"]
        ],
        "Answered": [
            (x.ref, f"**{x.ref}** {plain(x.text)} {sentence(x.answer or 'Closed with no answer')}")
            for x in asked
            if not x.open and x.question_id in answered
        ],
        "Documents": _documents(news, documents),
    }
    lines = [
        line
        for heading, items in parts.items()
        if items
        for line in section(heading.split()[0], heading, _capped(items), "")
    ]
    covered = {x.decision_id for x in every} | {x.question_id for x in asked}
    still_open = _open(tx, update, covered | {each.artifact_id for each in documents})
    return [
        *(lines or [("title none", "Nothing changed.")]),
        *section("open", "Still open", _capped(still_open), "Nothing is open."),
    ]


def _amended(tx: Tx, update: ArtifactRow, ids: Collection[UUID]) -> dict[str, set[UUID]]:
    """The decisions whose wording, and those whose outcome, changed in its time."""
    found: dict[str, set[UUID]] = {"summary": set(), "outcome": set()}
    for decision_id in ids:
        for step in decision_log.log(tx, update.access, decision_id):
            if not update.since or step.at >= update.since:
                for name in found.keys() & step.changed:
                    found[name].add(decision_id)
    return found


def _documents(news: Sequence[ProjectChange], documents: Sequence[ArtifactRow]) -> Items:
    """The furthest that each has come."""
    days = {(each.id, each.action): each.at for each in news}
    items = []
    for row in (each for each in documents if each.status != "rejected"):
        if action := next((x for x in _MILESTONES if (row.artifact_id, x) in days), None):
            day = moments.day_of(days[row.artifact_id, action])
            imported = action == "written" and row.created_by == "pm_edit"
            what = "brought in" if imported else _MILESTONES[action]
            items.append((str(row.artifact_id), f"**{plain(row.title)}** was {what} on {day}."))
    return items


def _open(tx: Tx, update: ArtifactRow, covered: Collection[UUID]) -> Items:
    every = open_items.of(tx, update.access)
    items = [
        (f"{each.type}:{each.id}", f"*{_OPEN[each.type]}:* {as_line(escaped(each.summary))}")
        for each in every
        if each.type in _OPEN and each.id in covered
    ]
    if waiting := sum(each.type == "proposal" for each in every) * (not update.tags):
        items.append(("proposals", f"*Proposed decisions to confirm:* {waiting:,}."))
    return list(dict(items).items())


def _capped(items: Items) -> Items:
    more = len(items) - MOST_LISTED
    return (
        [("more", f"{more:,} earlier ones are not listed."), *items[more:]] if more > 0 else items
    )
