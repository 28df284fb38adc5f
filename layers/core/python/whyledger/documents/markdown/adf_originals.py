"""Keeps what a description holds and Markdown cannot, and puts it back when the text is sent.

A mention, an image or an unknown node is a part, which the text names by its key. A block with
colours, or with a heading that was made smaller, is sent as its original until it is edited.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from uuid import NAMESPACE_OID, uuid5

from whyledger.documents.markdown.adf import Node, to_adf
from whyledger.documents.markdown.adf_reader import (
    INLINE,
    AdfReader,
    bare,
    key_of,
    label_of,
    walk,
    words_of,
)
from whyledger.documents.markdown.parse import parse
from whyledger.documents.markdown.tree import PART_SCHEME, Block, Code, Paragraph
from whyledger.documents.markdown.writer import to_markdown
from whyledger.errors import Invalid

Originals = Mapping[str, list[Node]]
"""By the key of what the renderer makes, what is sent in its place."""

_HOLD_TEXT = ("paragraph", "heading", "taskItem")
_FIT_ANYWHERE = ("mediaSingle", "extension")
_FIT_IN = {"blockquote": ("mediaGroup",), "panel": ("mediaGroup", "blockCard", "decisionList")}
_LOOKS = ("level", "panelType", "colwidth", "background")


@dataclass
class Description:
    markdown: str = ""
    parts: dict[str, Node] = field(default_factory=dict)
    originals: dict[str, list[Node]] = field(default_factory=dict)


def read(
    document: Node | None, top_level: int = 1, fits: Callable[[str], bool] = lambda _: True
) -> Description:
    """`fits` says whether Markdown can stand in its place. A block that cannot is fenced."""
    reader, blocks, found = AdfReader(top_level), list[Block](), Description()
    pairs = [
        (x, block) for x in (document or {}).get("content") or [] if (block := reader.block(x))
    ]
    is_safe = fits(to_markdown([block for _, block in pairs]))
    for node, block in pairs:
        made = _rendered(block)
        if len(made) != 1 or _letters(made[0]) != _letters(_labelled(node, reader), made[0]):
            made = _rendered(block := reader.kept(node))
        if not (is_safe or fits(to_markdown([*blocks, block]))):
            made = _rendered(block := Code(0, 0, "", to_markdown([block]).strip()))
        blocks.append(block)
        if bare(restored({"content": made}, reader.parts, {})[0]["content"]) != bare([node]):
            found.originals[key_of(made[0])] = [node]
            found.originals |= _inner_originals(node, reader)
    found.markdown, found.parts = to_markdown(blocks), reader.parts
    return found


def left_out(added: str, description: str) -> dict[str, list[Node]]:
    """The originals, which are nothing, of lines that were added for the backlog's reader."""
    ours, theirs = (to_adf(parse(text).blocks)["content"] for text in (added, description))
    taken = {key for node in theirs for key in (key_of(node), _line_key(node))}
    keys = (key for node in ours for key in (key_of(node), _line_key(node)))
    return {key: [] for key in keys if key and key not in taken}


def restored(body: Node, parts: Mapping[str, Node], originals: Originals) -> tuple[Node, list[str]]:
    """A rendered description with its parts and originals in place, and what to warn of."""
    if not originals and PART_SCHEME not in str(body):
        return body, []
    restorer = _Restorer(parts, originals)
    content = [each for node in body["content"] for each in restorer.top(node)]
    return body | {"content": _with_own_ids(content)}, restorer.warnings + restorer.lost_looks()


class _Restorer:
    def __init__(self, parts: Mapping[str, Node], originals: Originals) -> None:
        self.parts, self.originals = parts, originals
        self.warnings: list[str] = []
        self._used: set[str] = set()
        self._edited: list[Node] = []
        self._below: list[Node] = []

    def top(self, node: Node) -> list[Node]:
        for key in (key_of(node), _line_key(node)):
            if key and key in self.originals:
                self._used.add(key)
                return self.originals[key]
        self._below = []
        self._edited.append(filled := self._filled(node, "doc"))
        return [filled, *self._below]

    def lost_looks(self) -> list[str]:
        unused = (
            x for key, nodes in self.originals.items() if key not in self._used for x in nodes
        )
        return [
            f"“{words_of(edited)[:60]}” was edited here, so it loses some of its formatting."
            for original in unused
            if original["type"] not in ("text", "hardBreak", *INLINE)
            for edited in self._edited
            if _looks(original) - _looks(edited) and _are_alike(original, edited)
        ]

    def _filled(self, node: Node, parent: str) -> Node:
        children = node.get("content")
        if not children:
            return node
        if node["type"] not in _HOLD_TEXT:
            return node | {"content": [self._filled(each, node["type"]) for each in children]}
        if original := self.originals.get(key_of(children)):
            return node | {"content": original}
        alone = self.parts.get(_part_key(children[0]) or "") if len(children) == 1 else None
        if alone and node["type"] == "paragraph" and _fits_in(alone, parent):
            self._check_label(children[0], alone)
            return alone
        return node | {"content": [each for x in children for each in self._inline(x)]}

    def _inline(self, node: Node) -> Iterator[Node]:
        key = _part_key(node)
        if key is None:
            yield node
        elif (part := self.parts.get(key)) is None:
            self.warnings.append(
                f"“{node['text']}” stands for something that this document's issues never held, "
                "so only those words are published."
            )
            yield {"type": "text", "text": node["text"]}
        else:
            self._check_label(node, part)
            # ADF has no place for a block inside a line, so it goes below.
            self._below += [] if _is_inline(part) else [part]
            yield from [part] if _is_inline(part) else []

    def _check_label(self, node: Node, part: Node) -> None:
        if node["text"] != (label := label_of(part)):
            self.warnings.append(
                f"“{node['text'][:60]}” is published as it is in Jira, “{label[:60]}”. To change "
                "it, edit it there, or replace its link with plain words."
            )


