"""Whose approval of a version counts. A project may want someone other than its authors."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from whyledger.artifacts import reviews, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.errors import Forbidden
from whyledger.projects import review_rules


@dataclass(frozen=True)
class Approvers:
    by_other: bool
    reviewers: Mapping[str, str]
    """The name of each member whose role may approve."""
    authors: Collection[str]
    approved: Collection[str]
    """Those who have approved it so far."""

    @classmethod
    def of(cls, tx: Tx, artifact: ArtifactRow) -> "Approvers":
        return cls(
            review_rules.get(tx, artifact.access).approval_by_other,
            review_rules.reviewers(tx, artifact.access),
            versions.authors(tx, artifact),
            reviews.approved_by(tx, artifact),
        )

    @property
    def needs_two(self) -> bool:
        """All who could approve are authors. With two approvals, nobody's changes pass unseen."""
        return self.by_other and len(self.reviewers) > 1 and not self._others

    @property
    def awaited(self) -> list[str]:
        """Those whose approval would count."""
        if self.needs_two:
            return [each for each in self.reviewers if not self._is_only_approver(each)]
        return self._others if self.by_other else list(self.reviewers)

    def is_settled_by(self, user_id: str) -> bool:
        return not self.needs_two or bool(self._standing - {user_id})

    def refusal(self, user_id: str) -> str | None:
        """Why this member's approval would not count, and what to do."""
        if user_id in self.awaited or user_id not in self.reviewers:
            return None
        ask = f"Ask {' or '.join(self.reviewers[each] for each in self.awaited[:3])} to review it."
        if self.needs_two:
            return f"You have approved this version, and it needs a second author's approval. {ask}"
        way_out = "Invite a reviewer, or have an owner turn that rule off."
        return (
            "You are an author of this version, and this project needs someone else's approval. "
            + (ask if self.awaited else f"No other member can give it. {way_out}")
        )

    @property
    def _others(self) -> list[str]:
        return [each for each in self.reviewers if each not in self.authors]

    @property
    def _standing(self) -> set[str]:
        return {each for each in self.approved if each in self.reviewers}

    def _is_only_approver(self, user_id: str) -> bool:
        return self._standing == {user_id}


def require_second_person(tx: Tx, artifact: ArtifactRow) -> None:
    """Whoever has the writer change a text may approve the result, but not also send it unseen."""
    me = artifact.access.user_id
    if not review_rules.get(tx, artifact.access).approval_by_other:
        return
    verdicts = (x for x in reviews.of(tx, artifact) if x.version_reviewed == artifact.version)
    involved = {versions.get(tx, artifact, artifact.version).acted_by}
    involved |= {each.acted_by for each in verdicts}
    # An author's own approval is from before the rule, and stands.
    if involved == {me} and me not in versions.authors(tx, artifact):
        raise Forbidden(
            "You asked for this version's changes and approved it, and this project needs a "
            "second person. Ask its author or another editor to publish it.",
            code="own_version",
        )
