"""A spreadsheet or a tracker's export as a backlog in the writers' form."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from whyledger.documents.backlog import sentences
from whyledger.documents.backlog.cleanup import tidied
from whyledger.documents.backlog.criteria import Criteria
from whyledger.documents.backlog.reader import read_backlog
from whyledger.documents.backlog.tables import is_total
from whyledger.documents.markdown.flat import units
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import as_line
from whyledger.sources.readers import descriptions, tables
from whyledger.sources.readers.tables import Column, Sheet, inline

_EPIC_ID = re.compile(r"[A-Za-z]{0,10}-?\d{1,6}")
_DIVIDER = re.compile(r"epic\b[\s\d]*[:–-]?\s*(.+)", re.IGNORECASE)
_NO_EPIC = re.compile(r"[-–—]|none|n/a|no epic|\(none\)", re.IGNORECASE)
_MAY_OPEN_ISSUE = re.compile(r"\b(?:as|i want|epic|story|[a-z]{1,3}-?\d)", re.IGNORECASE)
_CLAUSE = re.compile(r"(as an?|i want(?: to)?|so that)\W*(?:\(.*\))?", re.IGNORECASE)
# A tracker's own records, and talk that was never meant for a ticket's description.
_LEFT_OUT = re.compile(
    r"(?:project|status category|Σ|\[CHART\]|security|satisfaction|watchers?|log work|comments?"
    r"|attachments?|votes|rank|work ratio|last viewed|created|updated|resolved|creator|reporter"
    r"|development|(?:issue|epic) colou?r|epic status|time to)(?:\W.*)?|assignee id",
    re.IGNORECASE,
)


@dataclass(eq=False)
class _Item:
    cells: dict[Column, list[str]] = field(default_factory=lambda: defaultdict(list))
    others: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    children: list["_Item"] = field(default_factory=list)

    def first(self, *columns: Column) -> str:
        return next((cell for column in columns for cell in self.cells[column]), "")

    @property
    def type(self) -> str:
        return self.first("type").lower()

    @property
    def title(self) -> str:
        named = self.first("title", "epic") if self.type == "epic" else self.first("title")
        return named or self.first("story").partition("\n")[0]


def _epic_called(title: str) -> _Item:
    return _Item(defaultdict(list, {"type": ["Epic"], "title": [title]}))


def is_backlog(sheet: Sheet) -> bool:
    columns = set(sheet.columns)
    header = " ".join(sheet.header).lower()
    if not sheet.rows:
        return False
    is_worded = bool(columns & {"title", "story"}) or "i want" in header
    is_planned = bool(columns & {"criteria", "points", "epic", "parent", "number"})
    is_tracked = {"title", "type"} <= columns and bool(columns & {"id", "story"})
    is_told = any(sentences.is_sentence(cell) for row in sheet.rows[:20] for cell in row)
    is_keyed = bool(re.search(r"issue (?:key|type)|story|work item|i want", header))
    is_log = any(re.fullmatch(r"decision(?: made)?", name, re.I) for name in sheet.header)
    return is_worded and not is_log and (is_planned or is_tracked or is_told or is_keyed)


def markdown_of(sheets: list[Sheet]) -> tuple[str, tuple[str, ...]]:
    """The backlog, and warnings."""
    backlogs = [sheet for sheet in sheets if is_backlog(sheet)]
    above = [line for sheet in backlogs for line in sheet.above]
    parts = [f"# {inline(line)}" for line in above[:1]] + [as_line(inline(x)) for x in above[1:]]
    items = [item for sheet in backlogs for item in _items(sheet)]
    keys = Counter(item.first("id").upper() for item in items)
    is_keyed = all(tables.KEY.fullmatch(key) and uses == 1 for key, uses in keys.items() if key)
    numbers: Counter[str] = Counter()

    def named(item: _Item, prefix: str) -> str:
        """Its own id if all ids are usable; otherwise the next number that is free."""
        if is_keyed and item.first("id"):
            return item.first("id")
        item.others["ID in the sheet"] = item.cells["id"]
        while f"{prefix}-{numbers[prefix] + 1}" in keys and is_keyed:
            numbers[prefix] += 1
        numbers[prefix] += 1
        return f"{prefix}-{numbers[prefix]}"

    groups = _grouped(items)
    for epic, stories in groups.items():
        if epic:
            parts += [f"## Epic {named(epic, 'E')}: {inline(epic.title)}", *_body(epic)]
        else:
            parts.append("## Other stories" if len(groups) > 1 else "## Stories")
        for story in stories:
            name = f"{named(story, 'US')}: {inline(story.title)}"
            parts += [f"### {name if name.startswith('US-') else f'Story {name}'}", *_body(story)]
    return "\n\n".join(parts) + "\n", tuple(_warnings(sheets, backlogs))


def _warnings(sheets: list[Sheet], backlogs: list[Sheet]) -> Iterator[str]:
    if others := [f"“{sheet.name}”" for sheet in sheets if sheet not in backlogs]:
        yield f"These sheets hold no stories and were left out: {', '.join(others)}."
    columns = {
        name: None
        for sheet in backlogs
        for index, name in enumerate(sheet.header)
        if _LEFT_OUT.fullmatch(name) and any(row[index] for row in sheet.rows)
    }
    if columns:
        yield f"These columns are no part of a story and were left out: {', '.join(columns)}."


def _items(sheet: Sheet) -> Iterator[_Item]:
    columns = sheet.columns
    # A first column, or a row across the table, names an epic once for all the rows below.
    of_epics = "type" not in columns and bool(re.fullmatch(r"\W*epics?\W*", sheet.name, re.I))
    groups = columns[0] == "epic" and "type" not in columns and not of_epics
    epic_above = ""
    last: _Item | None = None
    for row in sheet.rows:
        item = _item(sheet.header, columns, row)
        if of_epics:
            item.cells.update(
                {"type": ["Epic"], "title": item.cells["title"] or item.cells["epic"][:1]}
            )
        filled = [cell for cell in row if cell]
        divider = _DIVIDER.fullmatch(filled[0]) if len(filled) == 1 else None
        if divider or (groups and item.first("epic")):
            epic_above = divider[1] if divider else item.first("epic")
        if is_total(filled[0]) and not (item.first("id") and item.title):
            continue
        if divider or (len(filled) == 1 and item.first("epic")):
            epic_above = divider[1] if divider else filled[0]
            item = _epic_called(epic_above)
        elif not item.first("epic") and epic_above:
            item.cells["epic"] = [epic_above]
        if last and _only_adds_to(last, item):
            added = [c for c in item.cells["criteria"] if c not in last.cells["criteria"]]
            last.cells["criteria"] += added
            for name, cells in item.others.items():
                last.others[name] += [cell for cell in cells if cell not in last.others[name]]
            continue
        if not item.title:
            item.cells["title"] = filled[:1]
        yield (last := item)


def _only_adds_to(last: _Item, item: _Item) -> bool:
    """A row with no title of its own, or under a merged one, goes on from the row above."""
    is_same = all(item.cells[c] in ([], last.cells[c]) for c in ("id", "title", "story", "points"))
    return is_same and bool(item.first("criteria") or not item.title)


def _item(header: list[str], columns: list[Column | None], row: list[str]) -> _Item:
    item = _Item()
    clauses = []
    for name, column, cell in zip(header, columns, row, strict=True):
        if not cell or _LEFT_OUT.fullmatch(name):
            continue
        if clause := _CLAUSE.fullmatch(name):
            lead = "so that" if clause[1].lower() == "so that" else clause[1].capitalize()
            is_led = cell.lower().startswith(lead.lower()[:4])
            clauses.append(cell if is_led else f"{lead} {cell}")
        elif column in (None, "other", "decisions", "speaker", "said", "at"):
            item.others[name or "Note"].append(cell)
        elif column:
            item.cells[column].append(cell)
    item.cells["epic"].sort(key=lambda cell: bool(_EPIC_ID.fullmatch(cell)))  # its name first
    if clauses:
        item.cells["story"].insert(0, f"{clauses[0].rstrip(',')}, {' '.join(clauses[1:])}")
    return item


def _grouped(items: list[_Item]) -> dict[_Item | None, list[_Item]]:
    """Each epic's stories, in the order of the rows. A sub-task goes into its parent."""
    epics: dict[str, _Item] = {}
    keyed = {key: item for item in items for key in (*item.cells["id"], *item.cells["number"])}
    for item in items:
        if item.type == "epic":
            names = (*item.cells["id"], *item.cells["number"], *item.cells["epic"], item.title)
            epics |= {name.casefold(): item for name in names}

    def epic_of(item: _Item, depth: int = 0) -> _Item | None:
        parent = keyed.get(item.first("parent"))
        if parent and parent.type != "epic" and not item.first("epic"):
            return epic_of(parent, depth + 1) if depth < 5 else None
        names = [*item.cells["parent_title"], *item.cells["epic"], *item.cells["parent"]]
        if known := [epics[name.casefold()] for name in names[::-1] if name.casefold() in epics]:
            return known[0]
        if not names or _NO_EPIC.fullmatch(names[0]) or _is_subtask(item):
            return None
        return epics.setdefault(names[0].casefold(), _epic_called(names[0]))

    groups: dict[_Item | None, list[_Item]] = {}
    for item in items:
        parent = keyed.get(item.first("parent"))
        if item.type == "epic":
            groups.setdefault(epics[item.title.casefold()] if not item.first("id") else item, [])
        elif parent and _is_part(item, parent):
            parent.children.append(item)
        else:
            groups.setdefault(epic_of(item), []).append(item)
    return groups


