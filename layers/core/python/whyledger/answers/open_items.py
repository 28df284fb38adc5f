"""All that waits for someone in a project. It is derived, so settling a thing removes it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, get_args
from uuid import UUID

from pydantic import Field

from whyledger import moments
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
from whyledger.publishing.remote import Changed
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


class OpenCounts(DeferredModel):
    counts: dict[OpenType, int] = Field(description="Of each type that has any.")


def of(tx: Tx, access: Access) -> list[OpenItem]:
    return list(_Project(tx, access).items())


def listed(tx: Tx, access: Access, window: Window, kind: OpenType | None = None) -> Page[OpenItem]:
    """Nothing beyond the page is worked out."""
    return page_of(_Project(tx, access).items(kind), window)


def counts(tx: Tx, access: Access) -> OpenCounts:
    return OpenCounts(counts=Counter(each.type for each in of(tx, access)))


class _Project:
    """One reading of a project. What several types need is read once, when the first needs it."""

    def __init__(self, tx: Tx, access: Access) -> None:
        self.tx, self.access = tx, access

    def items(self, only: OpenType | None = None) -> Iterator[OpenItem]:
        finders: dict[OpenType, Callable[[], Iterator[OpenItem]]] = {
            "failed_publish": self._failed_publishes,
            "conflict": self._conflicts,
            "dependant": self._dependants,
            "remote_change": self._remote_changes,
            "stale": self._stale,
            "review": self._reviews,
            "comment": self._comments,
            "failed_sync": self._failed_syncs,
            "revisit": self._revisits,
            "proposal": self._proposals,
            "question": self._questions,
            "no_reason": self._unexplained,
        }
        for kind in [only] if only else get_args(OpenType):
            yield from finders[kind]()

    def _failed_publishes(self) -> Iterator[OpenItem]:
        for row in store.with_status(self.tx, self.access, "publish_failed"):
            yield _artifact("failed_publish", row, f"Version {row.version} was not published")

    def _conflicts(self) -> Iterator[OpenItem]:
        for pair in conflicts.in_brief(self.tx, self.access):
            how = "Was turned down by" if pair.turned_down else "May conflict with"
            yield _decision("conflict", pair.newer, f"{how} {pair.older.ref}", pair.older)

    def _dependants(self) -> Iterator[OpenItem]:
        for each in dependants.in_brief(self.tx, self.access):
            ground = each.rests_on
            verb = "Rests on" if each.link == "recorded" else "May rest on"
            detail = f"{verb} the {_CHANGED.get(ground.status, ground.status)} {ground.ref}"
            yield _decision("dependant", each.decision, detail, ground)

    def _remote_changes(self) -> Iterator[OpenItem]:
        for row in self._artifacts:
            if what := self._synced[row.artifact_id].text():
                yield _artifact("remote_change", row, what)

    def _stale(self) -> Iterator[OpenItem]:
        lags = freshness.counted(self.tx, self._artifacts)
        for row in self._artifacts:
            if behind := _behind(lags[row.artifact_id]):
                yield _artifact("stale", row, behind)

    def _reviews(self) -> Iterator[OpenItem]:
        requests = review_requests.open_in(self.tx, self.access)
        for row in self._artifacts:
            if row.status == "review":
                asked = [x.reviewer_name for x in requests[row.artifact_id] if x.state == "waiting"]
                by = f" by {_named(asked)}" if asked else ""
                yield _artifact("review", row, f"Version {row.version} waits for review{by}")
            elif row.stage == lifecycle.FAILED_DRAFT:
                yield _artifact("review", row, "The draft failed")

    def _comments(self) -> Iterator[OpenItem]:
        to_do = reviews.to_do_counts(self.tx, self.access)
        talk = threads.open_in(self.tx, self.access)
        for row in self._artifacts:
            waiting = {
                "Requests for changes still to work in": to_do.get(row.artifact_id),
                "Open comments": len(talk[row.artifact_id]),
            }
            remarks = ". ".join(f"{what}: {count}" for what, count in waiting.items() if count)
            if row.status != "rejected" and remarks:
                yield _artifact("comment", row, remarks)

    def _failed_syncs(self) -> Iterator[OpenItem]:
        for row in self._artifacts:
            if self._synced[row.artifact_id].failed:
                detail = f"{row.publish_target.title()} could not be checked"
                yield _artifact("failed_sync", row, detail)

    def _revisits(self) -> Iterator[OpenItem]:
        """One that its source disowns stays until it is changed, retracted or revisited."""
        tx, access = self.tx, self.access
        for due in decisions.to_revisit(tx, access, moments.current_day()):
            verb = "To revisit on" if due.status == "active" else "Deferred until"
            yield _decision("revisit", due, f"{verb} {due.revisit_on}")
        for decision_id, row in self._inbox.disowned().items():
            since = row.source_id and sources.versions(tx, access, row.source_id)[0].created_at
            steps = decision_log.steps(tx, access, decision_id)
            if since and not any(x.action == "amended" and x.timestamp > since for x in steps):
                detail = f"{row.ref} now says that it is {row.standing}"
                yield _decision("revisit", decisions.get(tx, access, decision_id), detail)

    def _proposals(self) -> Iterator[OpenItem]:
        for each in self._inbox.having("open"):
            yield _item("proposal", each.proposal_id, None, each.summary)

    def _questions(self) -> Iterator[OpenItem]:
        for each in questions.all_in(self.tx, self.access, only_open=True):
            whose = each.assigned_to_name and f"For {each.assigned_to_name}"
            yield _item("question", each.question_id, each.ref, each.text, whose)

    def _unexplained(self) -> Iterator[OpenItem]:
        for each in statements.in_project(self.tx, self.access):
            if each.status == "active" and not each.reasoning:
                yield _decision("no_reason", each, None)

    @cached_property
    def _artifacts(self) -> list[ArtifactRow]:
        return [x for x in store.all_in(self.tx, self.access) if not lifecycle.is_busy(x.stage)]

    @cached_property
    def _synced(self) -> Mapping[UUID, Changed]:
        return syncs.changed(self.tx, self._artifacts)

    @cached_property
    def _inbox(self) -> Inbox:
        return Inbox.waiting(self.tx, self.access)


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
    other: Statement | None = None,
) -> OpenItem:
    named = None
    if other:
        summary = shortened(other.statement, SUBJECT_CHARS)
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
