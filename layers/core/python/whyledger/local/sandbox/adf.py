"""Atlassian Document Format: the rules that Jira refuses a description for, and its display."""

from html import escape
from typing import Any

from whyledger.local.sandbox.storage import link

_INLINE = {"text", "hardBreak", "mention", "emoji", "inlineCard", "status", "date"}
_NESTABLE = {"paragraph", "bulletList", "orderedList", "codeBlock"}
_IN_CELL = _NESTABLE | {"heading", "blockquote", "rule", "taskList", "panel"}
_CHILDREN = {
    "doc": _IN_CELL | {"table"},
    "paragraph": _INLINE,
    "heading": _INLINE,
    "codeBlock": {"text"},
    "blockquote": _NESTABLE,
    "panel": _NESTABLE | {"heading", "rule", "taskList"},
    "bulletList": {"listItem"},
    "orderedList": {"listItem"},
    "listItem": _NESTABLE | {"taskList"},
    "taskList": {"taskItem", "taskList"},
    "taskItem": _INLINE,
    "table": {"tableRow"},
    "tableRow": {"tableHeader", "tableCell"},
    "tableHeader": _IN_CELL,
    "tableCell": _IN_CELL,
}
_MAY_BE_EMPTY = {"doc", "paragraph", "heading", "codeBlock", "taskItem", "tableRow"}
_NEEDED_ATTRS = {"heading": {"level"}, "taskList": {"localId"}, "taskItem": {"localId", "state"}}
_PANELS = {"info", "note", "tip", "warning", "error", "success", "custom"}
_MARKS = {"strong": "strong", "em": "em", "code": "code", "strike": "s", "underline": "u"}
_TAGS = {
    "paragraph": "p",
    "codeBlock": "pre",
    "blockquote": "blockquote",
    "bulletList": "ul",
    "listItem": "li",
    "taskList": "ul",
    "table": "table",
    "tableRow": "tr",
    "tableHeader": "th",
    "tableCell": "td",
}


def is_document(value: Any) -> bool:
    try:
        return value["version"] == 1 and "content" in value and _is_valid(value, {"doc"})
    except (KeyError, TypeError, AttributeError):
        return False


def _is_valid(node: Any, allowed: set[str]) -> bool:
    kind, children = node["type"], node.get("content", [])
    if kind not in allowed or not _NEEDED_ATTRS.get(kind, set()) <= node.get("attrs", {}).keys():
        return False
    if kind == "text":
        marks = {mark["type"]: mark for mark in node.get("marks", [])}
        return (
            isinstance(node["text"], str)
            and node["text"] != ""
            and not children
            and marks.keys() <= {*_MARKS, "link", "subsup", "textColor"}
            and ("code" not in marks or marks.keys() <= {"code", "link"})
            and ("link" not in marks or isinstance(marks["link"]["attrs"]["href"], str))
            and ("subsup" not in marks or marks["subsup"]["attrs"]["type"] in ("sub", "sup"))
        )
    if kind == "heading" and node["attrs"]["level"] not in range(1, 7):
        return False
    if kind == "panel" and node["attrs"]["panelType"] not in _PANELS:
        return False
    if not children:
        return kind in _MAY_BE_EMPTY or kind not in _CHILDREN
    return all(_is_valid(child, _CHILDREN[kind]) for child in children)


def to_html(node: Any) -> str:
    inner = "".join(to_html(child) for child in node.get("content", []))
    attrs = node.get("attrs", {})
    match kind := node["type"]:
        case "text":
            text: str = escape(node["text"])
            for mark in node.get("marks", []):
                if mark["type"] == "link":
                    text = link(mark["attrs"]["href"], text)
                elif mark["type"] == "subsup":
                    shift = "sub" if mark["attrs"]["type"] == "sub" else "sup"
                    text = f"<{shift}>{text}</{shift}>"
                elif tag := _MARKS.get(mark["type"]):
                    text = f"<{tag}>{text}</{tag}>"
            return text
        case "hardBreak":
            return "<br>"
        case "rule":
            return "<hr>"
        case "heading":
            return f"<h{attrs['level']:.0f}>{inner}</h{attrs['level']:.0f}>"
        case "panel":
            return f'<div class="panel {escape(attrs["panelType"])}">{inner}</div>'
        case "orderedList":
            return f'<ol start="{escape(str(attrs.get("order", 1)))}">{inner}</ol>'
        case "taskItem":
            return f'<li class="task">{"☑" if attrs["state"] == "DONE" else "☐"} {inner}</li>'
    if tag := _TAGS.get(kind):
        return f"<{tag}>{inner}</{tag}>"
    return inner or escape(str(attrs.get("text", "")))