def _is_part(item: _Item, parent: _Item) -> bool:
    """Azure DevOps calls a story's sub-task a task."""
    is_of_story = item.type == "task" and parent.type in ("story", "user story", "bug")
    return is_of_story or (_is_subtask(item) and not _is_subtask(parent))


def _is_subtask(item: _Item) -> bool:
    return item.type.replace("-", "").replace(" ", "") == "subtask"


def _body(item: _Item) -> Iterator[str]:
    for cell in item.cells["story"]:
        if cell != item.title:
            yield _description(cell, of_epic=item.type == "epic")
    if points := item.first("points"):
        yield f"**Points:** {inline(re.sub(r'(?<=[0-9])[.,]0+$', '', points))}"
    others = dict(item.others)
    if item.type not in ("", "epic", "story", "user story"):
        others = {"Type": item.cells["type"]} | others
    fields = [f"**{inline(k)}:** {', '.join(map(inline, v))}" for k, v in others.items() if v]
    if item.cells["criteria"]:
        yield "**Acceptance criteria:**\n" + "\n".join(_criteria(item.cells["criteria"]))
    if fields:
        yield "**Details:**  \n" + "  \n".join(fields)
    if item.children:
        yield "**Subtasks:**\n" + "\n".join(f"- {_subtask(child)}" for child in item.children)


def _description(cell: str, *, of_epic: bool) -> str:
    """One row is one issue, so text that would be read as further issues is shown as it is."""
    text = descriptions.markdown_of(cell)
    if not _MAY_OPEN_ISSUE.search(text if of_epic else text.partition("\n")[2]):
        return text
    opening = "## Epic E-0: Epic\n\n" + "### US-0: Story\n\n" * (not of_epic)
    alone = read_backlog(list(tidied(units(parse(opening + text).blocks))))
    if len(alone.epics) == 1 and len(alone.stories) == (not of_epic):
        return text
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", cell)), default=0))
    return "\n".join([fence, *descriptions.lines_of(cell), fence])


def _criteria(cells: list[str]) -> Iterator[str]:
    criteria = Criteria()
    for cell in cells:
        for line in descriptions.lines_of(cell):
            criteria.add_part(line)
    return (f"- {as_line(inline(text))}" for text in criteria.texts())


def _subtask(item: _Item) -> str:
    told = [*item.cells["title"], *item.cells["story"], *item.cells["criteria"]]
    return as_line(": ".join(map(inline, told)))
