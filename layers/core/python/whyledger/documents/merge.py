"""A three-way merge of texts. A line that the other side left alone stays byte for byte."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, NamedTuple

from whyledger.documents.alignment import Hunk, hunks, likeness, paired
from whyledger.documents.markdown.dialect import Notes, block_tokens
from whyledger.documents.markdown.source import blanked
from whyledger.documents.private_parts import private_places, without_private
from whyledger.documents.prose import lines_of, newline_of

Side = Literal["ours", "theirs", "both"]

# Two edits in one sentence could make a sentence that neither person wrote, so none is split.
_STATEMENT_END = re.compile(r"(?<=[.!?] )(?=[^a-z(\[])|(?<=[。！？])|(?<=[^\\]\|)")
_RIVALS = 0.7
_ITEM = re.compile(r"[\s>]*(?:[-*+|]|\d+[.)]) ")
_DEFINITION = re.compile(r" {0,3}\[[^\[\]]+\]:")


@dataclass(frozen=True)
class Clash:
    """Its id follows from its texts, so an answer holds only for what was shown."""

    conflict_id: str
    line: int
    base: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Merged:
    text: str
    """Ours wherever a conflict is open."""
    conflicts: list[Clash]


class Region(NamedTuple):
    """A stretch that either side changed, as each of the three has it."""

    base: range
    ours: range
    theirs: range


def merge(base: str, ours: str, theirs: str, take: Mapping[str, Side] | None = None) -> Merged:
    if theirs == base:
        return Merged(ours, [])
    newline, typed = newline_of(ours), lines_of(ours.removeprefix("\ufeff"))
    b, o, t = _with_moves(*map(_bare_lines, (base, ours, theirs)))
    ends = [line[len(line.rstrip("\r\n")) :] or newline for line in typed]
    out: list[str] = []
    conflicts: list[Clash] = []
    repeats: Counter[str] = Counter()
    at = 0
    for region in regions(b, o, t):
        old, mine, other = (
            text[x.start : x.stop] for text, x in zip((b, o, t), region, strict=True)
        )
        if not (old or mine):
            added = _block_at(o, region.ours.start) - _block_at(b, region.base.start)
            other = [line for line in other if not (line in added and _ITEM.match(line))]
        lines = _joined(old, mine, other)
        if lines is None:
            clash = clash_of(*map("\n".join, (old, mine, other)), line=region.ours.start + 1)
            repeats[name := clash.conflict_id] += 1
            name += f"-{repeats[name]}" * (repeats[name] > 1)
            if name not in (take or {}):
                conflicts.append(Clash(name, clash.line, clash.base, clash.ours, clash.theirs))
            lines = _taken((take or {}).get(name, "ours"), mine, other)
        if lines != mine:
            out += (o[n] + ends[n] for n in range(at, region.ours.start))
            out += (line + newline for line in lines)
            at = region.ours.stop
    text = "".join(out) + "".join(o[n] + ends[n] for n in range(at, len(o)))
    text = _still_defined(ours, _still_private(ours, text, newline), newline)
    if ours and not ours.endswith(("\n", "\r")):
        text = text.removesuffix(newline)
    return Merged("\ufeff" * ours.startswith("\ufeff") + text, conflicts)


def clash_of(base: str, ours: str, theirs: str, *, line: int) -> Clash:
    name = hashlib.sha256("\0".join((base, ours, theirs)).encode()).hexdigest()[:12]
    return Clash(name, line, base, ours, theirs)


def regions(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> Iterator[Region]:
    """Changes that only touch stay apart. Those that overlap, or add at one place, are one."""
    changes = sorted(
        (hunk.old.start, hunk.old.stop, side, len(hunk.new) - len(hunk.old))
        for side, text in enumerate((ours, theirs))
        for hunk in _single_hunks(base, text)
    )
    shifts, at = [0, 0], 0
    while at < len(changes):
        start, stop, *_ = changes[at]
        before = shifts[:]
        while at < len(changes) and (changes[at][0] < stop or changes[at][:2] == (start, stop)):
            _, end, side, growth = changes[at]
            shifts[side] += growth
            stop, at = max(stop, end), at + 1
        sides = (range(start + a, stop + b) for a, b in zip(before, shifts, strict=True))
        yield Region(range(start, stop), *sides)


def _single_hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """An edited line is a change of its own, apart from what was added or removed beside it."""
    for hunk in hunks(old, new):
        i, j = a, b = hunk.old.start, hunk.new.start
        for y, x in paired(old[a : hunk.old.stop], new[b : hunk.new.stop]).items():
            if (i, j) != (a + x, b + y):
                yield Hunk(range(i, a + x), range(j, b + y))
            i, j = a + x + 1, b + y + 1
            yield Hunk(range(i - 1, i), range(j - 1, j))
        if (i, j) != (hunk.old.stop, hunk.new.stop):
            yield Hunk(range(i, hunk.old.stop), range(j, hunk.new.stop))


def _joined(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    """None if the two changes cannot both stand."""
    if theirs in (base, ours) or ours == base:
        return theirs if ours == base else ours
    if not base:
        if _holds(ours, theirs) or _holds(theirs, ours):
            return max(ours, theirs, key=len)
        said = ["\n".join(lines) for lines in (ours, theirs)]
        return None if likeness(*said) >= _RIVALS else ours + theirs
    if not len(base) == len(ours) == len(theirs) == 1:
        return None
    b, o, t = (_STATEMENT_END.split(f"{lines[0]} ") for lines in (base, ours, theirs))
    for region in reversed(list(regions(b, o, t))):
        old, mine, other = (
            text[x.start : x.stop] for text, x in zip((b, o, t), region, strict=True)
        )
        if old != mine != other != old:
            return None
        o[region.ours.start : region.ours.stop] = other if mine == old else mine
    return ["".join(o).removesuffix(" ")]


def _block_at(lines: list[str], at: int) -> set[str]:
    """The lines between the blank ones around a place. Both sides may add one item to a list."""
    sides = (range(at - 1, -1, -1), range(at, len(lines)))
    return {line for side in sides for line in takewhile(str.strip, (lines[n] for n in side))}


def _holds(lines: list[str], others: list[str]) -> bool:
    return all(line in lines for line in others if line.strip())


def _taken(side: Side, ours: list[str], theirs: list[str]) -> list[str]:
    """Their side never saw our comments, so taking it does not remove them."""
    if side != "theirs":
        is_prose = ours and theirs and not _ITEM.match(theirs[0])
        return ours if side == "ours" else [*ours, *[""] * bool(is_prose), *theirs]
    mine, other = "\n".join(ours), "\n".join(theirs)
    notes = [mine[a:b] for a, b in private_places(mine) if mine[a:b] not in other]
    return " ".join(filter(None, [other, *notes])).split("\n") if notes else theirs


def _still_private(ours: str, text: str, newline: str) -> str:
    """In code a comment is published. One that their edit has put there moves to the end."""
    notes = dict.fromkeys(ours[start:end] for start, end in private_places(ours))
    was_public = without_private(ours)
    while notes:
        public = blanked(text, private_places(text))
        exposed = next((x for x in notes if x in public and x not in was_public), None)
        if exposed is None:
            break
        del notes[exposed]
        start, end = (at := public.index(exposed)), at + len(exposed)
        text = text[:start].rstrip(" ") + text[end:] + newline + exposed + newline
    return text


def _still_defined(ours: str, text: str, newline: str) -> str:
    """A link's or footnote's definition is published as words if their paragraph runs into it."""
    definitions = {line.strip() for line in _bare_lines(ours) if _DEFINITION.match(line)}
    if not definitions:
        return text
    before, after = _shown(ours), _shown(text)
    exposed = {line for line in definitions if line in after and line not in before}
    return "".join(newline * (line.strip() in exposed) + line for line in lines_of(text))


def _shown(text: str) -> str:
    lines = _bare_lines(without_private(text))
    tokens = block_tokens(lines, {"notes": Notes(range(1, len(lines) + 1))})
    return "\n".join(token.content for token in tokens)


def _with_moves(
    base: list[str], ours: list[str], theirs: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """Where one side moved a line and the other edited it, the edit is made in all three."""
    for mover, editor in ((ours, theirs), (theirs, ours)):
        changes, once = hunks(base, mover), Counter([*base, *mover])
        gone = {n for hunk in changes for n in hunk.old}
        arrived = {mover[n]: n for hunk in changes for n in hunk.new}
        for hunk in list(_single_hunks(base, editor)):
            if len(hunk.old) == len(hunk.new) == 1 and hunk.old.start in gone:
                old, new = base[hunk.old.start], editor[hunk.new.start]
                if old in arrived and once[old] == 2 and likeness(old, new) >= 0.5:
                    base[hunk.old.start] = mover[arrived[old]] = new
    return base, ours, theirs


def _bare_lines(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in lines_of(text.removeprefix("\ufeff"))]
