"""Printed lines back into headings, list items and paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from whyledger.documents.prose import as_line, escaped
from whyledger.limits import without_controls
from whyledger.sources.readers import labels

_BULLET = re.compile(r"(?:[•●○◦▪■‣·\uf0a7\uf0b7]\s*|[-–*o]\s+)(?=\S)")
_NUMBERED = re.compile(r"\d{1,3}[.)]\s+")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?\W*", re.IGNORECASE)
_ENDS_SENTENCE = re.compile(r"[.!?:][\"”’)]?$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_WORD_ENDING = re.compile(r"[a-z]{0,4}(?:ing|ed|ments?|[st]ions?|ly|able|ity|ness|[ae]nces?|ers?)")


@dataclass(frozen=True, slots=True)
class PageLine:
    text: str
    left: float
    right: float
    y: float
    """From the top of the page."""
    size: float
    bold: bool
    in_margin: bool


def markdown_of(pages: list[list[PageLine]]) -> str:
    sizes: Counter[float] = Counter()
    for page in pages:
        for line in page:
            sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    lines = list(_without_running_heads(pages, body)) or [line for page in pages for line in page]
    larger = sorted((size for size in sizes if size > body * 1.12), reverse=True)
    words = {word for line in lines for word in _WORD.findall(line.text.lower())}
    parts = []
    for block in _blocks(lines):
        first, text = block[0], _joined(block, words)
        is_short = len(text) < 120 and "\n" not in text and not text.endswith((".", ","))
        stands_out = first.size in larger or (first.bold and not labels.header_of(text))
        if is_short and stands_out:
            level = larger.index(first.size) if first.size in larger else max(len(larger), 1)
            parts.append(f"{'#' * min(level + 1, 6)} {escaped(text)}")
            continue
        bullet, number = _BULLET.match(text), _NUMBERED.match(text)
        marker = "- " if bullet else number[0] if number else ""
        rest = text[found.end() :] if (found := bullet or number) else text
        parts.append(marker + "  \n".join(as_line(escaped(line)) for line in rest.split("\n")))
    return without_controls("\n\n".join(parts), "") + "\n"


def _without_running_heads(pages: list[list[PageLine]], body: float) -> Iterator[PageLine]:
    """A header or footer is in the same place on most pages, and differs only by their numbers."""

    def marks(page: list[PageLine], number: int, line: PageLine) -> set[tuple[object, ...]]:
        is_outermost = line.y < min(each.y for each in page) + 2 * body
        is_outermost |= line.y > max(each.y for each in page) - 2 * body
        if not is_outermost or line.size > body * 1.12:
            return set()
        place, figures = round(line.y / 4), list(re.finditer(r"\d{1,4}", line.text))
        return {(place, line.text)} | {
            (place, line.text[: n.start()], int(n[0]) - number, line.text[n.end() :])
            for n in figures
        }

    marked = [
        [(line, marks(page, number, line) if line.in_margin else set()) for line in page]
        for number, page in enumerate(pages)
    ]
    uses = Counter(mark for page in marked for _, found in page for mark in found)
    often = max(2, len(pages) * 0.4)
    for page in marked:
        for line, found in page:
            is_number = found and _PAGE_NUMBER.fullmatch(line.text)
            if not is_number and not any(uses[mark] >= often for mark in found):
                yield line


def _blocks(lines: list[PageLine]) -> Iterator[list[PageLine]]:
    steps = Counter(
        round((below.y - above.y) / above.size, 1)
        for above, below in pairwise(lines)
        if above.size and below.y > above.y and _goes_on(above, below)
    )
    spacing = steps.most_common(1)[0][0] if steps else 1.25
    block = lines[:1]
    for above, line in pairwise(lines):
        step = line.y - above.y
        if step < -above.size:  # the next page or column
            apart = not _goes_on(above, line)
        else:
            apart = step > (spacing + 0.25) * above.size
        restyled = abs(line.size - above.size) > 1 or line.bold != above.bold
        is_item = _BULLET.match(line.text) or _NUMBERED.match(line.text)
        if apart or is_item or (restyled and not _goes_on(above, line)) or _opens_turn(line):
            yield block
            block = []
        block.append(line)
    yield block


def _goes_on(above: PageLine, line: PageLine) -> bool:
    unfinished = not _ENDS_SENTENCE.search(above.text)
    return unfinished and line.text[0].islower() and abs(line.size - above.size) <= 1


def _opens_turn(line: PageLine) -> bool:
    label = labels.header_of(line.text) or labels.label_of(line.text)
    return bool(label and label.name[0].isupper() and len(label.name.split()) <= 3)


def _joined(block: list[PageLine], words: set[str]) -> str:
    """A line that stops short of the others, where the next word had room, was broken by hand."""
    right = max(line.right for line in block)
    parts = [block[0].text]
    for above, line in pairwise(block):
        next_word = line.text.split()[0]
        room = (len(next_word) + 2) * line.size * 0.6
        is_full = above.right + room > right and len(above.text) > 30
        if re.search(r"\w-$", above.text[-2:]):
            if _is_split_word(above.text, line.text, words):
                parts[-1] = parts[-1][:-1]
        elif labels.header_of(above.text) or not (is_full or _goes_on(above, line)):
            parts.append("\n")
        else:
            parts.append(" ")
        parts.append(line.text)
    return "".join(parts)


def _is_split_word(above: str, below: str, words: set[str]) -> bool:
    """Whether a hyphen at the end of a line is only the printer's, as in "require-ments"."""
    head, tail = _WORD.findall(above.lower()), _WORD.match(below)
    if not head or not tail or f"{head[-1]}-{tail[0]}" in words:
        return False
    return head[-1] + tail[0] in words or bool(_WORD_ENDING.fullmatch(tail[0]))
