"""Turns a version of an artifact into exactly what will be sent: a page, or issues."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any

from pydantic import BaseModel

from whyledger import limits
from whyledger.artifacts.citations import SourceCitation
from whyledger.documents.backlog import labels
from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.identity import Kind
from whyledger.documents.backlog.planning import read_plans
from whyledger.documents.backlog.reader import Entry, read_backlog
from whyledger.documents.backlog.tables import row_text
from whyledger.documents.markdown.adf import to_adf
from whyledger.documents.markdown.citations import appendix_lines, cited
from whyledger.documents.markdown.flat import Unit, share, units
from whyledger.documents.markdown.parse import parse, public_title
from whyledger.documents.markdown.storage import to_storage
from whyledger.documents.markdown.tree import (
    Block,
    FrontMatter,
    Heading,
    ItemList,
    Paragraph,
    Row,
    Rule,
    plain_text,
)
from whyledger.documents.outline import Outline, identify, sole_kind
from whyledger.publishing import source_names
from whyledger.publishing.tickets import Stated

_MOST_WARNINGS = 100


class Item(BaseModel):
    """One page or issue. `body` is storage XHTML for a page, and ADF for an issue."""

    item_id: str
    kind: Kind
    title: str
    epic: str | None = None
    epic_item_id: str | None = None
    points: int | float | None = None
    criteria: list[str] = []
    replaces: list[str] = []
    """The unrelated items whose written id it took over, the latest first."""
    priority: str | None = None
    labels: list[str] = []
    blocked_by: list[str] = []
    """Item ids."""
    blocked_by_keys: list[str] = []
    blocks_keys: list[str] = []
    """Both name issues that are not in this backlog."""
    body: str | dict[str, Any]

    @property
    def stated(self) -> Stated:
        return Stated(labels=self.labels, priority=self.priority)


class Rendered(BaseModel):
    items: list[Item]
    warnings: list[str]
    left_out: list[str] = []
    """The warnings about text that is in no issue."""
    lines: set[int] | None = None
    """Those that are in some issue. None if the whole text is one item."""


def render(
    artifact_type: str,
    publish_target: str,
    title: str,
    content: str,
    outline: Outline,
    cited: Sequence[SourceCitation] = (),
) -> Rendered:
    """Render a version with its outline. Raises `Invalid`, with the line, if it is ambiguous."""
    document = parse(content)
    shown = parse(source_names.named(content, cited)).blocks if cited else document.blocks
    warnings, left_out = list(document.warnings), list[str]()
    lines = None
    if kind := sole_kind(artifact_type, publish_target):
        title = public_title(title)
        blocks = _without_title(shown, title)
        body = to_storage(blocks) if kind == "page" else to_adf(blocks)
        items = [Item(item_id=kind, kind=kind, title=title, body=body)]
    else:
        items, lines = _issues(document.blocks, shown, outline, warnings, left_out)
        items = [_with_names(each, cited) for each in items] if cited else items
    warnings += left_out
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"And {len(warnings) - _MOST_WARNINGS} more warnings."]
    return Rendered(items=items, warnings=warnings, left_out=left_out, lines=lines)


def _without_title(blocks: Sequence[Block], title: str) -> Sequence[Block]:
    """Confluence and Jira show the title themselves, so a first heading need not repeat it."""
    match blocks:
        case [FrontMatter(), *rest]:
            return _without_title(rest, title)
        case [Heading(level=1, lines=[line]), _, *_] if line.text.casefold() == title.casefold():
            return blocks if any(span.href or span.image for span in line.spans) else blocks[1:]
    return blocks


def _with_names(item: Item, cited: Sequence[SourceCitation]) -> Item:
    """Its body names the sources already. A title has no room for them."""
    names = {each.ref: each.name() for each in cited}
    refs = "|".join(rf"{ref}\b" for ref in names)

    def bare(title: str) -> str:
        return re.sub(rf" ?\((?:{refs})(?:, (?:{refs}))*\)|, (?:{refs})(?=[,)])", "", title)

    criteria = [re.sub(rf"\b(?:{refs})", lambda x: names[x[0]], each) for each in item.criteria]
    changed = {"title": bare(item.title), "epic": item.epic and bare(item.epic)}
    return item.model_copy(update=changed | {"criteria": criteria})


def _issues(
    blocks: Sequence[Block],
    shown: Sequence[Block],
    outline: Outline,
    warnings: list[str],
    left_out: list[str],
) -> tuple[list[Item], set[int]]:
    """The stories are read from the text as it is stored, and their words taken from `shown`."""
    text = list(tidied(list(units(blocks))))
    backlog = read_backlog(text)
    if backlog.problem:
        raise backlog.problem
    entries = [*backlog.epics, *backlog.stories]
    # Matching again, not counting off, keeps an outline stored by an older parser usable.
    identities = identify(backlog, outline, trust_ids=True).items
    owners = backlog.owners()
    lines = set(owners)
    warnings += backlog.warnings
    plans = read_plans(backlog, text, warnings)
    left_out += _unpublished(text, owners.keys() | backlog.struck_lines)
    for entry in entries:
        for row in entry.rows:
            owners.pop(row.line, None)
    rows = {unit.line: unit.row for unit in units(shown) if unit.row}
    shares = share(shown, owners)
    titles = [_summary(entry, warnings) for entry in entries]
    items = [
        Item(
            item_id=identity.item_id,
            kind=identity.kind,
            title=titles[index],
            epic=None if entry.epic is None else titles[entry.epic],
            epic_item_id=None if entry.epic is None else identities[entry.epic].item_id,
            points=entry.points,
            criteria=list(entry.criteria),
            replaces=list(identity.replaces),
            priority=plan.priority,
            labels=plan.labels,
            blocked_by=[identities[x].item_id for x in plan.blocked_by if isinstance(x, int)],
            blocked_by_keys=[each for each in plan.blocked_by if isinstance(each, str)],
            blocks_keys=plan.blocks,
            body=to_adf(_body(entry, shares[index], rows, titles[index])),
        )
        for index, (entry, identity, plan) in enumerate(
            zip(entries, identities, plans, strict=True)
        )
    ]
    return items, lines


def _summary(entry: Entry, warnings: list[str]) -> str:
    """The title, within what Jira takes. Jira counts UTF-16 units, so an emoji is two."""
    encoded = entry.title.encode("utf-16-le")
    if len(encoded) <= 2 * limits.TITLE_CHARS:
        return entry.title
    warnings.append(
        f"Line {entry.opening.line}: the title is over Jira's {limits.TITLE_CHARS} characters, so "
        "it is shortened. The description has all of it."
    )
    fits = encoded[: 2 * (limits.TITLE_CHARS - 1)].decode("utf-16-le", "ignore")
    whole_words = fits.rpartition(" ")[0]
    return f"{whole_words if len(whole_words) > len(fits) // 2 else fits}…"


def _body(entry: Entry, blocks: list[Block], rows: Mapping[int, Row], title: str) -> list[Block]:
    """All of the entry's text, less an opening line that says no more than its id and title."""
    match blocks:
        case [ItemList(items=[item]), *rest] if entry.opening.item:
            blocks = [*item.blocks, *rest]
    match blocks:
        case [Heading() | Paragraph() as first, *rest] if first.line == entry.opening.line:
            line = first.lines[0]
            plain = not (
                entry.name.tags or entry.name.sentence or any(s.href or s.image for s in line.spans)
            )
            text = plain_text([line])
            said = plain and text == entry.opening.text and text.rstrip(":").endswith(title)
            lines = first.lines[1:] if said else first.lines
            blocks = [Paragraph(first.line, lines), *rest] if lines else rest
    while blocks and isinstance(blocks[-1], Rule):
        blocks.pop()
    for unit in entry.rows:
        blocks += row_text(unit.header, rows[unit.line], title) if unit.header else []
    return blocks


