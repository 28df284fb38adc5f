"""Works the edits that were made to issues into the backlog that they came from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product

from whyledger.documents.alignment import likeness
from whyledger.documents.backlog import labels, sentences
from whyledger.documents.backlog.field_edits import repointed, retitled, states_points
from whyledger.documents.backlog.spans import LineSpan, Located, spans
from whyledger.documents.markdown.storage_nodes import Edit, spliced
from whyledger.documents.prose import as_shown, lines_of, newline_of
from whyledger.documents.remote_edits import applied

_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_BAR = re.compile(r"(?<!\\)\|")
_RULE_ROW = re.compile(r"[\s>|:-]*-[\s|:-]*")
_BREAK = re.compile(r"\s*<br\s*/?>\s*", re.IGNORECASE)
_JOINT = "\n\n<!-- whyledger: next piece -->\n\n"


@dataclass(frozen=True)
class Fields:
    """An issue's own text, with its description as Markdown."""

    summary: str
    description: str
    points: float | None = None


Change = tuple[Fields, Fields]


@dataclass(frozen=True)
class _Piece:
    """A stretch of a story's text, as it would stand in a description."""

    start: int
    end: int
    text: str
    marker: str = ""
    """Of the list item that it is."""
    label: str | None = None
    """Of the table's column, if it is a cell."""