def _rendered(block: Block) -> list[Node]:
    try:
        nodes: list[Node] = to_adf(parse(to_markdown([block])).blocks)["content"]
    except Invalid:  # It is nested too deeply.
        return []
    return nodes


def _labelled(node: Node, reader: AdfReader) -> Node:
    """With each part as its label."""
    if key_of(node) in reader.parts:
        return {"type": "text", "text": label_of(node)}
    return node | {"content": [_labelled(each, reader) for each in node.get("content") or []]}


def _letters(node: Node, made: Node | None = None) -> str:
    """Its letters and digits. Against what was `made` of it, with the label that a panel gets."""
    own = "".join(x for each in walk(node) for x in each.get("text", "") if x.isalnum())
    if made and made["type"] == "panel" and (label := _letters(made["content"][0])):
        return label + own if _letters(made) == label + own else own
    return own


def _inner_originals(block: Node, reader: AdfReader) -> dict[str, list[Node]]:
    """So that editing one item of a list leaves the others their colours."""
    found = {}
    for node in walk(block):
        if node is not block and node["type"] in _HOLD_TEXT and _looks(node):
            match _rendered(Paragraph(0, reader.lines(node.get("content") or []))):
                case [{"type": "paragraph", "content": made}]:
                    found[key_of(made)] = node["content"]
    return found


def _line_key(node: Node) -> str | None:
    """A line such as "Story Points: 3" is known by its label, whatever its value."""
    match node:
        case {"type": "paragraph", "content": [{"marks": [{"type": "strong"}]} as label, _]}:
            return key_of(label.get("text"))
    return None


def _part_key(node: Node) -> str | None:
    hrefs = (mark["attrs"]["href"] for mark in node.get("marks", []) if mark["type"] == "link")
    return next((x.removeprefix(PART_SCHEME) for x in hrefs if x.startswith(PART_SCHEME)), None)


def _is_inline(part: Node) -> bool:
    return part.get("type") in (*INLINE, "placeholder") or "inline" in part.get("type", "").lower()


def _fits_in(part: Node, parent: str) -> bool:
    kinds = (*_FIT_ANYWHERE, *_FIT_IN.get(parent, ()))
    return not _is_inline(part) and (parent == "doc" or part.get("type") in kinds)


def _looks(node: Node) -> set[str]:
    """The formatting in it that an edit here may lose."""
    marks = {mark["type"] for each in walk(node) for mark in each.get("marks") or []}
    attrs = (pair for each in walk(node) for pair in (each.get("attrs") or {}).items())
    kinds = {each["type"] for each in walk(node)} & {"tableCell", "bulletList", "orderedList"}
    looks = {f"{name} {value}" for name, value in attrs if name in _LOOKS and value}
    return (marks - {"strong", "em", "code", "strike", "link"}) | looks | kinds


def _are_alike(one: Node, other: Node) -> bool:
    ours, theirs = (words_of(each).split()[:200] for each in (one, other))
    return SequenceMatcher(None, ours, theirs, autojunk=False).ratio() >= 0.5


def _with_own_ids(nodes: Sequence[Node]) -> list[Node]:
    """No two tasks may share an id, though an original may be used twice, or beside ours."""
    seen: set[str] = set()

    def renamed(node: Node) -> Node:
        if name := (node.get("attrs") or {}).get("localId"):
            name = str(uuid5(NAMESPACE_OID, str(len(seen)))) if name in seen else name
            seen.add(name)
            node = node | {"attrs": node["attrs"] | {"localId": name}}
        return (
            node | {"content": list(map(renamed, node["content"]))} if "content" in node else node
        )

    return list(map(renamed, nodes))
