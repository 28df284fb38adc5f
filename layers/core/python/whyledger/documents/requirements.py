"""Read the requirements out of a PRD: the list items, rows or paragraphs under that heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it.tree import SyntaxTreeNode

from whyledger.documents.sections import blocks, split

_HOLDS = re.compile(r"requirement|user stories", re.IGNORECASE)
_LEAVES_OUT = re.compile(r"out of scope|non-goals|open questions", re.IGNORECASE)
_ID = r"[*_]*[A-Z]{1,4}-?\d+(?:\.\d+)*"
_LEAD = re.compile(rf"^(?:\[[ xX]\] )?(?:{_ID}(?:[.:)][*_]*|[*_]+[.:]?) )?")
_GAP = re.compile(r"\[Gap:[^\]]*\]")


@dataclass(frozen=True)
class Requirement:
    text: str
    """One line of Markdown."""
    criteria: list[str] = field(default_factory=list)
    group: str | None = None
    """The subheading that it stands under."""


def requirements_in(prd: str) -> Iterator[Requirement]:
    above: list[tuple[int, str]] = []
    sections = split(prd, backlog=False)
    for section in sections:
        above = [each for each in above if each[0] < section.level]
        # "Product Requirements Document" on top does not make every section a requirement.
        if not (section is sections[0] and section.level == 1 and len(sections) > 1):
            above.append((section.level, section.title))
        path = " / ".join(title for _, title in above)
        if not _HOLDS.search(path) or _LEAVES_OUT.search(path):
            continue
        nodes = SyntaxTreeNode(blocks(section.body)).children[1:]
        if re.match(rf"{_ID}\b", section.title):  # the heading is itself the requirement
            yield Requirement(_line(section.title), [text for n in nodes for text in _texts(n)])
        else:
            yield from _listed(nodes, None if section.is_named("Requirements") else section.title)


def _listed(nodes: list[SyntaxTreeNode], group: str | None) -> Iterator[Requirement]:
    # Paragraphs before a list or a table introduce it.
    first = next((at for at, n in enumerate(nodes) if n.type.endswith(("_list", "table"))), 0)
    for node in nodes[first:]:
        if node.type == "table":
            rows = [row for part in node.children[1:] for row in part.children]
            cells = (
                [t for t in _texts(row) if not re.fullmatch(rf"{_ID}\W*|\d+", t)] for row in rows
            )
            items = [[" — ".join(row)] for row in cells if row]
        elif node.type.endswith("_list"):
            items = [_texts(item) for item in node.children]
        else:
            items = [[text] for text in _texts(node) if not text.rstrip("*_").endswith(":")]
        yield from (Requirement(texts[0], texts[1:], group) for texts in items if texts)


def _texts(node: SyntaxTreeNode) -> list[str]:
    lines = (_line(each.content) for each in node.walk() if each.type == "inline")
    return [line for line in lines if line and not _GAP.fullmatch(line)]


def _line(markdown: str) -> str:
    return _LEAD.sub("", " ".join(markdown.split()))
