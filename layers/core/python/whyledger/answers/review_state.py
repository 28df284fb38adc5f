"""Where the review of an artifact's current version stands."""

from pydantic import Field

from whyledger.artifacts import review_requests
from whyledger.artifacts.approvers import Approvers
from whyledger.artifacts.review_requests import ReviewRequest
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.projects import people


class Participant(DeferredModel):
    user_id: str
    name: str


class ReviewState(DeferredModel):
    version: int
    authors: list[Participant]
    approved_by: list[Participant]
    requests: list[ReviewRequest]
    can_be_asked: list[Participant] = Field(description="Other members whose approval would count.")
    needs_two: bool = Field(description="All who could approve are authors, so two of them must.")
    refusal: str | None = Field(description="Why the caller's own approval would not count.")


def of(tx: Tx, artifact: ArtifactRow) -> ReviewState:
    approvers, caller = Approvers.of(tx, artifact), artifact.access.user_id
    names = {**people.names(tx, [*approvers.authors, *approvers.approved]), **approvers.reviewers}
    person = {user_id: Participant(user_id=user_id, name=name) for user_id, name in names.items()}
    in_review = artifact.status == "review"
    return ReviewState(
        version=artifact.version,
        authors=[person[each] for each in approvers.authors],
        approved_by=[person[each] for each in approvers.approved],
        requests=review_requests.of(tx, artifact),
        can_be_asked=[person[x] for x in approvers.awaited if in_review and x != caller],
        needs_two=in_review and approvers.needs_two,
        refusal=approvers.refusal(caller) if in_review else None,
    )
