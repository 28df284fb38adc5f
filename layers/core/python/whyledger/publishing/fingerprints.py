"""Hashes of Jira fields that are equal whether we wrote the value or Jira gave it back."""

from itertools import groupby
from typing import Any

from whyledger.atlassian.markers import digest

EMPTY = digest(None)
# Jira adds ids and layout attributes of its own, and joins neighbouring text, on saving.
_MEANINGFUL = ("level", "state", "language", "href", "url", "text")
# What tells apart two images, mentions, dates, emoji or expands.
_NEVER_RENDERED = ("id", "timestamp", "shortName", "title")


def fingerprints(fields: dict[str, Any]) -> dict[str, str]:
    return {field_id: fingerprint(value) for field_id, value in fields.items()}


def fingerprint(value: Any) -> str:
    return digest(_essence(value))


def is_points(field_id: str) -> bool:
    """Of the fields that follow the document, only the points have an id that differs by site."""
    return field_id.startswith("customfield_")


def _essence(value: Any) -> Any:
    match value:
        case {"type": "doc"}:
            return _children(value) or None
        case {"key": key}:
            return key
        case int() | float():
            return float(value)
        case str():
            return value.strip()
    return value


def _children(node: Any) -> list[Any]:
    essence: list[Any] = []
    for label, run in groupby(map(_as_text, node.get("content", [])), key=_label):
        if label[0] == "text":
            essence.append([label, "".join(each["text"] for each in run)])
        else:
            nested = (_children(each) for each in run)
            essence += [[label, inner] for inner in nested if inner or label[0] != "paragraph"]
    return essence


def _as_text(node: Any) -> Any:
    """The editor turns a bare address into a card."""
    if node["type"] == "inlineCard" and (url := node["attrs"].get("url")):
        return {"type": "text", "text": url, "marks": [{"type": "link", "attrs": {"href": url}}]}
    return node


def _label(node: Any) -> list[Any]:
    attrs = node.get("attrs") or {}
    marks = sorted((_label(mark) for mark in node.get("marks", [])), key=str)
    held = [attrs[name] for name in _NEVER_RENDERED if attrs.get(name)]
    meaning = [attrs.get(name) or None for name in _MEANINGFUL] + held
    return [node["type"], meaning, marks, _start(attrs)]


def _start(attrs: dict[str, Any]) -> Any:
    """A numbered list starts at 1 whether or not it says so."""
    return attrs.get("order", 1)