def _unpublished(text: Sequence[Unit], placed: set[int]) -> Iterator[str]:
    """Warn of each stretch of text that is in no epic or story."""
    appendix = appendix_lines(text)
    published = {number for unit in text if unit.line in placed for number in cited(unit)}
    story_tables = {unit.header.line for unit in text if unit.header and unit.line in placed}
    # Indented text goes on from the item above it, unless that item is above their heading.
    in_item: set[int] = set()
    for above, unit in pairwise(text):
        if unit.depth and (above.item or above.line in in_item):
            in_item.add(unit.line)

    def is_lost(unit: Unit) -> bool:
        if unit.line in appendix:
            entry = unit.item or not (
                unit.line in in_item or labels.field(unit.text) == ("decisions", "")
            )
            return bool(entry and unit.text) and not published.intersection(cited(unit)[:1])
        title = unit is text[0] and unit.level == 1
        frame = unit.level and labels.section(unit.text) in ("stories", "epics")
        return bool(unit.text) and not (title or frame or unit.line in story_tables)

    for owned, stretch in groupby(text, lambda unit: unit.line in placed):
        if not owned and (lost := [unit for unit in stretch if is_lost(unit)]):
            first, last = lost[0], lost[-1].end or lost[-1].line
            where = f"Line {last}" if first.line == last else f"Lines {first.line} to {last}"
            yield (
                f'{where} ("{first.start}"): this text is in no epic or '
                "story, so it is not sent to Jira."
            )
