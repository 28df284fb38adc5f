"""Record an issue's fields as seen, once they are adopted or pulled into the document."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from whyledger.publishing import changes
from whyledger.publishing.fingerprints import fingerprints, is_points
from whyledger.publishing.publications import Row, Write

if TYPE_CHECKING:
    from whyledger.publishing.items import Item


def as_seen(row: Row, item: Item, parent: str | None, fields: dict[str, Any]) -> Row:
    """The row of an issue whose `fields` the document words as `item`, under the epic `parent`.

    Publishing then stops at none of these values, and sends only what the document changes.
    """
    ours = {
        "summary": item.title,
        "description": item.body,
        "parent": parent and {"key": parent},
        **{field_id: item.points for field_id in fields if is_points(field_id)},
    }
    theirs = {field_id: fields[field_id] for field_id in ours if field_id in fields}
    write = Write(
        digest=changes.digest(item, parent),
        fields=fingerprints(theirs),
        ours=fingerprints({field_id: ours[field_id] for field_id in theirs}),
    )
    ticket = row.ticket
    if row.written is None:
        priority = (fields.get("priority") or {}).get("name", item.priority)
        ticket = ticket.but(
            adopted_blockers=item.blocked_by,
            stated=item.stated,
            own_labels=item.labels,
            priority=priority,
        )
    return row.but(ticket=ticket).arrived(write)
