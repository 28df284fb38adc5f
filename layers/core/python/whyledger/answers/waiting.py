"""What waits for one person, over all their projects. It is derived, as `open_items` is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, get_args
from uuid import UUID

from pydantic import Field

from whyledger.answers import changes, proposals
from whyledger.answers.open_items import SUBJECT_CHARS
from whyledger.artifacts import lifecycle, review_requests, reviews, store, threads, versions
from whyledger.artifacts.approvers import Approvers
from whyledger.artifacts.review_requests import ReviewRequest
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.threads import Thread
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.deferred import DeferredModel
from whyledger.ledger import questions
from whyledger.ledger.parts import shortened
from whyledger.projects import members, review_rules
from whyledger.projects.access import Access, granted

WaitingType = Literal[
    "review", "question", "comment", "reassign", "failed_publish", "feedback", "publish", "proposal"
]
"""What holds up another person comes first."""


class WaitingItem(DeferredModel):
    type: WaitingType
    project_id: UUID
    project: str
    id: UUID = Field(description="Of the artifact or question; for proposals, of the project.")
    ref: str | None = Field(description="A question's.")
    subject: str = Field(description="Its wording or title, shortened.")
    detail: str = Field(description="Why it waits for the caller, and who it comes from.")
    summary: str = Field(description="All of that in one line.")


class Unseen(DeferredModel):
    project_id: UUID
    project: str
    count: int


class WaitingList(Page[WaitingItem]):
    total: int = Field(description="On all pages.")
    unseen: list[Unseen] = Field(description="Others' changes since the caller last looked.")


def listed(tx: Tx, user_id: str, window: Window) -> WaitingList:
    accesses = sorted(granted(tx, user_id), key=lambda each: (each.project, each.project_id))
    every = [item for each in accesses if each.allows("reviewer") for item in _of(tx, each)]
    every.sort(key=lambda item: get_args(WaitingType).index(item.type))
    unseen = [
        Unseen(project_id=each.project_id, project=each.project, count=count)
        for each in accesses
        if (count := changes.unseen_count(tx, each))
    ]
    return WaitingList(**vars(page_of(every, window)), total=len(every), unseen=unseen)


def _of(tx: Tx, access: Access) -> Iterator[WaitingItem]:
    team = {each.user_id: each.role for each in members.of(tx, access)}
    yield from _questions(tx, access, team)
    yield from _artifacts(tx, access, team)
    if access.allows("editor") and (count := len(proposals.open_in(tx, access))):
        detail = f"{count:,} to confirm or dismiss"
        yield _item("proposal", access, access.project_id, "Proposed decisions", detail)


def _falls_to(access: Access, team: Mapping[str, str], people: Sequence[str | None]) -> bool:
    """A task is for those of these people who can still edit, or else for the owners."""
    able = [each for each in people if team.get(each or "") in ("editor", "owner")]
    return access.user_id in able if able else access.role == "owner"


def _questions(tx: Tx, access: Access, team: Mapping[str, str]) -> Iterator[WaitingItem]:
    for each in questions.all_in(tx, access, only_open=True):
        kind: WaitingType = "question"
        if each.assigned_to == access.user_id:
            is_own = each.assigned_by == access.user_id
            detail = "You took it" if is_own else f"{each.assigned_by_name} assigned it to you"
        elif each.lapsed_for and _falls_to(access, team, [each.assigned_by]):
            kind, detail = "reassign", f"{each.lapsed_for} can no longer answer it"
        elif (
            not (each.assigned_to or each.lapsed_for)
            and team.get(each.asked_by) not in ("editor", "owner")
            and access.allows("editor")
        ):
            detail = f"{each.asked_by_name} asked, and nobody has it yet"
        else:
            continue
        yield _item(kind, access, each.question_id, each.text, detail, each.ref)


def _artifacts(tx: Tx, access: Access, team: Mapping[str, str]) -> Iterator[WaitingItem]:
    requests, talk = review_requests.open_in(tx, access), threads.open_in(tx, access)
    to_do, authors = reviews.to_do_counts(tx, access), versions.authors_in(tx, access)
    by_other = review_rules.get(tx, access).approval_by_other
    reviewers = review_rules.reviewers(tx, access)
    written = {key for key, people in authors.items() if _falls_to(access, team, people)}
    for row in store.unwritten_or(tx, access, {*written, *requests, *talk}):
        if row.status == "rejected" or lifecycle.is_busy(row.stage):
            continue
        key = row.artifact_id
        is_mine = _falls_to(access, team, authors.get(key, [row.requested_by]))
        found: list[tuple[WaitingType, str]] = []
        if row.status == "review":
            # Without the rule, no query for each document is needed.
            awaited = Approvers.of(tx, row).awaited if by_other else list(reviewers)
            found += _review(row, requests[key], awaited, team, is_mine=is_mine)
        if unanswered := [x for x in talk[key] if _is_to_answer(x, access.user_id, is_mine)]:
            names = dict.fromkeys(each.comments[-1].written_by_name for each in unanswered)
            found.append(("comment", f"Comments from {', '.join(names)}: {len(unanswered)}"))
        if is_mine and (count := to_do.get(key)):
            found.append(("feedback", f"Requests for changes still to work in: {count}"))
        if is_mine and row.status == "approved":
            found.append(("publish", f"Version {row.version} is approved"))
        if is_mine and row.status == "publish_failed":
            found.append(("failed_publish", f"Version {row.version} was not published"))
        if is_mine and row.stage == lifecycle.FAILED_DRAFT:
            found.append(("review", "The draft failed"))
        yield from (_item(kind, access, key, row.title, detail) for kind, detail in found)


def _review(
    row: ArtifactRow,
    requests: Sequence[ReviewRequest],
    awaited: Sequence[str],
    team: Mapping[str, str],
    *,
    is_mine: bool,
) -> Iterator[tuple[WaitingType, str]]:
    me = row.access.user_id
    # Whoever was asked may since have left, or have become an author.
    able = [each for each in requests if each.reviewer in awaited]
    unable = [each for each in requests if each not in able and each.state != "approve"]
    for each in able:
        if each.reviewer == me:
            yield "review", f"{each.asked_by_name} asks you to review version {row.version}"
    if able:
        return
    if unable and _falls_to(row.access, team, [each.asked_by for each in unable]):
        names = ", ".join(each.reviewer_name for each in unable)
        yield "reassign", f"{names} can no longer approve it"
    elif is_mine:
        step = "waits for review" if me in awaited else "needs someone else's approval"
        yield "review", f"Version {row.version} {step}"


def _is_to_answer(thread: Thread, user_id: str, is_author: bool) -> bool:
    writers = [each.written_by for each in thread.comments]
    return writers[-1] != user_id and (is_author or user_id in writers)


def _item(
    kind: WaitingType, access: Access, key: UUID, words: str, detail: str, ref: str | None = None
) -> WaitingItem:
    subject = shortened(words, SUBJECT_CHARS)
    return WaitingItem(
        type=kind,
        project_id=access.project_id,
        project=access.project,
        id=key,
        ref=ref,
        subject=subject,
        detail=detail,
        summary=(f"{ref}: " if ref else "") + f"{subject} ({detail})",
    )
