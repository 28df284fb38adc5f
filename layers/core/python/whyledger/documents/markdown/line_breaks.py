"""Tells a newline that only wraps a sentence from one that its author meant as a line break."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from unicodedata import east_asian_width

from whyledger.documents.markdown.tree import Line, Span

# Nobody wraps prose much narrower than this, and a line may fall this far short of the longest.
_NARROWEST, _RAGGED = 48, 12

_LABEL = re.compile(
    r"\W{0,3}[^\W\d][\w/&'’()#.-]{0,30}(?: [\w/&'’()#.-]{1,30}){0,3}(?::(?:\s|$)|：)"
)
_ITEM = re.compile(
    r"""[^\w\s"'“‘„«¿¡(\[<$€£¥#@&%~≤≥±=+/.–—-]"""  # a bullet, an arrow or an emoji
    r"|\(?(?:[a-zA-Z]|[ivx]{2,4}|\d{1,2})\)\s|[a-z]\.\s|\d{1,2}(?:\.\d{1,2}){1,4}\.?\s[A-Z]"
    r"|[A-Z]{1,6}-?\d{1,4}(?:\.\d{1,3}){0,3}(?::|\.?\s[A-Z–—-])"
    r"|\[(?:[ xX]\]|(?:Gap|Assumption|Changed): )"
    r"|[–—-]{1,2}\s?[A-Z]|</?[a-zA-Z][^<>]*>$|.*\s\|\s"
)
_ID = re.compile(r"[A-Z]{1,6}-?\d[\d.]{0,12}\s")
_ADDRESS = re.compile(r"(?:\w+://|www\.|[\w.+-]+@)\S*[\w/]|\+?[\d ()-]{7,}")
_STEP = re.compile(r"(given|when|then|and|but|as an?|i want|so that)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"""[.!?…:。！？]["'”’)\]]{0,2}$""")
_UNFINISHED = re.compile(
    r"\b(?:an?|the|and|or|but|of|to|for|from|with|by|at|into|than|that|which|whose|because|if"
    r"|its|their|our|your|every|each|per|via|between|is|are|was|were|must|shall|should|will)$"
)
_OPENS_SENTENCE = re.compile(r"(?:The|This|These|That|There|An?|It|We|They|You|Our|If|No|All)\s")


def unwrapped(lines: Sequence[Line]) -> list[Line]:
    """The lines as they are shown. A joined line has the number of its first part."""
    if not any(line.after_newline for line in lines[1:]):
        return list(lines)
    groups = [(lines[0], list(lines[0].spans))]
    for (above, line), wraps in zip(pairwise(lines), _wraps(lines), strict=True):
        if wraps:
            groups[-1][1].extend([*_space(above, line), *line.spans])
        else:
            groups.append((line, list(line.spans)))
    return [replace(first, spans=tuple(merged(spans))) for first, spans in groups]


def merged(spans: Sequence[Span]) -> Iterator[Span]:
    for style, run in groupby(spans, lambda span: replace(span, text="")):
        if style.image or style.footnote or style.part:
            yield from run
        else:
            yield replace(style, text="".join(span.text for span in run))


def _wraps(lines: Sequence[Line]) -> list[bool]:
    """For each line but the first, whether it goes on from the one above."""
    steps = _steps(lines)
    possible = [
        index not in steps and not _stands_apart(above, line)
        for index, (above, line) in enumerate(pairwise(lines), 1)
    ]
    pairs = list(zip(possible, lines, lines[1:], strict=False))
    sure = [may and _goes_on(above.text.strip(), line.text.strip()) for may, above, line in pairs]
    # Before a capital or a figure, only the length of the line tells.
    margin = max(line.width for line in lines) - _RAGGED
    wrapped, punctuated = any(sure), bool(_SENTENCE_END.search(lines[-1].text.rstrip()))

    def ran_out_of_room(above: Line, line: Line) -> bool:
        room_needed = above.width + 1 + len(line.text.split()[0])
        if room_needed < margin or _columns(above) < _NARROWEST:
            return False
        if _SENTENCE_END.search(above.text.rstrip()):
            return wrapped and not above.text.rstrip().endswith(":")
        names = sum(word.istitle() for word in above.text.split()) > len(above.text.split()) / 2
        return wrapped or (punctuated and not names and not _OPENS_SENTENCE.match(line.text))

    return [
        certain or (may and ran_out_of_room(above, line))
        for certain, (may, above, line) in zip(sure, pairs, strict=True)
    ]


def _steps(lines: Sequence[Line]) -> set[int]:
    """The lines that begin a step of a scenario, or a part of an "As a" sentence."""
    words = {n: found[1] for n, line in enumerate(lines) if (found := _STEP.match(line.text))}
    main = {n: word for n, word in words.items() if word.casefold() not in ("and", "but")}
    if len({word.casefold() for word in main.values()}) < 2:
        return set()
    if sum(word[0].isupper() and word[:2] != "I " for word in main.values()) > 1:
        return {n for n, word in words.items() if word[0].isupper()}
    # In lower case these are also the words of any sentence, so the first must open one.
    first = min(main)
    opens = main[first][0].isupper() or not first or _LABEL.match(lines[first - 1].text)
    return set(words) if opens else set()


def _stands_apart(above: Line, line: Line) -> bool:
    before, text = above.text.strip(), line.text.strip()
    if not (line.after_newline and before and text):
        return True
    if line.spans[0].image or above.spans[-1].image or re.fullmatch("</?[a-z].*>", before):
        return True
    if all("strong" in span.marks for span in above.spans if span.text.strip(" :")):
        return "strong" not in line.spans[0].marks or not text[0].islower()
    unfinished = _is_unfinished(before)
    if _LABEL.match(text):
        bold = "strong" in line.spans[0].marks
        in_sentence = unfinished or (text[0].islower() and above.width >= _NARROWEST)
        return bold or bool(_LABEL.match(before)) or not in_sentence
    if _LABEL.fullmatch(before):
        return True
    listed = bool(_ITEM.match(text)) and "code" not in line.spans[0].marks
    if listed and _ID.match(text) and above.width >= _NARROWEST and before[-1].isalpha():
        listed = bool(_ITEM.match(before))  # Otherwise the sentence goes on with "D-7".
    return bool(listed or _ADDRESS.fullmatch(text)) and not unfinished


def _goes_on(before: str, text: str) -> bool:
    if _is_unfinished(before) or before.endswith(("，", "、")):
        return True
    word = text.split()[0].lstrip("(\"'“‘")
    if word[:1].islower() and not word[1:2].isupper():
        clause = before.endswith((",", ";")) or _SENTENCE_END.search(text)
        return bool(clause) or len(before.split()) >= 4
    return before.endswith(",") and sum(word.islower() for word in before.split()) >= 3


def _is_unfinished(text: str) -> bool:
    return " " in text and bool(_UNFINISHED.search(text[-20:]))


def _columns(line: Line) -> int:
    return line.width + sum(map(_is_unspaced, line.text))


def _is_unspaced(char: str) -> bool:
    """Chinese and Japanese put no spaces between words. Korean, as wide, does."""
    return east_asian_width(char) in "WF" and not "가" <= char <= "힣"


def _space(above: Line, line: Line) -> list[Span]:
    before, after = above.text[-2:], line.text[0]
    hyphenated = before[:1].isalpha() and before[1:] == "-"
    if hyphenated or (_is_unspaced(before[-1]) and _is_unspaced(after)):
        return []
    last, first = above.spans[-1], line.spans[0]
    marks = tuple(mark for mark in last.marks if mark in first.marks and mark != "code")
    return [Span(" ", marks, last.href if last.href == first.href else None)]
