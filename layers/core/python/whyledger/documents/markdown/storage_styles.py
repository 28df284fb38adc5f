"""Carries what Markdown does not say from an old block to its new text.

That is colours, underlines and comment markers on the words that stay, and the size of an image or
the look of a link that is still there.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby

from whyledger.documents.alignment import hunks, matches
from whyledger.documents.markdown import storage_shapes as shapes
from whyledger.documents.markdown.parts import key_of
from whyledger.documents.markdown.storage_nodes import TEXT, Edit, Node, nodes_of, spliced
from whyledger.documents.markdown.storage_reader import mark_of

_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|\s+|.", re.DOTALL)
_WHOLE = ("ac:image", "ac:link", "ac:emoticon", "ac:adf-extension", "ac:placeholder", "time")
_NOT_WORDS = ("ac:parameter", "ac:task-id", "ac:task-uuid", "ac:task-status")


@dataclass(frozen=True)
class _Token:
    node: Node
    text: str
    styles: tuple[Node, ...]

    @property
    def key(self) -> str:
        return " " if self.text.isspace() else self.text


def carried(old: Node, markup: str) -> str:
    """`markup`, which replaces `old`, with all of old's styles that still have a place."""
    new = nodes_of(markup)
    before = list(_tokens(old, ()))
    after = list(_split_like(before, _tokens(new, ())))
    keys = [x.key for x in before], [x.key for x in after]
    styles = {j: before[i].styles for i, j in matches(*keys)}
    texts = {j: before[i].text for i, j in matches(*keys)}  # a space that does not break stays so
    for hunk in hunks(*keys):
        near = hunk.old or range(hunk.old.start - 1, hunk.old.start + 1)
        around = [before[i].styles if 0 <= i < len(before) else () for i in near]
        shared = tuple(each for each in around[0] if all(each in other for other in around))
        styles |= dict.fromkeys(hunk.new, shared)
    wholes = {x.text: x.node.markup for x in before if x.node.tag != TEXT}
    edits: list[Edit] = []
    for node, places in groupby(range(len(after)), lambda j: after[j].node):
        written = ""
        for around_them, run in groupby(places, styles.__getitem__):
            words = [(after[j], texts.get(j, after[j].text)) for j in run]
            inner = "".join(
                escape(text, quote=False) if node.tag == TEXT else wholes.get(text, node.markup)
                for _, text in words
            )
            own = {each.tag for each in words[0][0].styles}
            for style in reversed(around_them):
                inner = inner if style.tag in own else style.around(inner)
            written += inner
        edits.append((node.start, node.end, written))
    links = {each.attrs.get("href"): each for each in old.walk() if each.tag == "a"}
    for link in (each for each in new.walk() if each.tag == "a"):
        # A card shows its target's title in place of any label.
        if (same := links.get(link.attrs.get("href"))) and same.text == link.text:
            edits.append((link.start, link.inner_start, same.opener))
    return spliced(markup, edits)


def is_style(node: Node) -> bool:
    return node.tag in shapes.STYLES and not mark_of(node)


def _tokens(parent: Node, styles: tuple[Node, ...]) -> Iterator[_Token]:
    for node in parent.children:
        if node.tag == TEXT:
            is_layout = node.own_text.isspace() and "\n" in node.own_text
            words = [] if is_layout else _TOKEN.findall(node.own_text)
            yield from (_Token(node, word, styles) for word in words)
        elif node.tag in _NOT_WORDS or node.macro == "anchor":
            continue
        elif node.tag in _WHOLE or (node.macro is not None and not node.child("ac:rich-text-body")):
            if shapes.kind_of(node) is None:
                yield _Token(node, _name(node), styles)
        else:
            yield from _tokens(node, (*styles, node) if is_style(node) else styles)


def _split_like(old: Sequence[_Token], new: Iterable[_Token]) -> Iterator[_Token]:
    """A word that changed its style halfway, as H2O may, comes in the same pieces."""
    runs = (
        [x.text for x in run]
        for is_word, run in groupby(old, lambda x: x.text.isalnum())
        if is_word
    )
    pieces = {"".join(run): run for run in runs}
    for token in new:
        yield from (replace(token, text=text) for text in pieces.get(token.text, [token.text]))


def _name(node: Node) -> str:
    """Markdown knows an image on the web only by its address and description."""
    if node.tag == "ac:image" and (source := node.child("ri:url")):
        address = source.attrs.get("ri:value", "")
        return f"<{address} {node.attrs.get('ac:alt') or address}>"
    return f"<{key_of(node)}>"
