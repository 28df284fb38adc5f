"""A document's table of decisions, or a story's list. Code writes it; the PM may edit it."""

import re
import textwrap
from collections.abc import Iterable
from functools import cache

from whyledger.agents.children.writers.history import History, cited_in
from whyledger.delegation.briefs import DecisionBrief
from whyledger.documents.marks import unfinished
from whyledger.documents.prose import REF, lines_of, plain, sentence
from whyledger.documents.sections import Document, Section
from whyledger.ledger import scopes
from whyledger.references import number_in

ENTRY = re.compile(
    rf"(?P<margin>[ \t>]*)(?:[-*+]|(?P<row>\|)) \*\*(?P<ref>{REF})\*\*(?(row) +\|) "
    r"(?P<wording>.*?)(?(row) +\||(?: Why: |$))"
)
_ITEM = re.compile(r"[ \t>]*(?=[-*+] |\d+[.)] )")
_ROW = re.compile(r"[ \t>]*(?=\|)")
_HEAD = "| Ref | Decision | Why | Decided |\n|---|---|---|---|"


def entry(decision: DecisionBrief, *, as_row: bool) -> str:
    ref, summary = f"**{decision.ref}**", sentence(decision.summary)
    why = [sentence(decision.reasoning or ("Not recorded" if as_row else "no reason was recorded"))]
    why[0] = scopes.label(decision.scope) + why[0]
    if decision.rejected_options:
        why.append(f"Chosen over: {sentence('; '.join(decision.rejected_options))}")
    day = decision.decided_on.isoformat()
    replaces = [f"Replaces {old.ref} ({plain(old.summary)})." for old in decision.replaces]
    if as_row:
        day += f" ({decision.source.ref})" if decision.source else ""
        return f"| {ref} | {summary} | {' '.join(why + replaces)} | {day} |"
    return " ".join([f"- {ref} {summary} Why:", *why, f"Decided {day}.", *replaces])


def with_lists(text: str, history: History, *, backlog: bool, also: Iterable[str] = ()) -> str:
    """Bring each list in line with its text. What the PM added, reworded or deleted stays so.

    An epic or a story has a list of its own where it can. The rest share one at the end.
    """
    document, old = (Document.read(each, backlog=backlog) for each in (text, history.text))
    # A marked decision lost its entry to the mark and not to the PM, so an undo brings it back.
    marked = {mark.ref for mark in unfinished(history.text)}
    cites = cache(cited_in)
    old_bodies = {_name(each): each.body for each in old.sections if each.is_main}
    shared, rest = document.named("Decisions"), []
    for section, following in zip(document.sections, [*document.sections[1:], None], strict=False):
        if section.issue and (section.closing or _has_room(section, following)):
            before = cites(old_bodies.get(_name(section), "")) - marked
            _update(document, section, history, before, cites(section.body))
        elif section.closing and section is not shared:
            _update(document, section, history, set(), set())
        elif section.issue or not backlog or shared:
            rest.append(section)
    before = {ref for each in old.sections for ref in cites(each.body)} - marked
    now = {ref for each in rest for ref in cites(each.body)} | set(also)
    if shared and shared.closing:
        elsewhere = {ref for each in document.sections for ref in cites(each.body)} & before
        _update(document, shared, history, before, now | elsewhere)
    elif entries := _entries(history, now - before, as_rows=not backlog):
        entries = entries if backlog else f"{_HEAD}\n{entries}"
        level = min([2, *(each.level for each in document.sections if each.issue and each.level)])
        document.insert(len(document.sections), f"{'#' * level} Decisions\n\n{entries}")
    return document.text


def _name(section: Section) -> tuple[bool, str]:
    return section.is_story, (section.issue and section.issue.written_id) or section.title


def _has_room(section: Section, following: Section | None) -> bool:
    """A row holds no list, and the list items or rows that follow must not become part of one."""
    if not section.is_main or section.shape == "row" or section.text.lstrip().startswith(">"):
        return False
    margin = " " * len(section.bullet.expandtabs(4)) if section.shape == "item" else ""
    below = (line.expandtabs(4) for line in lines_of(section.body)[1:] if _ITEM.match(line))
    if not all(line.startswith(margin) for line in below):
        return False  # Markdown has left the item there, so a list would join another
    if following is None or following.level:
        return True
    if section.shape == "item":
        return section.is_story and len(following.bullet) <= len(section.bullet) + 1
    return section.is_story and not following.bullet and following.shape != "row"


def _update(
    document: Document, section: Section, history: History, before: set[str], now: set[str]
) -> None:
    lines, wanted, listed = lines_of(section.closing), now - before, set()
    in_table = any(map(_is_head, lines))
    items = _items(lines, _ROW if in_table else _ITEM)
    for start, end in items:
        if not (found := ENTRY.match(lines[start].rstrip())):
            continue
        ref, successor = found["ref"], history.now(found["ref"])
        typed = history.may_be_typed(lines[start])
        # Lines that the PM hung under an entry would make no sense without it.
        annotated = any(line.strip() for line in lines[start + 1 : end])
        if ref in history.in_force and not typed:
            fresh = found["margin"] + entry(history.in_force[ref], as_row=in_table)
            lines[start] = document.in_place_of(lines[start], fresh)
        gone = ref in history.changed and not history.is_amended(ref)
        still_cited = ref in now or ref not in before
        if typed or annotated or (still_cited and not gone):
            listed.add(ref)
        else:
            lines[start] = ""
        if gone and successor and (ref in listed or still_cited or successor.ref in now):
            wanted.add(successor.ref)
    kept, entries = "".join(lines), _entries(history, wanted - listed, as_rows=in_table)
    if entries and not kept:
        margin = " " * len(section.bullet.expandtabs(4)) if section.shape == "item" else ""
        added = textwrap.indent(f"**Decisions:**\n\n{entries}", margin)
        section.closing = document.in_place_of(section.body, added)
        section.body = document.parted(section.body)
    elif entries:
        old = lines_of(section.closing)
        first, last = (items[0][0], items[-1][1]) if items else (0, len(lines))
        margin = re.split(r"[^ \t>]", old[first], maxsplit=1)[0]
        gap = "\n" if any(lines[start] for start, _ in items) or first == 1 else "\n\n"
        grown = "".join(lines[:last]).rstrip() + document.native(
            gap + textwrap.indent(entries, margin)
        )
        ending = "".join(old[:last])
        section.closing = grown + ending[len(ending.rstrip()) :] + "".join(lines[last:])
    elif kept != section.closing:
        frame = 3 if in_table else 1
        section.closing = kept if sum(bool(line.strip()) for line in lines) > frame else ""


def _is_head(line: str) -> bool:
    return line.split() == _HEAD.splitlines()[0].split()


def _items(lines: list[str], opening: re.Pattern[str]) -> list[tuple[int, int]]:
    """The lines of each item of the list under the label, as slices."""
    items: list[tuple[int, int]] = []
    margin = None
    for at, line in enumerate(lines[1:], 1):
        found = opening.match(line)
        if found and margin in (None, found[0]):
            margin = found[0]
            items.append((at, at + 1))
        elif items and line.strip():
            if items[-1][1] < at and not line.startswith(f"{margin} "):
                break
            items[-1] = (items[-1][0], at + 1)
    return items


def _entries(history: History, refs: set[str], *, as_rows: bool) -> str:
    in_order = sorted(refs & history.in_force.keys(), key=number_in)
    return "\n".join(entry(history.in_force[ref], as_row=as_rows) for ref in in_order)
