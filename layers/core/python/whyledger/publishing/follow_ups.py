"""A follow-up is a story's new issue, which leaves the one that was built alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from whyledger.limits import TITLE_CHARS
from whyledger.publishing import change_notes
from whyledger.publishing.change_notes import ChangeNote
from whyledger.publishing.fingerprints import fingerprints
from whyledger.publishing.publications import Row

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

_PREFIX = "Follow-up: "
_OPENING = "Follow-up to "
_APART = "~"


def as_follow_up(item: Item, key: str, note: ChangeNote) -> Item:
    """The whole story, under what changed. The points were for all of it, so it gets none."""
    assert isinstance(item.body, dict)
    opening = f"{_OPENING}{key}, which is left as it was built. The story as it is now is below."
    content = [change_notes.paragraph(opening), *note.nodes()]
    preface = {"type": "panel", "attrs": {"panelType": "info"}, "content": content}
    fits = len((_PREFIX + item.title).encode("utf-16-le")) <= 2 * TITLE_CHARS
    body = item.body | {"content": [preface, *item.body["content"]]}
    return item.model_copy(
        update={"title": _PREFIX * fits + item.title, "body": body, "points": None}
    )


def as_story(row: Row, fields: dict[str, Any]) -> dict[str, Any]:
    """An issue's fields without what a follow-up has in front of its story."""
    if row.ticket.follows is None:
        return fields
    story = dict(fields)
    if summary := fields.get("summary"):
        story["summary"] = summary.removeprefix(_PREFIX)
    if description := fields.get("description"):
        rest = [node for node in description["content"] if not _is_preface(node)]
        story["description"] = description | {"content": rest}
    return story


def _is_preface(node: dict[str, Any]) -> bool:
    return node["type"] == "panel" and next(change_notes.lines_of(node), "").startswith(_OPENING)


def id_apart(item_id: str, key: str | None) -> str:
    """The item id of an issue that was its story's, and that another has taken over from."""
    return f"{item_id}{_APART}{key}"


def followed(row: Row, rows: Mapping[str, Row]) -> Row | None:
    """The row of the issue that this one is a follow-up to."""
    follows = row.ticket.follows
    return rows.get(id_apart(row.item_id.partition(_APART)[0], follows.key)) if follows else None


def is_taken_back(item: Item, digest: str, built: Row) -> bool:
    """Whether the story says again what the issue before its follow-up says."""
    if built.holds(digest) and built.written and not built.written.declined:
        return True
    ours = fingerprints({"summary": item.title, "description": item.body})
    then = built.written.fields | built.written.ours if built.written else {}
    return ours.items() <= then.items()
