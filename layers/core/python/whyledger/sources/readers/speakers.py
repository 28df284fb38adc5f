"""Which of a text's labels are speakers. One that may be anything else is nobody's."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from whyledger.sources import dates
from whyledger.sources.readers import attendees, labels
from whyledger.sources.readers.labels import Label
from whyledger.sources.readers.lines import Line

# Under these, a name before a colon is given a task or a role, and says nothing.
_ASSIGNS = re.compile(
    r"\W*(?:\w+ ){0,2}(?:actions?(?: items?| points?)?|next steps?|to-?dos?|follow[- ]?ups?|tasks"
    r"|owners|roles|assignments|glossary|definitions|terms|personas)\W*",
    re.IGNORECASE,
)
_SMALL_WORD = re.compile(r"\b(?:the|is|are|was|at|by|to|in|on|for|we|i|it|you|that)\b", re.I)


@dataclass(frozen=True)
class Speakers:
    labels: dict[int, Label] = field(default_factory=dict)
    """By the index of the line that opens each turn."""
    above: bool = False
    """A tool put each name above its turn, so all that follows is speech, whatever its shape."""
    unsure: tuple[str, ...] = ()


def find(lines: Sequence[Line], *, is_meeting: bool, is_document: bool) -> Speakers:
    """`is_meeting` and `is_document` are what the file's name or title says."""
    spoken = [(i, line) for i, line in enumerate(lines) if line.role not in ("row", "code")]
    headers = _headers({i: h for i, line in spoken if (h := labels.header_of(line.text))})
    if len(headers) * 2 < len(spoken):  # A tab after a name says little in a text of other lines.
        headers = {index: header for index, header in headers.items() if header.stamp}
    labelled = dict(_labelled(lines))
    repeats = Counter(label.name for i, label in labelled.items() if i not in headers)
    if (
        headers
        and len(headers) >= sum(n for name, n in repeats.items() if labels.is_name(name)) / 2
    ):
        return Speakers(headers, above=True)
    if not is_document and (in_bold := _names_in_bold(lines)):
        return Speakers(in_bold, above=True)
    listed = {} if is_document else attendees.names_in(lines)
    sections = _sections(lines)
    sure = _sure(lines, labelled, sections, listed, is_meeting)
    has_parts = sum(line.role == "heading" for line in lines) > 1
    is_written = is_document or (has_parts and not is_meeting and not listed)
    if sure and (not is_written or _is_speech(sure, labelled.values())):
        found, unsure = _beside(sure, lines, labelled, sections)
    elif is_written:
        return Speakers()
    else:
        found, unsure = _short_exchange(lines, labelled), []
    paragraphs = Counter(sections[i] for i, line in spoken if line.opens or i in found)
    if not listed and len(found) * (8 if sure else 4 if is_meeting else 2) < sum(
        paragraphs[section] for section in {sections[i] for i in found}
    ):
        return Speakers()
    spellings: dict[str, str] = {}
    named = {}
    for index, label in found.items():
        name = listed.get(label.name.casefold(), label.name)
        named[index] = replace(label, name=spellings.setdefault(name.casefold(), name))
    return Speakers(named, unsure=tuple(dict.fromkeys(unsure)))


def _headers(found: dict[int, Label]) -> dict[int, Label]:
    """An agenda has times too, but no name comes twice and it does not start from nought."""
    counts = Counter(label.name for label in found.values())
    shapes = Counter(_shape(label) for label in found.values() if labels.is_name(label.name))
    usual = max(shapes, key=lambda shape: (shapes[shape], not shape[0]), default=None)
    found = {
        index: label
        for index, label in found.items()
        if _shape(label) == (usual or (False, False, False))
        and may_speak(label.name, counts[label.name])
    }
    first = next(iter(found.values()), None)
    is_recording = first and labels.is_into_recording(first.stamp)
    is_worded = len(found) > 1 and all(h.said or i + 1 not in found for i, h in found.items())
    is_marked = first and first.bracketed
    repeated = len({label.name for label in found.values()}) < len(found)
    return found if repeated or is_marked or (is_recording and is_worded) else {}


def _names_in_bold(lines: Sequence[Line]) -> dict[int, Label]:
    """Bold lines are titles, unless every one is a name and they take turns under one heading."""
    bold = {i: line.text.rstrip(":") for i, line in enumerate(lines) if line.bold}
    if 0 in bold and list(bold.values()).count(bold[0]) == 1:  # the title
        del bold[0]
    between = lines[min(bold) : max(bold)] if bold else ()
    is_talk = 1 < len(set(bold.values())) < len(bold) and all(
        map(labels.is_lone_name, bold.values())
    )
    if not is_talk or any(line.role != "text" for line in between):
        return {}
    return {index: Label(name) for index, name in bold.items()}


def _is_speech(sure: set[str], found: Iterable[Label]) -> bool:
    """What a document has to show before its labels are people: times, or several in sentences."""
    theirs = [label for label in found if label.name.casefold() in sure]
    sentences = sum(not label.said[:1].islower() for label in theirs)
    return any(label.stamp for label in theirs) or (len(sure) > 1 and sentences * 2 > len(theirs))


def _shape(header: Label) -> tuple[bool, bool, bool]:
    """A tool writes every header alike, and "10:30 works" under one is speech."""
    return bool(header.said), header.bracketed, header.stamp_first


