"""Atlassian Document Format: the rules that Jira refuses a description for, and its display."""

from html import escape
from typing import Any

from whyledger.local.sandbox.storage import link

_INLINE = {"text", "hardBreak", "mention", "emoji", "inlineCard", "status", "date"}
_INLINE |= {"mediaInline", "inlineExtension", "placeholder"}
_NESTABLE = {"paragraph", "bulletList", "orderedList", "codeBlock", "mediaSingle", "extension"}
_CARDS = {"mediaGroup", "blockCard", "decisionList"}
_BLOCKS = _NESTABLE | _CARDS | {"heading", "blockquote", "rule", "taskList", "panel", "embedCard"}
_IN_CELL = _BLOCKS | {"nestedExpand"}
_CHILDREN = {
    "doc": _BLOCKS | {"table", "expand", "bodiedExtension", "layoutSection"},
    "expand": _IN_CELL | {"table"},
    "nestedExpand": _BLOCKS,
    "bodiedExtension": _BLOCKS | {"table"},
    "layoutSection": {"layoutColumn"},
    "layoutColumn": _BLOCKS | {"table", "expand", "bodiedExtension"},
    "mediaSingle": {"media", "caption"},
    "mediaGroup": {"media"},
    "caption": _INLINE,
    "decisionList": {"decisionItem"},
    "decisionItem": _INLINE,
    "paragraph": _INLINE,
    "heading": _INLINE,
    "codeBlock": {"text"},
    "blockquote": _NESTABLE | {"mediaGroup"},
    "panel": _NESTABLE | _CARDS | {"heading", "rule", "taskList"},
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
_MAY_BE_EMPTY = {"doc", "paragraph", "heading", "codeBlock", "taskItem", "tableRow", "decisionItem"}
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
            and marks.keys() <= {*_MARKS, "link", "subsup", "textColor", "backgroundColor"}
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


def texts(node: Any) -> list[Any]:
    """Its text nodes, in reading order."""
    if node.get("type") == "text":
        return [node]
    return [text for child in node.get("content", []) for text in texts(child)]


def drop_empty_texts(node: Any) -> Any:
    """Take out what an edit has emptied, and any item or list that this leaves with nothing."""
    for child in list(node.get("content", [])):
        emptied = child.get("content") and not drop_empty_texts(child)["content"]
        if child.get("text") == "" or (emptied and not node["type"].startswith("table")):
            node["content"] = [each for each in node["content"] if each is not child]
    return node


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
        case "media" | "mediaInline":
            return f'<span class="badge">{escape(str(attrs.get("alt") or "attachment"))}</span>'
        case "expand" | "nestedExpand":
            title = escape(str(attrs.get("title", "")))
            return f"<details><summary>{title}</summary>{inner}</details>"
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
    return inner or escape(str(attrs.get("text") or attrs.get("url", "")))
