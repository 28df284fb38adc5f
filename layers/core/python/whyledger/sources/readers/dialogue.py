"""Reading `Name: text` lines, and notes in Markdown or plain text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

_STAMP = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp][Mm])?[\])]?"
_LABELLED = re.compile(
    rf"""(?:{_STAMP}\s{{1,4}}(?:-\s)?)? (?:\*\*|__)?
        (?P<name>[^\W\d_][\w.'’()@&,/ -]{{0,59}}?)
        (?:\*\*|__)? (?:\s{{1,4}}{_STAMP})?
        \s? (?:：|:(?![\d/:\\])) (?:\*\*|__)? (?P<said>.*)""",
    re.VERBOSE,
)
_HEADER = re.compile(rf"(?P<name>[^\W\d_][^:]{{0,59}}?)\s+{_STAMP}")
_HEADING = re.compile(r"#{1,6}\s+(.*)")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_RULE = re.compile(r"[-=_*]{3,}")
# Labels that notes use, which look like speakers and are not.
_FIELDS = """action|actions|action item|action items|agenda|attendees|date|decided|decision|
decisions|location|meeting|next steps|note|notes|owner|participants|present|question|reason|risk|
subject|summary|time|title|todo|topic|when|why"""
_NOT_SPEAKERS = frozenset(_FIELDS.replace("\n", "").split("|"))
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "la", "of", "van", "von"})


@dataclass(frozen=True)
class Said:
    speaker: str | None
    text: str
    after: timedelta = timedelta()


def label_of(line: str) -> tuple[str, str] | None:
    bullet = _BULLET.match(line)
    found = _LABELLED.fullmatch(line[bullet.end() :] if bullet else line)
    if found is None or found["name"].strip().casefold() in _NOT_SPEAKERS:
        return None
    return " ".join(found["name"].split()), found["said"].strip()


def is_name(label: str) -> bool:
    """One word, or a few with capitals: "Head of Sales (guest)", and not "The catch is"."""
    words = [word for word in label.partition("(")[0].split() if word not in _PARTICLES]
    return len(words) == 1 or (len(words) <= 5 and not any(word.islower() for word in words))


def headers_as_labels(lines: list[str]) -> list[str]:
    """Some tools put `Name  0:05` above each turn. So does an agenda, but no name comes twice."""
    headers = [_HEADER.fullmatch(line) for line in lines]
    names = [found["name"] if found and is_name(found["name"]) else None for found in headers]
    counts = Counter(filter(None, names))
    if len(counts) == counts.total():
        return lines
    labelled = [f"{name}:" if name else line for name, line in zip(names, lines, strict=True)]
    return labelled if speakers_in(labelled) >= counts.keys() else lines


def speakers_in(lines: list[str]) -> set[str]:
    """The names before colons, if they open at least half of the file's paragraphs."""
    labels = [label_of(line) for line in lines]
    counts = Counter(label[0] for label in labels if label)
    names = {name for name, count in counts.items() if count > 1 or is_name(name)}
    # "Status: Draft" and "Author: PM" on top of a document with sections are no conversation.
    if len(counts) == counts.total() and sum(bool(_HEADING.match(line)) for line in lines) > 1:
        return set()
    unlabelled = sum(
        bool(
            line and not label and not _HEADING.match(line) and (not before or _BULLET.match(line))
        )
        for before, line, label in zip(["", *lines], lines, labels, strict=False)
    )
    return names if sum(counts[name] for name in names) >= unlabelled else set()


def paragraphs(lines: list[str], speakers: set[str]) -> Iterator[Said]:
    """A turn for each speaker's line, paragraph and list item. A heading joins what follows it."""
    speaker: str | None = None
    held: list[str] = []
    only_headings = True
    bare_label = ""  # if nothing follows it, it was a title and no speaker
    for line in lines:
        heading, label, bullet = _HEADING.match(line), label_of(line), _BULLET.match(line)
        label = label if label and label[0] in speakers else None
        blank = not line or _RULE.fullmatch(line)
        if bare_label and (label or heading):
            yield Said(None, bare_label)
        if not blank:
            bare_label = line if label and not label[1] else ""
        if label or (not only_headings and (blank or heading or bullet)):
            yield Said(speaker, "\n".join(held).strip())
            held, only_headings = [], True
        if label:
            speaker, line = label
        elif heading:
            speaker, line = None, heading[1]
        elif bullet:
            line = line[bullet.end() :]
        if line and not blank:
            held.append(line)
            only_headings &= bool(heading)
    yield Said(None, bare_label) if bare_label else Said(speaker, "\n".join(held).strip())