def may_speak(name: str, uses: int) -> bool:
    """Tools show names as people typed them: "pim planner", "iPhone 12"."""
    is_typed = uses > 1 and len(name.split()) <= 3 and not _SMALL_WORD.search(name)
    return labels.is_name(name) or (
        is_typed and (labels.is_role(name) or not labels.is_field(name))
    )


def _labelled(lines: Sequence[Line]) -> Iterator[tuple[int, Label]]:
    """The labels that could be a speaker's."""
    assigning = in_section = False
    for index, line in enumerate(lines):
        is_caption = line.role == "heading" or line.bold or line.text.endswith(":")
        if line.role == "heading" or (is_caption and not line.depth):
            in_section = line.role == "heading"
            assigning = False
        if (is_caption or line.opens) and len(line.text) < 40 and _opens_assignments(line.text):
            assigning, in_section = True, line.role == "heading"
            continue
        if line.role == "text" and line.opens and not in_section and index:
            assigning &= _opens_assignments(lines[index - 1].text[:40])
        label = labels.label_of(line.text) if line.role in ("text", "item") else None
        if (
            label
            and not assigning
            and (_is_role_speaking(label) or not labels.is_field(label.name))
        ):
            is_aside = (
                label.bracketed and not label.stamp and (not label.said or label.name.islower())
            )
            if not is_aside:
                yield index, label


def _is_role_speaking(label: Label) -> bool:
    return labels.is_role(label.name) and label.said.endswith((".", "?", "!"))


def _opens_assignments(text: str) -> bool:
    listed = attendees.LIST.fullmatch(text)
    return bool(_ASSIGNS.fullmatch(text) or (listed and not listed["names"]))


def _sections(lines: Sequence[Line]) -> list[int]:
    numbers, number = [], 0
    for line in lines:
        is_title = line.role == "heading" or (line.bold and not line.text.endswith(":"))
        number += is_title and not labels.is_stamp(line.text)
        numbers.append(number)
    return numbers


def _sure(
    lines: Sequence[Line],
    labelled: dict[int, Label],
    sections: list[int],
    listed: dict[str, str],
    is_meeting: bool,
) -> set[str]:
    """A speaker comes back within a section; a document's own labels come once in each."""
    uses = Counter(
        (label.name.casefold(), 0 if is_meeting and lines[i].role == "text" else sections[i])
        for i, label in labelled.items()
    )
    most: Counter[str] = Counter()
    for (name, _), count in uses.items():
        most[name] = max(most[name], count)
    return {
        key
        for label in labelled.values()
        if (key := label.name.casefold()) in listed
        or (most[key] > 1 and may_speak(label.name, most[key]))
        or (labels.is_into_recording(label.stamp) and labels.is_name(label.name))
    }


def _beside(
    sure: set[str], lines: Sequence[Line], labelled: dict[int, Label], sections: list[int]
) -> tuple[dict[int, Label], list[str]]:
    """Adds those who speak only once, where their line looks like the others'."""
    found = {i: label for i, label in labelled.items() if label.name.casefold() in sure}
    style = Style(list(found.values()), " ".join(line.text for line in lines))
    talks = {(sections[i], lines[i].role, label.bracketed) for i, label in found.items()}
    unsure = []
    for index, label in labelled.items():
        is_among = (sections[index], lines[index].role, label.bracketed) in talks
        if index in found or not is_among or not labels.is_name(label.name) or _is_value(label):
            continue
        if style.fits(label):
            found[index] = label
        else:
            unsure.append(label.name)
    return dict(sorted(found.items())), unsure


class Style:
    """How a file labels those who are surely speakers."""

    def __init__(self, sure: list[Label], text: str) -> None:
        names = {label.name for label in sure}
        self._full_names = len(names) > 1 and all(" " in name for name in names)
        self._capitals = not any(label.said[:1].islower() for label in sure)
        self._stamped = bool(sure) and all(label.stamp for label in sure)
        self._common = set(re.findall(r"(?<![\w@./-])[a-z]{3,}(?![\w@/-]|\.\w)", text))

    def fits(self, label: Label) -> bool:
        if self._stamped:
            return bool(label.stamp)
        is_word = " " not in label.name and not label.name.isupper()
        is_common = is_word and label.name.istitle() and label.name.lower() in self._common
        goes_on = self._capitals and label.said[:1].islower()
        is_short = is_word and self._full_names
        return not (goes_on or is_common or is_short or labels.is_topic(label.name))


def _short_exchange(lines: Sequence[Line], labelled: dict[int, Label]) -> dict[int, Label]:
    """Nobody speaks twice, so only the shape of the lines tells: a list is of topics."""
    found = {
        index: label
        for index, label in labelled.items()
        if labels.is_name(label.name) and not labels.is_topic(label.name) and not _is_value(label)
    }
    roles = {lines[index].role for index in found}
    if len(found) * 2 <= sum(lines[index].role in roles for index in labelled):
        return {}
    is_list = any(line.role == "heading" for line in lines) or len(found) < len(lines) - 1
    return {
        index: label
        for index, label in found.items()
        if not (is_list and (lines[index].role == "item" or label.said[:1].islower()))
    }


def _is_value(label: Label) -> bool:
    """An address or a date alone is a field's value."""
    written = dates.first_in(label.said[:60])
    is_date = written and len(written.text) * 2 > len(label.said)
    return bool(is_date or re.fullmatch(r"(?:https?://|www\.)\S+", label.said))