def edited(content: str, changes: Mapping[int, Change]) -> tuple[str, set[int]]:
    """The backlog with each change made, and the changes whose description has no place in it.

    Both are by place in the list that `spans` gives. No change alters which stories there are.
    """
    found, lines = spans(content), lines_of(content)
    starts = [0, *accumulate(map(len, lines))]
    left_out: set[int] = set()

    def edits(index: int, change: Change) -> list[Edit]:
        pieces = [x for span in found[index].spans for x in _pieces(span, lines, starts)]
        texts = _changed([piece.text for piece in pieces], pieces, *change) if pieces else []
        return [
            (piece.start, piece.end, _folded(piece, content, text))
            for piece, text in zip(pieces, texts, strict=True)
            if text != piece.text
        ]

    def holds(made: list[Edit]) -> bool:
        after = spans(spliced(content, made))
        return len(after) == len(found) and all(
            _is_same(was, now, changes.get(index))
            for index, (was, now) in enumerate(zip(found, after, strict=True))
        )

    def safe(indices: Sequence[int]) -> list[Edit]:
        """Halving finds the few changes that need care without a reading for each."""
        made = [edit for index in indices for edit in planned[index]]
        if not made or holds(made):
            return made
        if len(indices) > 1:
            return safe(indices[: len(indices) // 2]) + safe(indices[len(indices) // 2 :])
        old, new = changes[indices[0]]
        for description in (new.description, _fenced(old.description, new.description)):
            for summary, points in product((new.summary, old.summary), (new.points, old.points)):
                if holds(made := edits(indices[0], (old, Fields(summary, description, points)))):
                    return made
        left_out.add(indices[0])
        return []

    planned = {index: edits(index, change) for index, change in changes.items()}
    left_out |= {x for x in changes if not found[x].spans}
    return spliced(content, safe(list(planned))), left_out


def with_stories(content: str, stories: Sequence[tuple[int, str]]) -> str:
    """The backlog with each story's Markdown after the last story of the epic at that place."""
    found, lines = spans(content), lines_of(content)
    after = [""] * len(lines)
    for epic, markdown in stories:
        family = (x for at, x in enumerate(found) if epic in (at, x.epic) and x.spans)
        after[max((x.spans[0].last for x in family), default=len(lines)) - 1] += f"\n{markdown}\n"
    for at in (at for at, text in enumerate(after) if text):
        is_followed = any(map(str.strip, lines[at + 1 : at + 2]))
        lines[at] += "\n" * (not lines[at].endswith("\n")) + after[at] + "\n" * is_followed
    return "".join(lines)


def _is_same(was: Located, now: Located, change: Change | None) -> bool:
    """A title changes with the summary, or with the sentence of the description that it is."""
    if (was.kind, was.epic) != (now.kind, now.epic):
        return False
    if was.title == now.title or change is None:
        return was.title == now.title
    old, new = change
    shown = as_shown(new.description)
    return (old.summary != new.summary and now.title in new.summary) or now.title in shown


def _fenced(old: str, new: str) -> str:
    """With all that is new at the end, in a code block, where the reader finds no story."""
    known = set(old.split("\n"))
    kept = [line for line in new.split("\n") if line in known]
    added = [line.replace("```", "'''") for line in new.split("\n") if line not in known]
    return "\n".join([*kept, "", "```", *added, "```", ""]) if added else new


def _pieces(span: LineSpan, lines: Sequence[str], starts: Sequence[int]) -> list[_Piece]:
    if span.shape == "row":
        return [x for at in range(span.first - 1, span.last) for x in _cells(at, lines, starts)]
    own = [line.rstrip("\r\n") for line in lines[span.first - 1 : span.last]]
    start = starts[span.first - 1] + own[0].startswith("\ufeff")
    end, own[0] = starts[span.last - 1] + len(own[-1]), own[0].removeprefix("\ufeff")
    marker = found[0] if span.shape == "item" and (found := _MARKER.match(own[0])) else ""
    text = "\n".join([own[0][len(marker) :], *(_unindented(line, marker) for line in own[1:])])
    return [_Piece(start, end, text, marker)]


def _unindented(line: str, marker: str) -> str:
    return re.sub(rf"^(?: {{1,{len(marker)}}}|\t)", "", line) if marker else line


def _cells(at: int, lines: Sequence[str], starts: Sequence[int]) -> list[_Piece]:
    """A description has a labelled paragraph for each cell."""
    rule = next((n for n in range(at, 0, -1) if _RULE_ROW.fullmatch(lines[n])), None)
    # Google Docs leaves the header empty, and has the names in the first row.
    header = (
        next((x for x in lines[rule - 1 : rule + 2 : 2] if x.strip("| \r\n")), "") if rule else ""
    )
    names = [header[a:b].strip("*_: ") for a, b in _cell_places(header)]
    pieces = []
    for name, (a, b) in zip(names, _cell_places(lines[at]), strict=False):
        words = _BREAK.sub("\n", lines[at][a:b].strip())
        label = f"**{name}:**" if name else ""
        text = (label + ("\n" if "\n" in words else " ") + words).strip()
        pieces.append(_Piece(starts[at] + a, starts[at] + b, text, label=label))
    return pieces


def _cell_places(line: str) -> list[tuple[int, int]]:
    line = line.rstrip()
    bars = [-1, *(found.start() for found in _BAR.finditer(line)), len(line)]
    places = [(a + 1, b) for a, b in pairwise(bars)]
    opens, closes = not line[: bars[1]].strip("> \t"), bars[-2] == len(line) - 1
    return places[opens : len(places) - closes]


def _folded(piece: _Piece, content: str, text: str) -> str:
    """A piece's new text in the form that the piece has."""
    if piece.label is not None:
        words = (line.strip() for line in text.removeprefix(piece.label).split("\n"))
        cell = _BAR.sub(r"\\|", "<br>".join(filter(None, words)))
        return f" {cell} "
    typed = content[piece.start : piece.end].splitlines()[1:]
    as_typed = {_unindented(line, piece.marker): line for line in typed}
    indent = re.sub(r"\S", " ", piece.marker)
    first, *others = text.split("\n")
    below = (as_typed.get(line, line and indent + line) if indent else line for line in others)
    return newline_of(content).join([piece.marker + first, *below])


def _changed(texts: list[str], pieces: Sequence[_Piece], old: Fields, new: Fields) -> list[str]:
    was_stated = states_points(texts)
    if old.description != new.description:
        texts = _gathered(
            _described(texts, old.description, _with_opening(texts[0], old, new)), pieces
        )
    if old.summary != new.summary:
        texts = retitled(texts, old.summary, new.summary)
    # The estimate outlasts a description that no longer repeats it.
    if old.points != new.points or (was_stated and not states_points(texts)):
        texts = repointed(texts, new.points, may_add=pieces[0].label is None)
    return texts


def _with_opening(typed: str, old: Fields, new: Fields) -> str:
    """A description may begin with the story's title, which the story needs if that is deleted."""
    opening, shown = old.description.partition("\n")[0], as_shown(new.description)
    is_opening = as_shown(opening) == as_shown(typed.partition("\n")[0])
    above, first, below = f"\n\n{new.description}\n\n".partition(
        "\n\n" + old.description.strip().partition("\n\n")[0] + "\n\n"
    )
    # Text above a story's first paragraph is no part of it, unless a heading begins the story.
    is_first = typed[:1] != "#" and as_shown(opening) in as_shown(typed.partition("\n\n")[0])
    if is_first and first and above.strip():
        return "\n\n".join(filter(None, (x.strip("\n") for x in (first, above, below)))) + "\n"
    is_title = (
        old.summary in as_shown(opening) and is_opening and not sentences.is_sentence(old.summary)
    )
    is_gone = old.summary not in shown and new.summary not in shown
    is_reworded = likeness(opening, new.description.partition("\n")[0]) >= 0.5
    keeps = is_title and is_gone and not is_reworded
    return f"{opening}\n\n{new.description}" if keeps else new.description


def _described(texts: list[str], before: str, after: str) -> list[str]:
    if not before.strip():
        return [*texts[:-1], f"{texts[-1]}\n\n{after.strip()}"]
    changed = applied(_JOINT.join(texts) + "\n", before, after).split(_JOINT.strip())
    return [text.strip("\n") for text in changed]


def _gathered(texts: list[str], pieces: Sequence[_Piece]) -> list[str]:
    """What was added below a cell goes where a story has prose, and not beside its points or id."""
    fields = [(labels.field((x.label or "").strip("*")) or ("",))[0] for x in pieces]
    cells = [at for at, piece in enumerate(pieces) if piece.label is not None]
    if not cells:
        return texts
    home = max(
        range(len(pieces)),
        key=lambda at: (at not in cells, fields[at] == "criteria", len(pieces[at].text)),
    )
    gathered = list(texts)
    for at in (each for each in cells if each != home):
        gathered[at], gap, added = gathered[at].partition("\n\n")
        gathered[home] += gap + added
    return gathered
