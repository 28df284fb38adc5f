"""A page's storage as nodes that know their place in it, so that one can be replaced alone.

An XML parser refuses its entities and prefixes, and keeps no offsets.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape

from whyledger.errors import Invalid

TEXT, RUN = "#text", "#run"
_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<data>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<[?!][^<>]*>"
    r"""|<(?P<closes>/)?(?P<tag>[a-zA-Z][\w:.-]*+)(?P<attrs>(?:[^<>"']|"[^"]*"|'[^']*')*+)>"""
    r"|(?P<text>[^<]+|<)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_VOID = ("br", "hr", "col", "img")
_DEEPEST = 120


@dataclass(eq=False, slots=True)
class Node:
    tag: str
    page: str = field(repr=False)
    start: int
    inner_start: int
    inner_end: int
    end: int
    attrs: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list)
    own_text: str = ""

    @property
    def markup(self) -> str:
        return self.page[self.start : self.end]

    @property
    def inner(self) -> str:
        return self.page[self.inner_start : self.inner_end]

    @property
    def opener(self) -> str:
        return re.sub(r"\s*/>$", ">", self.page[self.start : self.inner_start])

    @property
    def text(self) -> str:
        return "".join(each.own_text for each in self.walk())

    @property
    def macro(self) -> str | None:
        is_macro = self.tag in ("ac:structured-macro", "ac:macro")
        return self.attrs.get("ac:name", "") if is_macro else None

    def around(self, inner: str) -> str:
        """The same element with other content."""
        return inner if self.tag == RUN else f"{self.opener}{inner}</{self.tag}>"

    def child(self, tag: str) -> "Node | None":
        return next((each for each in self.children if each.tag == tag), None)

    def parameter(self, name: str) -> "Node | None":
        parameters = (each for each in self.children if each.tag == "ac:parameter")
        return next((each for each in parameters if each.attrs.get("ac:name") == name), None)

    def setting(self, name: str) -> str:
        found = self.parameter(name)
        return " ".join(found.text.split()) if found else ""

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)


def nodes_of(page: str) -> Node:
    """An element that is never closed ends with its parent."""
    stack = [Node(RUN, page, 0, 0, len(page), len(page))]
    for token in _TOKEN.finditer(page):
        start, end = token.span()
        if token["closes"]:
            if any(each.tag == token["tag"] for each in stack):
                while (node := stack.pop()).tag != token["tag"]:
                    node.inner_end = node.end = start
                node.inner_end, node.end = start, end
        elif token["tag"]:
            attrs = {name: unescape(a or b) for name, a, b in _ATTRIBUTE.findall(token["attrs"])}
            is_empty = token["attrs"].endswith("/") or token["tag"] in _VOID
            close = end if is_empty else len(page)
            stack[-1].children.append(Node(token["tag"], page, start, end, close, close, attrs))
            stack += [] if is_empty else stack[-1].children[-1:]
            if len(stack) > _DEEPEST:
                raise Invalid("The page is nested too deeply to read.", code="nested_too_deeply")
        elif text := token["data"] or unescape(token["text"] or ""):
            stack[-1].children.append(Node(TEXT, page, start, start, end, end, own_text=text))
    return stack[0]


def run_of(nodes: Sequence[Node]) -> Node:
    """Neighbours with no element around them, as one node."""
    start, end = nodes[0].start, nodes[-1].end
    return Node(RUN, nodes[0].page, start, start, end, end, children=list(nodes))


Edit = tuple[int, int, str]


def spliced(text: str, edits: Sequence[Edit]) -> str:
    """The text with each place replaced. Insertions at one place keep their order."""
    parts, at = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[at:start], new]
        at = max(at, end)
    return "".join(parts) + text[at:]
