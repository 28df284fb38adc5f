"""A text that code writes from the ledger, and its merge with what the PM has done to it by hand.

Each line has a key that says what it is about, so a refresh changes only the lines that differ.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from whyledger.documents.prose import lines_of, newline_of

KeyedLine = tuple[str, str]
"""A key and its Markdown. A key is `SECTION` for a heading, and `SECTION SUBJECT` under it."""

_LEAD = re.compile(r"[-*+] +(\*\*.+?\*\*)")


def section(key: str, heading: str, items: Iterable[tuple[str, str]], none: str) -> list[KeyedLine]:
    """A heading over a list of (subject, Markdown), or over `none`."""
    lines = [(f"{key} {subject}", f"- {text}") for subject, text in items]
    return [(key, f"## {heading}"), *(lines or [(f"{key} none", none)])]


def written(lines: Sequence[KeyedLine]) -> str:
    return merged([], "", lines)


def merged(old: Sequence[KeyedLine], text: str, new: Sequence[KeyedLine]) -> str:
    """`text` is `old` as the PM left it. The result has each difference from `old` to `new`.

    The PM's additions, deletions and rewordings stay. Where the ledger has changed an entry that
    the PM reworded, or wrote under, their words go beneath that subject's new entry.
    """
    bom, newline = "\ufeff" * text.startswith("\ufeff"), newline_of(text)
    before, after = dict(old), dict(new)
    blocks = _blocks(text.removeprefix(bom), old)
    by_key = {each.key: each for each in blocks if each.key}
    added: dict[str, _Block] = {}
    for key, line in new:
        if before.get(key) == line:
            continue
        if block := by_key.get(key):
            block.line, block.below = line, _notes(block, before[key])
        else:
            added[key] = _Block(line, key, is_new=True)
    by_subject = {key.partition(" ")[2]: added.get(key) or by_key.get(key) for key, _ in new[::-1]}
    for key in before.keys() - after.keys():
        if block := by_key.get(key):
            notes, heir = _notes(block, before[key]), by_subject.get(key.partition(" ")[2])
            if heir and block.is_item:
                heir.below, notes = heir.below + notes, []
            block.below, block.is_gone = [each.removeprefix("  ") for each in notes], True
    return bom + "".join(line + newline for line in _lines(_placed(blocks, added, new, by_key)))


@dataclass(eq=False)
class _Block:
    """A line, and the indented lines beneath it."""

    line: str
    key: str | None = None
    below: list[str] = field(default_factory=list)
    is_new: bool = False
    is_gone: bool = False

    @property
    def is_item(self) -> bool:
        return self.line.startswith(("- ", "* ", "+ "))


def _blocks(text: str, old: Sequence[KeyedLine]) -> list[_Block]:
    """A line is known by its text, or if reworded by its bold opening within its section."""
    blocks: list[_Block] = []
    for line in (each.rstrip("\r\n") for each in lines_of(text)):
        if blocks and blocks[-1].is_item and line[:1].isspace() and line.strip():
            blocks[-1].below.append(line)
        else:
            blocks.append(_Block(line))
    exact: defaultdict[str, list[str]] = defaultdict(list)
    for key, line in old:
        exact[_plain(line)].append(key)
    for block in blocks:
        if keys := exact.get(_plain(block.line)):
            block.key = keys.pop(0)
    found = {block.key for block in blocks}
    missing: defaultdict[str, list[str]] = defaultdict(list)
    for key, line in old:
        if key not in found:
            missing[_opening(line)].append(key)
    part = ""
    for block in blocks:
        if not block.key and (opening := _opening(block.line)) and (keys := missing[opening]):
            block.key = next((key for key in keys if key.partition(" ")[0] == part), keys[0])
            keys.remove(block.key)
        part = block.key.partition(" ")[0] if block.key else part
    return blocks


def _plain(line: str) -> str:
    """An editor may change bullets and spacing."""
    return re.sub(r"^[*+] ", "- ", " ".join(line.split()))


def _opening(line: str) -> str:
    found = _LEAD.match(line)
    return found[1] if found else "# " * line.startswith("# ")


def _notes(block: _Block, generated: str) -> list[str]:
    """The PM's words on an entry: what they put into it, or else all of it as they had it."""
    line, generated = _plain(block.line), _plain(generated)
    if line == generated or not block.is_item:
        return block.below
    words, own = generated.split(), line.split()
    start = next(
        (at for at, (x, y) in enumerate(zip(words, own, strict=False)) if x != y), len(words)
    )
    end = start + len(own) - len(words)
    if end > start and own[end:] == words[start:]:
        return [f"  - {' '.join(own[start:end])}", *block.below]
    return [f"  - Noted earlier: {line[2:]}", *block.below]


def _placed(
    blocks: list[_Block],
    added: dict[str, _Block],
    new: Sequence[KeyedLine],
    by_key: dict[str, _Block],
) -> list[_Block]:
    """A new line goes after the one before it, or else ahead of what is left of its section."""
    first_of: dict[str, _Block] = {}
    for block in blocks:
        if block.key and " " in block.key:
            first_of.setdefault(block.key.partition(" ")[0], block)
    ahead: defaultdict[_Block | None, list[_Block]] = defaultdict(list)
    behind: defaultdict[_Block | None, list[_Block]] = defaultdict(list)
    place, heading = behind[None], None
    for key, line in new:
        part, is_heading = key.partition(" ")[0], " " not in key
        if is_heading:
            # One that the PM deleted, with all under it, comes back with its next entry.
            heading = (
                None
                if key in by_key or key in added or part in first_of
                else _Block(line, is_new=True)
            )
        if key in by_key:
            place = behind[by_key[key]]
        if is_heading and part in first_of:
            place = ahead[first_of[part]]
        if key in added:
            place += [heading, added[key]] if heading else [added[key]]
            heading = None
    return behind[None] + [x for block in blocks for x in (*ahead[block], block, *behind[block])]


def _lines(blocks: Sequence[_Block]) -> list[str]:
    """New lines are set apart from all but their own list, and a removed one leaves no hole."""
    lines: list[str] = []
    last, after_gone = None, False
    for block in blocks:
        if block.is_gone:
            lines += block.below
            after_gone = True
            continue
        if not block.line.strip():
            lines += [block.line] * (not (after_gone and lines and not lines[-1].strip()))
            continue
        is_new = block.is_new or bool(last and last.is_new)
        if is_new and last and lines[-1].strip() and not (last.is_item and block.is_item):
            lines.append("")
        lines += [block.line, *block.below]
        last, after_gone = block, False
    return lines
