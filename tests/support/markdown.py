"""Ways to look at rendered Markdown, and the ways in which people save a file."""

import re
from xml.etree import ElementTree

from whyledger.documents.outline import outline
from whyledger.publishing.items import render

SAVED = {
    "as written": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "upper case": str.upper,
    "lower case": str.lower,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trailing tabs": lambda text: text.replace("\n", " \t\n"),
    "blank lines around": lambda text: "\n\n" + text.replace("\n\n", "\n\n \n\n") + "\n\n",
    "double spaced": lambda text: re.sub(r"\n(?!---|===)", "\n\n", text),
}
KEEPS_LINE_NUMBERS = set(SAVED) - {"blank lines around", "double spaced"}

_BLOCKS = {"paragraph", "bulletList", "orderedList", "codeBlock"}
_INLINE = {"text", "hardBreak"}
_CHILDREN = {
    "doc": _BLOCKS | {"heading", "rule", "blockquote", "table", "taskList", "panel"},
    "panel": _BLOCKS | {"taskList"},
    "paragraph": _INLINE,
    "heading": _INLINE,
    "taskItem": _INLINE,
    "codeBlock": {"text"},
    "blockquote": _BLOCKS,
    "listItem": _BLOCKS | {"taskList"},
    "bulletList": {"listItem"},
    "orderedList": {"listItem"},
    "taskList": {"taskItem", "taskList"},
    "table": {"tableRow"},
    "tableRow": {"tableHeader", "tableCell"},
    "tableHeader": {"paragraph"},
    "tableCell": {"paragraph"},
}


def preview(content, artifact_type="user_stories", target="jira", title="Untitled"):
    plan = outline(artifact_type, target, title, content, None)
    return render(artifact_type, target, title, content, plan)


def page(content):
    return preview(content, "prd", "confluence").items[0].body


def description(content):
    return preview(content, "general", "jira").items[0].body


def xml(storage):
    """Raises unless the page is well formed."""
    return ElementTree.fromstring(f'<page xmlns:ac="ac" xmlns:ri="ri">{storage}</page>')


def nodes(node):
    yield node
    for child in node.get("content", ()):
        yield from nodes(child)


def check_adf(document):
    """The rules of ADF that a renderer can break, for where Atlassian's schema is not at hand."""
    for node in nodes(document):
        children = {child["type"] for child in node.get("content", ())}
        assert children <= _CHILDREN.get(node["type"], set()), node
        if node["type"] in _CHILDREN.keys() - {
            "doc",
            "paragraph",
            "heading",
            "taskItem",
            "codeBlock",
        }:
            assert children, node
        if node["type"] == "text":
            marks = [mark["type"] for mark in node.get("marks", ())]
            assert node["text"]
            assert len(marks) == len(set(marks))
            assert "code" not in marks or set(marks) <= {"code", "link"}
    ids = [n["attrs"]["localId"] for n in nodes(document) if n["type"].startswith("task")]
    assert len(ids) == len(set(ids))


def words(text):
    return re.findall(r"[^\W_]+", text)
