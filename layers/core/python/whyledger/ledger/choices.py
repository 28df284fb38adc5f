"""The buttons of a session's replies, and the questions among them that nobody has answered."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.ledger import renderer
from whyledger.ledger.parts import Text, phrase


@dataclass(frozen=True)
class Offer:
    label: Text | str
    action: BaseModel
    on_page: bool = True
    """False if a decision's card offers it."""
    sources: frozenset[UUID] = frozenset()
    """What a model's words in the action came from. The option is withdrawn if one goes."""


@dataclass(frozen=True)
class Choice:
    """Options that exclude one another. It keeps its id when it is offered again."""

    offers: Sequence[Offer]
    asked: Text | None = None
    """The question that they answer, if the PM is asked one."""
    listed: bool = False
    """They are the controls on one item of a list."""
    held: bool = False
    """The reply has no room for it, so it is stored and not shown."""
    choice_id: UUID = field(default_factory=uuid4)

    @property
    def texts(self) -> list[Text | str | None]:
        return [self.asked, *(offer.label for offer in self.offers)]


class StoredOffer(DeferredModel):
    label: Text
    action: Any
    source_ids: frozenset[UUID]


class Unanswered(DeferredModel):
    choice_id: UUID
    turn_id: UUID
    offered_at: datetime
    asked: Text
    offers: list[StoredOffer]
    was_shown: bool


def insert(tx: Tx, turn_id: UUID, choice: Choice) -> None:
    asked = jsonb(choice.asked) if choice.asked is not None else None
    for offer in choice.offers:
        tx.run(
            """INSERT INTO turn_options (turn_id, choice_id, position, label, action, on_page,
                                         source_ids, asked, listed, held)
               SELECT %s, %s, count(*), %s, %s, %s, %s, %s, %s, %s
               FROM turn_options WHERE turn_id = %s AND held = %s""",
            (turn_id, choice.choice_id, jsonb(phrase("{}", offer.label)), jsonb(offer.action),
             offer.on_page, list(offer.sources), asked, choice.listed, choice.held,
             turn_id, choice.held),
        )  # fmt: skip


def unanswered(tx: Tx, session_id: UUID) -> list[Unanswered]:
    """The session's questions as they were first asked, the latest first."""
    rows = tx.rows(
        """SELECT choice_id, turn_id, finished_at AS offered_at, (array_agg(asked))[1] AS asked,
               jsonb_agg(jsonb_build_object(
                   'label', label, 'action', action, 'source_ids', source_ids) ORDER BY position)
                   AS offers,
               EXISTS (SELECT FROM turn_options WHERE choice_id = o.choice_id AND NOT held)
                   AS was_shown
           FROM turn_options o JOIN turns USING (turn_id)
           WHERE session_id = %s AND status = 'done' AND asked IS NOT NULL
             AND NOT EXISTS (SELECT FROM turn_options WHERE choice_id = o.choice_id AND chosen)
           GROUP BY choice_id, turn_id, turn_number, finished_at HAVING every(action IS NOT NULL)
           ORDER BY turn_number DESC, min(position)""",
        (session_id,),
    )
    first = {row["choice_id"]: row for row in rows}
    return [Unanswered(**row) for row in renderer.filled(tx, list(first.values()))]


def on_offer(tx: Tx, session_id: UUID, turn_numbers: range) -> list[Any]:
    """The actions of these turns' options that nobody has picked, the latest turn's first."""
    return tx.values(
        """SELECT action FROM turn_options JOIN turns USING (turn_id)
           WHERE session_id = %s AND turn_number = ANY(%s) AND NOT chosen AND action IS NOT NULL
           ORDER BY turn_number DESC, position""",
        (session_id, list(turn_numbers)),
    )


def reopen(tx: Tx, option_id: UUID | None) -> None:
    """A pick that could not be carried out leaves its choice open."""
    if option_id:
        tx.run("UPDATE turn_options SET chosen = false WHERE option_id = %s", (option_id,))
