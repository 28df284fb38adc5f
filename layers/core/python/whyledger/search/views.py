"""A decision's views: its summary, its reason, each rejected option and so on, indexed one by one.

A resolved question has views too: its text and its answer. A view's `conversation` is the id of its
decision or question. No other search shows views.
"""

import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from whyledger.db.database import Tx, jsonb

SUMMARY, QUOTATION, OTHER, QUESTION = range(4)
"""A view's `position`. A summary names its successor, and a question the decision that answers it.
A quotation goes with its source."""

# A longer text is cut into views of about this size, and into no more than so many.
_VIEW_CHARS, _MOST_PIECES = 400, 8


@dataclass(frozen=True)
class View:
    text: str
    position: int = OTHER
    replaced_by: UUID | None = None


@dataclass(frozen=True)
class Match:
    """A decision with all that it replaced or answers, or a question that was only answered."""

    id: UUID
    score: float
    meaning: float | None
    """How near the question is, as a cosine. None if there are no vectors to compare."""
    coverage: float
    """The share of the question's words that it has, the rarer counting for more."""
    has_names: bool
    """It has every name and figure that the question has."""


@dataclass(frozen=True)
class Matches:
    best_first: list[Match]
    among: int
    """How many could have matched."""


def pieces(text: str | None) -> list[str]:
    width = max(_VIEW_CHARS, len(text or "") // (_MOST_PIECES - 1))
    return textwrap.wrap(text or "", width, break_on_hyphens=False)


def replace(tx: Tx, project_id: UUID, by_owner: Mapping[UUID, Sequence[View]]) -> None:
    """Give each decision or question just these views. One whose text stands keeps its vector."""
    wanted = [
        {"conversation": owner, **vars(view)}
        for owner, views in by_owner.items()
        for view in dict.fromkeys(views)
    ]
    tx.run(
        """WITH wanted AS (
               SELECT conversation, position, text, replaced_by
               FROM jsonb_populate_recordset(NULL::search_items, %(wanted)s)),
           known AS (
               SELECT item_id, conversation, position, text FROM search_items
               WHERE kind = 'view' AND conversation = ANY(%(owners)s)),
           removed AS (
               DELETE FROM search_items WHERE item_id = ANY(ARRAY(
                   SELECT item_id FROM known LEFT JOIN wanted w USING (conversation, position, text)
                   WHERE w.text IS NULL)))
           INSERT INTO search_items AS item (
               item_id, project_id, kind, text, at, conversation, position, valid, replaced_by)
           SELECT coalesce(item_id, gen_random_uuid()), %(project)s, 'view', text, now(),
               conversation, position, '{(,)}', replaced_by
           FROM wanted LEFT JOIN known USING (conversation, position, text)
           ON CONFLICT (item_id) DO UPDATE SET replaced_by = excluded.replaced_by
           WHERE item.replaced_by IS DISTINCT FROM excluded.replaced_by""",
        {"project": project_id, "owners": list(map(str, by_owner)), "wanted": jsonb(wanted)},
    )


def texts(tx: Tx, item_ids: Collection[UUID]) -> dict[UUID, str]:
    sql = "SELECT item_id, text FROM search_items WHERE item_id = ANY(%s)"
    return {row["item_id"]: row["text"] for row in tx.rows(sql, (list(item_ids),))}
