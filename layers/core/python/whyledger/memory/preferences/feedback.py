"""What a user thought of something, kept across sessions."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field

from whyledger.db.database import Tx, jsonb
from whyledger.db.paging import Page, Window, page
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.limits import Title, storable
from whyledger.memory.preferences import retention, settings
from whyledger.memory.preferences.owner import PROJECT, Owner, checked
from whyledger.memory.preferences.statements import Label

RECALLED = 20

Rating = Literal["positive", "neutral", "negative", 1, 2, 3, 4, 5]
_OWN = "SELECT * FROM feedback WHERE user_id = %(user)s"


class NewFeedback(DeferredModel):
    entity_type: Label = Field(description="For a review, the artifact's type.")
    entity_id: Title
    rating: Rating
    notes: Annotated[str, AfterValidator(storable)] | None


class Feedback(NewFeedback):
    feedback_id: UUID
    session_id: UUID | None
    created_at: datetime
    used_at: datetime

    @property
    def text(self) -> str:
        return f"Rated an earlier {self.entity_type} {self.rating}: {self.notes or 'no notes'}"


def log_feedback(
    tx: Tx, owner: Owner, entity_type: str, entity_id: str, rating: Rating, notes: str | None = None
) -> Feedback:
    new = checked(
        NewFeedback, entity_type=entity_type, entity_id=entity_id, rating=rating, notes=notes
    )
    settings.require_long_term(tx, owner.user_id)
    saved = tx.one(
        Feedback,
        f"""INSERT INTO feedback (user_id, session_id, turn_id, entity_type, entity_id, rating,
                                 notes, created_at, used_at, project_id, agent)
           VALUES (%(user)s, %(session)s, %(turn)s, %(entity_type)s, %(entity_id)s, %(rating)s,
                   nullif(%(notes)s, ''), clock_timestamp(), %(now)s, {PROJECT}, %(agent)s)
           RETURNING *""",
        owner.params | new.model_dump() | {"rating": jsonb(new.rating)},
    )
    owner.announce(tx, "log_feedback", "Logged feedback", [saved.feedback_id])
    return saved


def recall_feedback(tx: Tx, owner: Owner, entity_type: str | None = None) -> list[Feedback]:
    """The latest, newest first."""
    found = []
    if settings.get(tx, owner.user_id).long_term:
        found = tx.all(
            Feedback,
            f"""{_OWN} AND entity_type = coalesce(%(type)s, entity_type)
                ORDER BY created_at DESC LIMIT {RECALLED}""",
            owner.params | {"type": entity_type.casefold() if entity_type else None},
        )
    ids = [each.feedback_id for each in found]
    retention.mark_used(tx, owner, "feedback", ids)
    owner.announce(tx, "recall_feedback", f"Feedback recalled: {len(ids)}", ids)
    return found


def listed(tx: Tx, user_id: str, window: Window) -> Page[Feedback]:
    return page(tx, Feedback, _OWN, {"user": user_id}, window, by=("created_at", "feedback_id"))


def delete(tx: Tx, user_id: str, feedback_id: UUID) -> None:
    sql = "DELETE FROM feedback WHERE user_id = %s AND feedback_id = %s"
    if not tx.run(sql, (user_id, feedback_id)):
        raise NotFound("There is no such feedback.")
