"""All that waits for someone in a project. It is derived, so settling a thing removes it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal, get_args
from uuid import UUID

from pydantic import Field

from whyledger.answers import conflicts, dependants
from whyledger.artifacts import freshness, lifecycle, review_requests, reviews, store, threads
from whyledger.artifacts.freshness import CountedLag
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import decision_log, decisions, questions, statements
from whyledger.ledger.decisions import Decision, DecisionRef
from whyledger.ledger.parts import shortened
from whyledger.ledger.statements import Statement
from whyledger.projects.access import Access
from whyledger.publishing import syncs
from whyledger.sources import sources
from whyledger.sources.inbox import Inbox

OpenType = Literal[
    "failed_publish",
    "conflict",
    "dependant",
    "remote_change",
    "stale",
    "review",
    "comment",
    "failed_sync",
    "revisit",
    "proposal",
    "question",
    "no_reason",
]
"""The most pressing first."""

SUBJECT_CHARS = 300
NAMED_REFS = 5
_CHANGED = {"active": "reworded", "superseded": "replaced"}


class OpenItem(DeferredModel):
    type: OpenType
    id: UUID = Field(description="Of the decision, question, proposal or artifact.")
    ref: str | None
    subject: str = Field(description="Its wording or title, shortened.")
    detail: str | None = Field(description="Why it is open. It quotes nobody.")
    other: DecisionRef | None = Field(description="What a decision conflicts with, or rests on.")
    summary: str = Field(description="All of that in one line.")


class OpenItems(Page[OpenItem]):
    counts: dict[str, int] = Field(description="Of each type that has any, over all pages.")


def of(tx: Tx, access: Access) -> list[OpenItem]:
    found = [*_decisions(tx, access), *_artifacts(tx, access)]
    for each in questions.all_in(tx, access, only_open=True):
        whose = each.assigned_to_name and f"For {each.assigned_to_name}"
        found.append(_item("question", each.question_id, each.ref, each.text, whose))
    inbox = Inbox.read(tx, access)
    found += _disowned(tx, access, inbox)
    waiting = inbox.having("open")
    found += [_item("proposal", x.proposal_id, None, x.summary) for x in waiting]
    return sorted(found, key=lambda item: get_args(OpenType).index(item.type))


def listed(tx: Tx, access: Access, window: Window) -> OpenItems:
    every = of(tx, access)
    return OpenItems(**vars(page_of(every, window)), counts=Counter(each.type for each in every))


def _decisions(tx: Tx, access: Access) -> Iterator[OpenItem]:
    for pair in conflicts.in_brief(tx, access):
        how = "Was turned down by" if pair.turned_down else "May conflict with"
        yield _decision("conflict", pair.newer, f"{how} {pair.older.ref}", pair.older)
    for each in dependants.unanswered(tx, access):
        status = each.rests_on.status
        verb = "Rests on" if each.link == "recorded" else "May rest on"
        detail = f"{verb} the {_CHANGED.get(status, status)} {each.rests_on.ref}"
        yield _decision("dependant", each, detail, each.rests_on)
    for due in decisions.to_revisit(tx, access, datetime.now(UTC).date()):
        verb = "To revisit on" if due.status == "active" else "Deferred until"
        yield _decision("revisit", due, f"{verb} {due.revisit_on}")
    unexplained = statements.without_reason(tx, access)
    for held in statements.in_project(tx, access):
        if held.decision_id in unexplained:
            yield _decision("no_reason", held, None)


def _disowned(tx: Tx, access: Access, inbox: Inbox) -> Iterator[OpenItem]:
    """Until it is changed or retracted, or the PM has revisited it since its source changed."""
    for decision_id, row in inbox.disowned().items():
        since = sources.versions(tx, access, row.source_id)[0].created_at if row.source_id else None
        steps = decision_log.steps(tx, access, decision_id)
        if since and not any(x.action == "amended" and x.timestamp > since for x in steps):
            detail = f"{row.ref} now says that it is {row.standing}"
            yield _decision("revisit", decisions.get(tx, access, decision_id), detail)


def _artifacts(tx: Tx, access: Access) -> Iterator[OpenItem]:
    rows = [each for each in store.all_in(tx, access) if not lifecycle.is_busy(each.stage)]
    lags, to_do = freshness.counted(tx, rows), reviews.to_do_counts(tx, access)
    requests, talk = review_requests.open_in(tx, access), threads.open_in(tx, access)
    changed = syncs.changed(tx, rows)
    for row in rows:
        if row.status == "publish_failed":
            yield _artifact("failed_publish", row, f"Version {row.version} was not published")
        if what := changed[row.artifact_id].text():
            yield _artifact("remote_change", row, what)
        if changed[row.artifact_id].failed:
            yield _artifact(
                "failed_sync", row, f"{row.publish_target.title()} could not be checked"
            )
        if behind := _behind(lags[row.artifact_id]):
            yield _artifact("stale", row, behind)
        if row.status == "review":
            asked = [x.reviewer_name for x in requests[row.artifact_id] if x.state == "waiting"]
            by = f" by {_named(asked)}" if asked else ""
            yield _artifact("review", row, f"Version {row.version} waits for review{by}")
        elif row.stage == lifecycle.FAILED_DRAFT:
            yield _artifact("review", row, "The draft failed")
        counts = {
            "Requests for changes still to work in": to_do.get(row.artifact_id),
            "Open comments": len(talk[row.artifact_id]),
        }
        remarks = ". ".join(f"{what}: {count}" for what, count in counts.items() if count)
        if row.status != "rejected" and remarks:
            yield _artifact("comment", row, remarks)


def _behind(lag: CountedLag) -> str:
    causes = {
        "Changed": [each.ref for each in lag.stale],
        "Answered or reopened": [each.ref for each in lag.answered],
        "Forgotten or edited out": lag.forgotten,
    }
    return ". ".join(f"{cause}: {_named(refs)}" for cause, refs in causes.items() if refs)


def _named(refs: Sequence[str]) -> str:
    more = len(refs) - NAMED_REFS
    return ", ".join(refs[:NAMED_REFS]) + (f" and {more} more" if more > 0 else "")


def _decision(
    kind: OpenType,
    decision: Decision | Statement,
    detail: str | None,
    other: DecisionRef | Statement | None = None,
) -> OpenItem:
    named = None
    if other:
        summary = shortened(
            other.statement if isinstance(other, Decision | Statement) else other.summary,
            SUBJECT_CHARS,
        )
        named = DecisionRef(decision_id=other.decision_id, ref=other.ref, summary=summary)
    return _item(kind, decision.decision_id, decision.ref, decision.statement, detail, named)


def _artifact(kind: OpenType, row: ArtifactRow, detail: str) -> OpenItem:
    return _item(kind, row.artifact_id, None, row.title, detail)


def _item(
    kind: OpenType,
    subject_id: UUID,
    ref: str | None,
    words: str,
    detail: str | None = None,
    other: DecisionRef | None = None,
) -> OpenItem:
    subject = shortened(words, SUBJECT_CHARS)
    why = f"{detail}: {other.summary}" if other else detail
    summary = (f"{ref}: " if ref else "") + subject + (f" ({why})" if why else "")
    return OpenItem(
        type=kind,
        id=subject_id,
        ref=ref,
        subject=subject,
        detail=detail,
        other=other,
        summary=summary,
    )
