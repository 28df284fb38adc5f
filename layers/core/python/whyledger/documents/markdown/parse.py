"""The one Markdown parse. Line numbers count from 1 in the stored text."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from markdown_it.token import Token

from whyledger.documents.markdown.alerts import take_alert
from whyledger.documents.markdown.anchors import Anchors
from whyledger.documents.markdown.comments import without_comments
from whyledger.documents.markdown.dialect import Notes, block_tokens
from whyledger.documents.markdown.footnotes import Footnotes
from whyledger.documents.markdown.front_matter import split_front_matter
from whyledger.documents.markdown.inline import InlineReader, words_of
from whyledger.documents.markdown.nesting import refuse_deep_nesting
from whyledger.documents.markdown.source import Source, source_lines
from whyledger.documents.markdown.tree import (
    Alert,
    Block,
    Cell,
    Code,
    Contents,
    Document,
    FrontMatter,
    Heading,
    ItemList,
    Line,
    ListItem,
    Paragraph,
    Quote,
    Row,
    Rule,
    Table,
    marked,
)
from whyledger.errors import Invalid
from whyledger.limits import one_line, without_controls

_CHECKBOX = re.compile(r"\[[ xX]\]$")
_NOTION_ICON = re.compile(r'^<img src="[^"]*" alt="[^"]*" width="40px" /> *')
_HTML_LINE = re.compile(r"</?[a-z].*>", re.IGNORECASE)
_TITLE_WITHIN = 20_000  # characters


def parse(content: str) -> Document:
    """Parse Markdown. Raises `Invalid`, with the line, for nesting too deep to keep."""
    warnings: list[str] = []
    lines = source_lines(content, warnings)
    refuse_deep_nesting(lines)
    matter, source = split_front_matter(Source(lines, range(1, len(lines) + 1)))
    source = without_comments(source, warnings)
    if not matter:  # It may stand under a comment.
        matter, source = split_front_matter(source)

    env: dict[str, Any] = {"notes": Notes(source.numbers, warnings)}
    # Blocks only: the builder parses each one's text in turn, so its tokens are never all held.
    footnotes = Footnotes(block_tokens(source.lines, env))
    env["footnote_labels"] = footnotes.definitions.keys()
    anchors = Anchors(footnotes.text, lambda heading: words_of(heading, env))
    inline = InlineReader(source, env, anchors, footnotes)
    builder = _Builder(source, inline)
    blocks = builder.read(footnotes.text)
    footnotes.fill(builder.read)

    warnings += [
        f"Line {builder.line(note)} defines a footnote that nothing uses, so it is not published."
        for note in footnotes.unused()
    ]
    for definition in [*env.get("references", {}).values(), *env.get("duplicate_refs", [])]:
        if definition["href"] not in inline.addresses:
            warnings.append(
                f"Line {source.numbers[definition['map'][0]]} defines a link that nothing uses, so "
                "it is not published. If it is text, put a backslash before its bracket."
            )
    return Document((matter, *blocks) if matter else blocks, tuple(dict.fromkeys(warnings)))


def title_of(content: str) -> str | None:
    """The title in the front matter, or else the words of the first heading, if it is a `#`."""
    try:
        blocks = parse(_without_codes(content[:_TITLE_WITHIN])).blocks
    except Invalid:  # Whoever reads all of the text reports that.
        return None
    for block in blocks:
        if isinstance(block, FrontMatter) and block.title:
            return block.title
        if isinstance(block, Heading):
            words = " ".join("".join(s.text for s in x.spans if not s.image) for x in block.lines)
            return " ".join(words.split()) or None if block.level == 1 else None
    return None


def _without_codes(text: str) -> str:
    """A page's body shows where a control character stood; a title does not."""
    return "\n".join(without_controls(line, "") for line in re.split(r"\r\n?|\n", text))


def public_title(title: str) -> str:
    """A title as it is sent. One that was copied from a heading may hold the heading's comment."""
    return " ".join(without_comments(Source([one_line(title)], [1]), []).lines) or "Untitled"


def _until_close(tokens: deque[Token]) -> Iterator[Token]:
    """The children of the token just opened. The caller reads each child to its end."""
    while tokens and (token := tokens.popleft()).nesting >= 0:
        yield token


