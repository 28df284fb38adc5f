"""Transcripts whose lines were run together or pulled apart when they were copied."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from whyledger.sources.readers import labels
from whyledger.sources.readers.lines import Line

_IN_SENTENCE = re.compile(r"(?<=[.!?…])\s+(?=([^\W\d_][\w'’-]*(?: [A-Z\d][\w'’-]*){0,2}): )")


def one_turn_a_line(lines: Sequence[Line]) -> list[Line]:
    """Parts turns that were pasted as one line, and joins a name with the time beside it."""
    runs_on = len(lines) <= 5 or any(len(line.text) > 5_000 for line in lines)
    parted = [part for line in lines for part in (_parted(line) if runs_on else [line])]
    parted = [
        line for line, below in zip_longest(parted, parted[1:]) if not _is_avatar(line, below)
    ]
    pairs = [
        [
            index
            for index in range(1, len(parted) - 1)
            if labels.is_stamp(parted[index].text)
            and labels.is_lone_name(parted[index + side].text)
        ]
        for side in (-1, 1)
    ]
    side = -1 if len(pairs[0]) >= len(pairs[1]) else 1
    stamps = set(pairs[side > 0])
    if len({parted[index + side].text for index in stamps}) == len(stamps):
        return parted
    return [
        Line(f"{line.text.rstrip(':')} {parted[index - side].text}")
        if index - side in stamps
        else line
        for index, line in enumerate(parted)
        if index not in stamps
    ]


def with_colons(lines: Sequence[Line]) -> list[Line]:
    """`Name - words` is speech if most lines are such sentences, and people take turns."""
    texts = {index: line.text for index, line in enumerate(lines) if line.role == "text"}
    found = {index: label for index, text in texts.items() if (label := labels.dashed(text))}
    sentences = [
        label
        for index, label in found.items()
        if not (label.said[:1].islower() or labels.label_of(texts[index]))
    ]
    names = [name for name, _ in groupby(label.name for label in sentences)]
    others = [text for index, text in texts.items() if index not in found]
    if len(sentences) <= sum(not labels.label_of(x) for x in others) or len(set(names)) == len(
        names
    ):
        return list(lines)
    if sum(bool(x and labels.is_name(x.name)) for x in map(labels.label_of, others)) > len(found):
        return list(lines)
    return [
        replace(line, text=f"{it.stamp} {it.name}: {it.said}".lstrip())
        if (it := found.get(index))
        else line
        for index, line in enumerate(lines)
    ]


def _is_avatar(line: Line, below: Line | None) -> bool:
    """Copied from Teams, a person with no picture has their initials above their name."""
    words = below.text.split() if below and len(line.text) == 2 else []
    return len(words) == 2 and line.text == words[0][0] + words[1][0]


def _parted(line: Line) -> Iterator[Line]:
    first = labels.label_of(line.text)
    cuts = [cut for cut in _IN_SENTENCE.finditer(line.text) if labels.is_name(cut[1])]
    names = Counter([first.name if first else "", *(cut[1] for cut in cuts)])
    at = 0
    for cut in cuts if first and len(names) < names.total() else ():
        yield replace(line, text=line.text[at : cut.start()])
        at = cut.end()
    yield replace(line, text=line.text[at:])
