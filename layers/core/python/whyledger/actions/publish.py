"""What the PM does to publish an artifact. Nothing here reaches Atlassian: the workflow does."""

from typing import Any, Self

from pydantic import Field, model_validator

from whyledger.artifacts import approvers, citations, freshness, reviews, versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import markers
from whyledger.atlassian.issue_skills import Transition
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid, with_details
from whyledger.limits import Title
from whyledger.publishing import attempts, other_sites, publications, syncs, target_checks, targets
from whyledger.publishing.attempts import Attempt
from whyledger.publishing.problems import WayOut
from whyledger.publishing.publications import Row
from whyledger.publishing.target_checks import TargetCheck
from whyledger.publishing.target_choice import PLACE, target_config, target_of
from whyledger.publishing.targets import IssueKey, Target


class Answer(DeferredModel):
    """The PM's way out for one item."""

    item_id: Title
    action: WayOut
    key: IssueKey | None = Field(None, description="For `link`: the issue that is this item.")
    transition: Title | None = Field(
        None, description="For `close` and `reopen`: its name. Needed if there are several."
    )
    seen: Title | None = Field(
        None, description="The problem's. If another has taken its place, the answer is 409."
    )

    @model_validator(mode="after")
    def _only_a_link_has_a_key(self) -> Self:
        if (self.action == "link") != (self.key is not None):
            raise ValueError("give a key with the action link, and with no other")
        return self


def publish(locked: LockedArtifact, site: str, given: dict[str, Any] | None = None) -> None:
    if locked.artifact.status == "published" and other_sites.last_used(
        locked.tx, locked.artifact, site
    ):
        locked.update("still to be published on another site", status="approved")
    if locked.artifact.status == "published" and syncs.is_missing(locked.tx, locked.artifact):
        locked.update("no longer all on its site", status="approved")
    locked.require("publish")
    tx, artifact = locked.tx, locked.artifact
    require_current(tx, artifact)
    approvers.require_second_person(tx, artifact)
    config, destination = artifact.target_config, ""
    if artifact.publish_target != "none":
        target = _chosen_target(locked, site, given)
        config, destination = target.config(), targets.destination(site, target)
    attempts.save(tx, Attempt(artifact_id=artifact.artifact_id, site=site, destination=destination))
    reviews.insert(tx, artifact, "publish")
    locked.move("publish", "sent to publish", target_config=config)
    locked.wake("publish")


def require_current(tx: Tx, artifact: ArtifactRow) -> None:
    """Text that may state a changed decision, or what a source no longer says, waits for the PM."""
    from whyledger.documents import marks

    if stale := freshness.stale(tx, artifact):
        raise Conflict(
            f"“{artifact.title}” rests on {', '.join(each.ref for each in stale)}, since changed. "
            "Refresh it, or say that it still holds.",
            code="stale",
            stale=[each.model_dump(mode="json") for each in stale],
        )
    if refs := citations.gone(tx, [artifact])[artifact.artifact_id]:
        raise Conflict(
            f"“{artifact.title}” cites {', '.join(refs)}, where something has since been "
            "forgotten or edited out. Remove those quotations, or keep the words as your own.",
            code="stale",
            stale=[],
            forgotten=refs,
        )
    if left := marks.warnings(versions.get(tx, artifact, artifact.version).content):
        way_out = "Rewrite or keep what is marked, and approve that version."
        raise Conflict(" ".join([*left, way_out]), code="unfinished")


def retry(locked: LockedArtifact, site: str, given: dict[str, Any] | None = None) -> None:
    _require_failed(locked)
    publish(locked, site, given)


def settle(locked: LockedArtifact, site: str, answers: list[Answer]) -> None:
    """Record the PM's answers to unknown or stopped items, and go on publishing.

    A removed story stops nothing, so it can be closed after a publish that ended well, too.
    """
    if locked.artifact.status == "published" and all(x.action == "close" for x in answers):
        locked.update("taken up again to close issues", status="approved")
    else:
        _require_failed(locked)
    tx, artifact = locked.tx, locked.artifact
    if other := other_sites.last_used(tx, artifact, site):
        raise Conflict(
            f"These questions are about {targets.spoken(other)}, and you now publish to "
            f"{targets.spoken(site)}. Connect to that site again, or retry on this one.",
            code="other_site",
        )
    config = dict(artifact.target_config or {})
    rows = publications.at(tx, artifact, targets.destination(site, target_of(artifact)))
    for answer in answers:
        row = rows[answer.item_id] = _answered(rows, answer)
        publications.save(tx, [row])
        if answer.action == "create" and row.kind == "page":
            config["page_id"] = None
    locked.update(
        ", ".join(f"{answer.action} {answer.key or answer.item_id}" for answer in answers),
        jira_keys=[answer.key for answer in answers if answer.key],
    )
    publish(locked, site, config)


