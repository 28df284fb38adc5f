"""The one Markdown parse. Line numbers count from 1 in the stored text."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from markdown_it.token import Token

from whyledger.documents.markdown.dialect import Notes, block_tokens
from whyledger.documents.markdown.inline import InlineReader
from whyledger.documents.markdown.nesting import refuse_deep_nesting
from whyledger.documents.markdown.source import source_lines
from whyledger.documents.markdown.tree import (
    Block,
    Cell,
    Code,
    Document,
    Heading,
    ItemList,
    Line,
    ListItem,
    Paragraph,
    Quote,
    Row,
    Rule,
    Table,
)

_CHECKBOX = re.compile(r"\[[ xX]\]$")
_HTML_LINE = re.compile(r"</?[a-z].*>", re.IGNORECASE)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A parse makes no cycles, and searching its tokens for them costs more the more there are."""
    if not gc.isenabled():  # whoever paused it, perhaps another thread's parse, starts it again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def parse(content: str) -> Document:
    """Parse Markdown. Raises `Invalid`, with the line, for nesting too deep to keep."""
    notes = Notes()
    lines = source_lines(content, notes.warnings)
    refuse_deep_nesting(lines)
    env: dict[str, Any] = {"notes": notes}
    # Blocks only: the builder parses each one's text in turn, so its tokens are never all held.
    tokens = block_tokens(lines, env)
    inline = InlineReader(lines, env, notes.warnings)
    blocks = _Builder(lines, inline).blocks(_drained(tokens))
    for definition in [*env.get("references", {}).values(), *env.get("duplicate_refs", [])]:
        if definition["href"] not in inline.addresses:
            notes.warnings.append(
                f"Line {definition['map'][0] + 1} defines a link that nothing uses, so it is not "
                "published. If it is text, put a backslash before its bracket."
            )
    return Document(blocks, tuple(dict.fromkeys(notes.warnings)))


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 0


def _last_line(token: Token) -> int:
    return token.map[1] if token.map else 0


def _drained(tokens: list[Token]) -> Iterator[Token]:
    """Let each token go once read, so that the tokens and the tree are never both held whole."""
    tokens.reverse()
    while tokens:
        yield tokens.pop()


def _until_close(tokens: Iterator[Token]) -> Iterator[Token]:
    """The children of the token just opened. The caller reads each child to its end."""
    for token in tokens:
        if token.nesting < 0:
            return
        yield token


class _Builder:
    """Turns markdown-it's flat tokens into the tree."""

    def __init__(self, source: Sequence[str], inline: InlineReader) -> None:
        self.source = source
        self.inline = inline

    def blocks(self, tokens: Iterator[Token]) -> tuple[Block, ...]:
        blocks: list[Block] = []
        for token in _until_close(tokens):
            block = self._block(token, tokens)
            if token.markup == "-" and isinstance(block, Heading) and _is_prose(block):
                blocks += [Paragraph(block.line, block.lines), Rule(_last_line(token))]
            else:
                blocks.append(block)
        return tuple(blocks)

    def _block(self, token: Token, tokens: Iterator[Token]) -> Block:
        line = _line(token)
        match token.type:
            case "paragraph_open":
                return Paragraph(line, self._lines(tokens))
            case "heading_open":
                return Heading(line, int(token.tag[1]), self._lines(tokens))
            case "blockquote_open":
                return Quote(line, self.blocks(tokens))
            case "bullet_list_open" | "ordered_list_open":
                items = tuple(
                    ListItem(_line(item), item.meta.get("checked"), self.blocks(tokens))
                    for item in _until_close(tokens)
                )
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                return ItemList(line, start, items)
            case "table_open":
                rows = tuple(
                    Row(_line(row), tuple(self._cell(c, tokens) for c in _until_close(tokens)))
                    for _head_or_body in _until_close(tokens)
                    for row in _until_close(tokens)
                )
                return Table(line, rows)
            case "hr":
                return Rule(line)
            case _:
                return self._code(token)

    def _code(self, token: Token) -> Code:
        """A fence's first word is its language. More than that is text, and is kept in the block.

        So is the opening of a fence right under typed HTML, which CommonMark shows as text.
        """
        line, info = _line(token), token.info.split()
        in_html = line > 1 and _HTML_LINE.fullmatch(self.source[line - 2].strip())
        caption = f"{token.info.strip()}\n" if len(info) > 1 or (info and in_html) else ""
        text = (caption + token.content).removesuffix("\n")
        return Code(line, _last_line(token), next(iter(info), ""), text)

    def _cell(self, token: Token, tokens: Iterator[Token]) -> Cell:
        align = str(token.attrs.get("style", "")).removeprefix("text-align:")
        return Cell(self._lines(tokens), align or None)

    def _lines(self, tokens: Iterator[Token]) -> tuple[Line, ...]:
        (inline,) = _until_close(tokens)
        number = _line(inline)
        # A checkbox alone on its line is cut from the text, and takes that line with it.
        if number < _last_line(inline) and _CHECKBOX.search(self.source[number - 1].rstrip()):
            number += inline.content.count("\n") < _last_line(inline) - number
        return self.inline.lines(inline.content, number)


def _is_prose(heading: Heading) -> bool:
    """A `---` right under text makes a heading of it, though under prose it is meant as a rule."""
    first, *more = heading.lines
    labelled = len(first.spans) > 1 and first.spans[0].text.endswith(":")
    return bool(more) or labelled or first.text.endswith(".")
