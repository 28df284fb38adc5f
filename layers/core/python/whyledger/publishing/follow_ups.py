"""A follow-up is a story's new issue, which leaves the one that was built alone."""

from typing import Any

from whyledger.publishing.publications import Row

PREFIX = "Follow-up: "
OPENING = "Follow-up to "


def as_story(row: Row, fields: dict[str, Any]) -> dict[str, Any]:
    """An issue's fields without what a follow-up has in front of its story."""
    if row.ticket.follows is None:
        return fields
    story = dict(fields)
    if summary := fields.get("summary"):
        story["summary"] = summary.removeprefix(PREFIX)
    match fields.get("description"):
        case {"content": [{"type": "panel"} as first, *rest]} as doc if OPENING in str(first):
            story["description"] = doc | {"content": rest}
    return story
