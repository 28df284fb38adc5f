"""What a page holds and Markdown cannot: `[@Ana](kept:3f2a9c1b)` stands for it in the text.

The markup never enters the text, so nothing that is typed or written by a model becomes a macro.
"""

import hashlib
import re
from collections.abc import Mapping
from html import escape

from pydantic import BaseModel

from whyledger.documents.markdown.storage import PART_TAG
from whyledger.documents.markdown.storage_nodes import TEXT, Node, nodes_of, spliced
from whyledger.limits import one_line

# Confluence sets these anew when it saves.
_PASSING = re.compile(r"(?:ac:|ri:)?(?:macro-id|local-id|schema-version|version-at-save)")
_NAMES = ("ri:content-title", "ri:filename", "ri:space-key", "ri:value")
_LABEL_CHARS = 200


class Part(BaseModel):
    label: str
    markup: str
    is_block: bool = False


def key_of(node: Node) -> str:
    return hashlib.sha256(essence(node).encode()).hexdigest()[:10]


def essence(node: Node) -> str:
    """The same for a node and for that node once Confluence has saved it again."""
    if node.tag == TEXT:
        return " ".join(node.own_text.split())
    inside = [essence(each) for each in node.children]
    return f"<{opening(node)}>{''.join(sorted(inside) if node.macro else inside)}</>"


def opening(node: Node) -> str:
    attrs = sorted(each for each in node.attrs.items() if not _PASSING.fullmatch(each[0]))
    return f"{node.tag}{attrs}"


def accounts_in(page: str) -> list[str]:
    users = (each for each in nodes_of(page).walk() if each.tag == "ri:user")
    return list(dict.fromkeys(filter(None, (each.attrs.get("ri:account-id") for each in users))))


def label_of(node: Node, names: Mapping[str, str]) -> str:
    """What a reader of the page sees there, or else what kind of thing it is."""
    words = " ".join(one_line(_described(node, names)).split()) or "Confluence content"
    return words if len(words) <= _LABEL_CHARS else f"{words[: _LABEL_CHARS - 1]}…"


def filled(body: str, parts: Mapping[str, Part]) -> tuple[str, list[str]]:
    """A rendered body with each part's markup in its place, and what to warn of."""
    if f"<{PART_TAG}" not in body:
        return body, []
    edits, warnings = [], []
    for parent in nodes_of(body).walk():
        for node in (each for each in parent.children if each.tag == PART_TAG):
            part, label = parts.get(node.attrs["key"]), node.text
            if part is None:
                warnings.append(
                    f"“{label}” stands for something that this document's page never held, so "
                    "only those words are published."
                )
                edits.append((node.start, node.end, escape(label, quote=False)))
                continue
            if label != part.label and not label.startswith("@"):
                warnings.append(
                    f"“{label}” is published as it is in Confluence, “{part.label}”. To change "
                    "it, edit it there, or replace its link with plain words."
                )
            is_alone = part.is_block and parent.tag == "p" and len(parent.children) == 1
            place = parent if is_alone else node
            edits.append((place.start, place.end, part.markup))
    return spliced(body, edits), warnings


def _described(node: Node, names: Mapping[str, str]) -> str:
    inside = {name: value for each in node.walk() for name, value in each.attrs.items()}
    named = next((inside[name] for name in _NAMES if name in inside), "")
    if node.macro == "status":
        return f"Status: {node.setting('title') or node.setting('colour')}"
    if node.macro is not None:
        about = next(filter(None, map(node.setting, ("key", "jqlQuery", "title", "url"))), named)
        name = f"{node.macro.replace('-', ' ').capitalize()} macro"
        return f"{name}: {about}" if about else name
    match node.tag:
        case "ac:link" if node.child("ri:user"):
            return f"@{names.get(inside.get('ri:account-id', ''), 'someone')}"
        case "ac:link":
            return node.text.strip() or named or node.attrs.get("ac:anchor", "Link")
        case "ac:image" | "img":
            return f"Image: {node.attrs.get('ac:alt') or named or node.attrs.get('src', '')}"
        case "time":
            return node.attrs.get("datetime", "Date")
        case "ac:emoticon":
            return node.attrs.get("ac:emoji-fallback") or f":{node.attrs.get('ac:name', 'emoji')}:"
        case "table":
            return f"Table: {_words(node)}"
    return _words(node.child("ac:adf-fallback") or node)


def _words(node: Node) -> str:
    if node.tag in ("ac:parameter", "ac:adf-attribute"):
        return ""
    return node.own_text + " ".join(map(_words, node.children))
