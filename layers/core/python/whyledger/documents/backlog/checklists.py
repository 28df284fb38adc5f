"""Stories and epics that no line shows by itself: checklists, phases of tasks, plain lists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from whyledger.documents.backlog import labels, names
from whyledger.documents.backlog.drafts import Leftover, StoryDraft, place_in_list
from whyledger.documents.backlog.names import Name
from whyledger.documents.backlog.repeats import is_summary
from whyledger.documents.backlog.scan import Openings, Scan
from whyledger.documents.backlog.tables import Columns, is_total
from whyledger.documents.backlog.typography import DASH, bare, pattern
from whyledger.documents.markdown.flat import Unit

_PHASE = pattern(rf"phase (?:\d{{1,3}}(?:\.\d{{1,3}})?|[a-z])(?:[:.]| {DASH}) (?P<rest>.+)")
_TASK = pattern(r"(?P<id>T-?\d{1,4}):? (?:\[p\] )?(?P<rest>.+)")


def openings(scan: Scan) -> Openings | None:
    """What else begins a story or an epic, given what the scan has found."""
    stories = [story for story in scan.stories if not story.aside]
    found = dict(_phases(scan.leftovers, stories))
    if not found and all(_is_task(story.opening) and not story.sentence for story in stories):
        found = dict(_tasks(scan.leftovers))
    if found or stories:
        return Openings(stories=found) if found else None
    leftovers = [each for each in scan.leftovers if not _is_aside(each)]
    first_rows = {id(each.unit.header): each for each in reversed(leftovers) if each.unit.row}
    if any(map(_is_keyed_row, first_rows.values())):
        return Openings(keyed_rows=True)
    if not scan.epics and (epics := dict(_listed_epics(scan.leftovers))):
        return Openings(epics=epics)
    found = {each.unit.line: each.name for each in leftovers if _is_keyed_heading(each)}
    found = found or dict(_plain_items(leftovers, has_epics=bool(scan.epics)))
    return Openings(stories=found) if found else None


def _is_task(unit: Unit) -> bool:
    """Whether it begins an item of a checklist."""
    items = unit.item.items if unit.item else ()
    # An optional task, "[ ]*", has no checkbox in Markdown, but the first in its list has.
    return bool(items) and any(items[at].checked is not None for at in (0, place_in_list(unit)))


def _phases(
    leftovers: Sequence[Leftover], stories: Sequence[StoryDraft]
) -> Iterator[tuple[int, Name]]:
    """Where tasks are grouped by story, as in "Phase 2: User Story 1 - Pay", each phase is one."""
    told = [story for story in stories if not is_summary(story)]
    if not all(any(_is_task(u) and _TASK.match(u.text) for u in story.body) for story in told):
        return
    with_tasks = {h.line for each in leftovers if _is_task(each.unit) for h in each.headings}
    phases = {
        each.unit.line: names.story_name(found["rest"], prominent=True)
        for each in leftovers
        if each.unit.line in with_tasks and (found := _PHASE.fullmatch(bare(each.unit.text)))
    }
    if told or any(name.labelled for name in phases.values()):
        yield from phases.items()


def _tasks(leftovers: Sequence[Leftover]) -> Iterator[tuple[int, Name]]:
    """In a backlog of checklists alone, each outermost task is a story, or each with an id."""
    tasks = [
        each
        for each in leftovers
        if each.unit.depth == 1 and _is_task(each.unit) and each.name.title and not _is_aside(each)
    ]
    keyed = {task.unit.line: found for task in tasks if (found := _TASK.fullmatch(task.unit.text))}
    for line, found in keyed.items():
        name = names.story_name(found["rest"])
        yield line, replace(name, ref=names.ref(found["id"]), written=found["id"])
    number = ""
    for task in () if keyed else tasks:
        if not task.name.number.startswith(f"{number}."):
            number = task.name.number
            yield task.unit.line, task.name


def _is_aside(task: Leftover) -> bool:
    """Whether it is under "Definition of done", "Open questions", "Goals" or the like."""
    return any(
        labels.section(unit.text) in ("aside", "criteria", "excluded")
        or labels.field(unit.text) == ("criteria", "")
        or labels.is_background(unit.text)
        for unit in (*task.headings, task.caption)
        if unit and unit.level != 1
    )


def _announced(item: Leftover, section: labels.Section) -> bool:
    """Whether it is an outermost list item, directly under a caption like "Stories"."""
    caption = item.caption.text if item.caption else ""
    listed = item.unit.item and item.unit.depth == 1 and item.name.title
    return bool(listed) and labels.section(caption) == section


def _is_keyed_heading(each: Leftover) -> bool:
    return bool(each.unit.level > 1 and each.name.ref and not each.name.counted)


def _is_keyed_row(each: Leftover) -> bool:
    row, header = each.unit.row, each.unit.header
    if not (row and header):
        return False
    found = Columns(header, [row], keyed_rows=True).story(row)
    return bool(found and not found.refers)


def _plain_items(leftovers: Sequence[Leftover], *, has_epics: bool) -> Iterator[tuple[int, Name]]:
    """The items under "Stories", or those of a text that is only a list."""
    numbered_under: set[int] = set()
    for each in leftovers:
        unit, caption = each.unit, each.caption
        if not (unit.item and unit.depth == 1 and each.name.title) or "[gap:" in unit.text.lower():
            continue
        # An epic's own lists describe it, whatever the document is called.
        above = [caption] if has_epics else [*each.headings, caption]
        announced = any(line and labels.section(line.text) == "stories" for line in above)
        framed = caption and caption.level > 1 and labels.is_frame(caption.text)
        bare_list = not (caption or has_epics)
        if not (_announced(each, "stories") or ((announced or bare_list) and not framed)):
            continue
        place = caption.line if caption else 0
        if unit.item.start is not None:
            numbered_under.add(place)
        # Bullets between numbered items belong to them, though they are indented too little.
        if unit.item.start is not None or place not in numbered_under:
            yield unit.line, each.name


def _listed_epics(leftovers: Sequence[Leftover]) -> Iterator[tuple[int, Name]]:
    """The items under "Epics", or the rows of a table with an "Epic" column."""
    for each in leftovers:
        unit = each.unit
        if _announced(each, "epics"):
            yield unit.line, each.name
        elif unit.row and unit.header:
            for label, cell in zip(unit.header.cells[:2], unit.row.cells, strict=False):
                if (
                    labels.field(label.text) == ("epic", "")
                    and cell.text
                    and not is_total(cell.text)
                ):
                    yield unit.line, names.epic_name(cell.text, by_id=True) or Name(cell.text)