class _Builder:
    """Turns markdown-it's flat tokens into the tree."""

    def __init__(self, source: Source, inline: InlineReader) -> None:
        self.source = source
        self.inline = inline

    def read(self, tokens: list[Token]) -> tuple[Block, ...]:
        """Empties `tokens`, so that they and the tree are never both held whole."""
        queue = deque(tokens)
        tokens.clear()
        return self._blocks(queue)

    def line(self, token: Token) -> int:
        return self.source.numbers[_index(token)]

    def _last_line(self, token: Token) -> int:
        return self.source.numbers[_end(token) - 1]

    def _blocks(self, tokens: deque[Token]) -> tuple[Block, ...]:
        blocks: list[Block] = []
        for token in _until_close(tokens):
            blank = token.type in ("paragraph_open", "heading_open") and not tokens[0].content
            block = self._block(token, tokens)
            if token.markup == "-" and isinstance(block, Heading) and _is_prose(block):
                blocks += [Paragraph(block.line, block.lines), Rule(self._last_line(token))]
            elif not blank:
                blocks.append(block)
        return tuple(blocks)

    def _block(self, token: Token, tokens: deque[Token]) -> Block:
        line = self.line(token)
        match token.type:
            case "paragraph_open":
                return Paragraph(line, self._lines(tokens))
            case "heading_open":
                return Heading(line, int(token.tag[1]), self._lines(tokens))
            case "blockquote_open":
                return self._quote(line, tokens)
            case "aside_open":
                if tokens[0].type == "paragraph_open":
                    tokens[1].content = _NOTION_ICON.sub("", tokens[1].content)
                return Quote(line, self._blocks(tokens), Alert("note", ""))
            case "bullet_list_open" | "ordered_list_open":
                items = tuple(
                    ListItem(self.line(item), item.meta.get("checked"), self._blocks(tokens))
                    for item in _until_close(tokens)
                )
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                return ItemList(line, start, items)
            case "table_open":
                rows = tuple(
                    Row(self.line(row), tuple(self._cell(c, tokens) for c in _until_close(tokens)))
                    for _head_or_body in _until_close(tokens)
                    for row in _until_close(tokens)
                )
                return Table(line, rows)
            case "hr":
                return Rule(line)
            case "contents":
                return Contents(line)
            case "fence" if token.info.strip() == "table-of-contents":  # as Obsidian asks for one
                return Contents(line)
            case _:
                return self._code(token)

    def _quote(self, line: int, tokens: deque[Token]) -> Quote:
        alert = take_alert(tokens[1]) if tokens[0].type == "paragraph_open" else None
        match blocks := self._blocks(tokens):
            case [Paragraph(lines=[title, *others]) as first, *rest] if alert and not alert.label:
                others[:1] = [replace(below, after_newline=False) for below in others[:1]]
                blocks = (replace(first, lines=(*marked([title], "strong"), *others)), *rest)
        return Quote(line, blocks, alert)

    def _code(self, token: Token) -> Code:
        """A fence's first word is its language. More than that is text, and is kept in the block.

        So is the opening of a fence right under typed HTML, which CommonMark shows as text.
        """
        index, info = _index(token), token.info.split()
        in_html = index and _HTML_LINE.fullmatch(self.source.lines[index - 1].strip())
        caption = f"{token.info.strip()}\n" if len(info) > 1 or (info and in_html) else ""
        text = (caption + token.content).removesuffix("\n")
        return Code(self.line(token), self._last_line(token), next(iter(info), ""), text)

    def _cell(self, token: Token, tokens: deque[Token]) -> Cell:
        align = str(token.attrs.get("style", "")).removeprefix("text-align:")
        return Cell(self._lines(tokens), align or None)

    def _lines(self, tokens: deque[Token]) -> tuple[Line, ...]:
        (inline,) = _until_close(tokens)
        index, last = _index(inline), _end(inline) - 1
        # A checkbox alone on its line is cut from the text, and takes that line with it.
        if index < last and _CHECKBOX.search(self.source.lines[index].rstrip()):
            index += inline.content.count("\n") < last - index
        lines = self.inline.lines(inline.content, index)
        if anchor := inline.meta.get("anchor"):
            return (replace(lines[0], anchor=anchor), *lines[1:])
        return lines


def _index(token: Token) -> int:
    return token.map[0] if token.map else 0


def _end(token: Token) -> int:
    return token.map[1] if token.map else 0


def _is_prose(heading: Heading) -> bool:
    """A `---` right under text makes a heading of it, though under prose it is meant as a rule."""
    first, *more = heading.lines
    labelled = len(first.spans) > 1 and first.spans[0].text.endswith(":")
    return bool(more) or labelled or first.text.endswith(".")