def ask_for_check(locked: LockedArtifact, site: str, given: dict[str, Any] | None = None) -> None:
    """Have the workflow find what would stop a publish to this target."""
    locked.require("publish")
    artifact = locked.artifact
    if artifact.publish_target == "none":
        raise Conflict("This document is sent nowhere, so it has no target to check.")
    check = TargetCheck(target_config=_chosen_target(locked, site, given).config())
    target_checks.save(locked.tx, artifact, check)
    locked.wake("publish")


def ask_for_comments(locked: LockedArtifact, site: str) -> None:
    """Have the workflow turn the page's open comments into a revision request."""
    locked.require("request_revision")
    attempt = attempts.get(locked.tx, locked.artifact)
    if (
        attempt is None
        or attempt.site != site
        or not page_id_of(locked.tx, locked.artifact, attempt)
    ):
        raise Conflict(
            "This document has no published Confluence page to take comments from.",
            code="not_published",
        )
    attempt.comments_asked_at = locked.artifact.updated_at
    attempts.save(locked.tx, attempt)
    locked.wake("publish")


def page_id_of(tx: Tx, artifact: ArtifactRow, attempt: Attempt) -> str | None:
    rows = publications.at(tx, artifact, attempt.destination).values()
    return next((row.external_id for row in rows if row.kind == "page"), None)


def _require_failed(locked: LockedArtifact) -> None:
    if (status := locked.artifact.status) != "publish_failed":
        raise Conflict(
            with_details(
                "Publishing is not waiting for an answer from you.", f"Its status is {status}."
            )
        )


def _chosen_target(locked: LockedArtifact, site: str, given: dict[str, Any] | None) -> Target:
    product = locked.artifact.publish_target
    config = target_config(locked.tx, locked.artifact, site, given)
    if not config:
        place = PLACE[product]
        raise Invalid(
            f"Say where to publish: give target_config.{place}, the {place}'s key.",
            code="no_target",
        )
    return targets.parse(product, config)


def _answered(rows: dict[str, Row], answer: Answer) -> Row:
    row = rows.get(answer.item_id)
    if row is None:
        raise Invalid(f"This document has no item {answer.item_id}.", code="no_such_item")
    problem = row.problem if row.state in ("unknown", "stopped") else None
    closings = (
        row.ticket.removal.transitions if row.state == "removed" and row.ticket.removal else []
    )
    ways_out = problem.ways_out if problem else ["close"] * bool(closings)
    if answer.action not in ways_out:
        offer = f"Its ways out are: {', '.join(ways_out)}." if ways_out else "It needs no answer."
        raise Conflict(f"“{row.title}” cannot be settled with {answer.action}. {offer}")
    if problem is None:
        return row.with_ticket(transition=_transition(row, closings, answer))
    if answer.seen not in (None, problem.seen):
        raise Conflict(f"The question about “{row.title}” has changed. Read it again.")
    if answer.action == "reopen":
        row = row.with_ticket(transition=_transition(row, problem.transitions, answer))
    if answer.action not in ("create", "link"):
        return row.but(answer=answer.action)
    fresh = row.relinked(answer.key).but(problem=None)
    if answer.action == "create":
        # A lost create stays in doubt, so that it is looked for once more before it is sent.
        had_issue = row.kind != "page" and row.external_id
        doubt = None if row.kind == "page" or had_issue else row.in_doubt
        marker = markers.new_marker() if had_issue else row.marker
        ticket = fresh.ticket if had_issue else row.ticket
        return fresh.but(
            answer="create", written=None, in_doubt=doubt, marker=marker, ticket=ticket
        )
    for other in rows.values():
        if other.external_id == answer.key and other is not row:
            raise Invalid(f"{answer.key} is already “{other.title}”.", code="key_in_use")
    return fresh.but(answer=None).to_be_reread()


def _transition(row: Row, offered: list[Transition], answer: Answer) -> Transition:
    wanted = (answer.transition or "").casefold()
    fitting = [each for each in offered if wanted in ("", each.name.casefold())]
    if len(fitting) != 1:
        names = [each.name for each in offered]
        raise Invalid(
            f"Say how to {answer.action} {row.external_id}. Jira offers: {', '.join(names)}.",
            code="choose_transition",
            transitions=names,
        )
    return fitting[0]
