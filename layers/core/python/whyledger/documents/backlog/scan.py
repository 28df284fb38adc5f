"""Walks a backlog once, and finds where each epic and story begins and ends."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from whyledger import limits
from whyledger.documents.backlog import labels, names, sentences
from whyledger.documents.backlog.drafts import EpicDraft, Leftover, StoryDraft
from whyledger.documents.backlog.line_kinds import LOOKAHEAD, LineKind, LineKinds
from whyledger.documents.backlog.names import Name
from whyledger.documents.backlog.tables import Columns
from whyledger.documents.markdown.flat import Unit
from whyledger.errors import Invalid

# A story may be named again in summaries and plans, so the scan allows for that before it gives up.
MOST_MENTIONS = 4 * limits.BACKLOG_STORIES


def too_many(what: str, line: int) -> Invalid:
    return Invalid(
        f"A backlog holds at most {limits.BACKLOG_STORIES} {what}, and this one has more by "
        f"line {line}. Split it into several.",
        code="too_many_stories",
        line=line,
    )


@dataclass(frozen=True, slots=True)
class Openings:
    """Stories and epics by their first line, which only the whole backlog shows to be such."""

    stories: Mapping[int, Name] = field(default_factory=dict)
    epics: Mapping[int, Name] = field(default_factory=dict)
    keyed_rows: bool = False  # any row with an id and a name is a story


class Scan:
    """The epics and stories of a backlog, each with the units that follow its opening line."""

    def __init__(
        self, units: Sequence[Unit], also: Openings | None = None, *, whole: bool = True
    ) -> None:
        """If the units are not the whole text, stop where the rest could change their reading."""
        self.epics: list[EpicDraft] = []
        self.stories: list[StoryDraft] = []
        self.leftovers: list[Leftover] = []
        self._also = also or Openings()
        self._caption: Unit | None = None
        self._lines = LineKinds(units)
        self._headings: list[tuple[Unit, labels.Section | None]] = []
        self._epic: EpicDraft | None = None
        self._epic_level = 0  # a heading of this level or above ends the epic
        self._story: StoryDraft | None = None
        self._label: Unit | None = None  # the story's latest labelled field
        self._told = False  # the story's sentence has come, below its opening line
        self._columns: Columns | None = None
        self._plain_until = -1  # lines up to this index finish a sentence or an example
        for line in islice(self._lines, None if whole else max(0, len(units) - 2 * LOOKAHEAD)):
            self._step(line)

    def _step(self, line: LineKind) -> None:
        unit = line.unit
        if line.index <= self._plain_until:
            self._keep(unit)
            return
        if self._story and self._ends(self._story.opening, line):
            self._story = self._label = None
        if unit.level and not self._story:
            self._enter(line)
        if self._within("example", "excluded"):
            self._keep(unit)
        elif epic := self._also.epics.get(unit.line):
            self._open_epic(unit, epic)
        elif name := self._also.stories.get(unit.line):
            self._open_story(unit, name)
        elif key := self._lines.record_table(line):
            self._record_table(unit, key)
        elif unit.row:
            self._row(line)
        elif not self._story and (epic := self._lines.epic_named_below(line)):
            self._open_epic(unit, epic)
            self._plain_until = line.index + 1
        elif epic := self._epic_at(line):
            self._open_epic(unit, epic)
        elif name := self._story_at(line):
            self._open_story(unit, name).sentence_lines = line.sentence_lines
            self._plain_until = line.index + line.sentence_lines
        else:
            self._note(line)
            self._pass_over(line)
        # A story's own "Decisions:" says nothing of the items that follow the story.
        if unit.level or (unit.kind == "text" and not unit.depth and line.field != "decisions"):
            self._caption = unit

    def _pass_over(self, line: LineKind) -> None:
        unit = line.unit
        self._keep(unit)
        if not self._story and (unit.level or unit.item or unit.row):
            above = tuple(heading for heading, _ in self._headings if heading is not unit)
            caption = None if unit.level else self._caption
            self.leftovers.append(Leftover(unit, line.name, above, caption, self._epic))

    def _keep(self, unit: Unit) -> None:
        if owner := self._story or self._epic:
            owner.body.append(unit)

    def _note(self, line: LineKind) -> None:
        if self._story:
            self._told = self._told or line.has_sentence
            if line.field and not (self._label and line.unit.depth > self._label.depth):
                self._label = line.unit
        elif line.unit.kind == "text" and labels.introduces_example(line.unit.text):
            self._plain_until = self._lines.example_end(line)

    def _within(self, *sections: labels.Section) -> bool:
        return any(section in sections for _, section in self._headings)

    def _level(self) -> int:
        return self._headings[-1][0].level if self._headings else 0

    def _enter(self, line: LineKind) -> None:
        level = line.unit.level
        while self._level() >= level:
            self._headings.pop()
        plain = not (line.epic or line.name.labelled or line.has_sentence)
        section = labels.section(line.unit.text) if plain else None
        if section and section != "epics" and (line.index, level) == (0, 1):
            section = "stories"  # a document's title hides nothing
        self._headings.append((line.unit, section))
        # "Stories" may follow its epic at the same level, unless it follows a list of epics.
        last = self.stories[-1].epic if self.stories else None
        awaited = last is not self._epic and (len(self.epics) == 1 or last)
        named = self._epic and names.mentions_epic(line.unit.text, self._epic.name)
        beside = line.name.labelled or named or (section == "stories" and awaited)
        if level < self._epic_level or (level == self._epic_level and not beside):
            self._epic = None

    def _ends(self, opening: Unit, line: LineKind) -> bool:
        """Whether a line lies outside the open story, even if it begins no other."""
        unit = line.unit
        if unit.level and opening.level:
            if line.is_part_beside(opening):
                return False
            other = line.keyed and not (self._story and line.name.ref == self._story.name.ref)
            return unit.level <= opening.level or other or bool(line.epic)
        if unit.level:
            inner = (line.is_story_part or line.is_scenario) and unit.level > self._level()
            return bool(opening.item) or not inner
        if opening.level:
            return False
        if unit.kind == "rule":
            # Front matter ends in a rule, with its story still to be told.
            below = next(self._lines.below(line), None)
            told = self._told or (self._story and self._story.name.sentence)
            return bool(told or not (below and below.is_story_part))
        if line.field == "story" and line.name.title and _are_siblings(unit, opening):
            # "Story: Pay" is the next in a list of stories, but a field in a list of fields.
            return (labels.field(opening.text) or ("story",))[0] == "story" and line.name.labelled
        listed = opening.item and (name := self._also.stories.get(opening.line)) and not name.ref
        if listed and self._epic and not (unit.depth or unit.wrapped):
            return True  # what follows an epic's list of titles is the epic's
        if line.field or unit.wrapped or line.has_sentence or line.is_scenario:
            return False
        if not opening.item:
            return line.prominent and not unit.depth and bool(labels.section(unit.text))
        number = self._story.name.number if self._story else ""
        if opening.line in self._also.stories and line.name.number.startswith(f"{number}."):
            return False  # task 2.1 is part of task 2, even where it is not indented
        if unit.depth > opening.depth or (self._label and self._label.depth < unit.depth):
            return False
        return unit.depth < opening.depth or _are_siblings(unit, opening)

    def _epic_at(self, line: LineKind) -> Name | None:
        unit = line.unit
        if unit.level and not (line.epic or line.name.labelled or line.field or self._story):
            listed = [section for _, section in self._headings[-2:]] == ["epics", None]
            # Beside "Epic 1: Billing", a heading with no such label is something else.
            listed = listed and not (
                self.epics
                and self.epics[-1].opening.level == unit.level
                and self.epics[-1].name.ref
                and not line.name.ref
            )
            title = line.name.title or line.name.sentence or unit.text
            name = (
                replace(line.name, title=title) if listed else names.epic_by_suffix(line.name.title)
            )
            return name if name and title and not self._lines.is_title(line) else None
        if unit.level or not self._story:
            return line.epic
        # Inside a story, "Epic: Billing" names its epic, unless that is how epics are opened here.
        same = self._epic and self._epic.opening.rank == unit.rank
        titled = line.prominent and not unit.wrapped and not self._story.opening.level
        return line.epic if same or titled else None

    def _story_at(self, line: LineKind) -> Name | None:
        unit, name, story = line.unit, line.name, self._story
        if line.field and not (line.field == "story" and line.value):
            return None if story and story.opening.level else self._record_at(line)
        if story and not self._can_follow(story, line):
            return None
        if line.has_sentence:
            return None if self._sums_up(line) else name
        if name.labelled and (name.ref or line.prominent or not story):
            document_title = (line.index, unit.level) == (0, 1)
            return None if document_title and self._lines.holds_stories(line, 1) else name
        set_off = line.prominent or unit.item or name.ref or self._lines.is_plain_title(line)
        if name.title and set_off and not line.is_scenario and self._lines.is_title(line):
            return name
        listed = unit.item and name.ref and not name.counted and self._within("stories")
        return name if listed and not story else None

    def _record_at(self, line: LineKind) -> Name | None:
        """A story written as fields alone begins at its "ID:", "Title:" or "User story"."""
        story = self._story
        if line.field == "story" and line.unit.level and not story:
            return Name("") if self._lines.is_title(line) else None
        if line.field == "id":
            key = names.story_name(line.value, prominent=True)
            return key if key.ref and (not story or story.name.ref) else None
        awaited = story and not story.name.title and len(story.body) < 2
        if line.field == "title" and line.value and not awaited and self._lines.is_title(line):
            return names.story_name(line.value)
        return None

    def _can_follow(self, story: StoryDraft, line: LineKind) -> bool:
        """Whether a line may begin a new story while one is open."""
        unit, name, opening = line.unit, line.name, story.opening
        other_list = opening.item and unit.item and not _are_siblings(unit, opening)
        if unit.rank > opening.rank or other_list:
            if not line.keyed or name.ref == story.name.ref or (unit.item and self._label):
                return False
            return line.has_sentence or self._lines.is_title(line)
        if line.has_sentence and not (name.ref or name.title):
            # A titled story keeps a second sentence, unless its own fields have come between.
            return bool(story.name.sentence or (self._told and (self._label or unit.item)))
        return bool(name.ref or story.name.title or story.name.sentence or story.body)

    def _sums_up(self, line: LineKind) -> bool:
        """A lone sentence above stories describes them all, or with slots shows their format."""
        if line.unit.level or line.unit.item or line.name.ref or line.name.title:
            return False
        if not (self.stories or self.epics) and sentences.is_unfilled(line.name.sentence):
            return True
        heading = self._headings[-1][0].line if self._headings else 0
        first = not self.stories or self.stories[-1].section != heading
        return first and self._lines.holds_stories(line, self._level())

    def _record_table(self, header: Unit, key: Name) -> None:
        """The table begins a story, unless it describes the open one."""
        story = self._story
        titled = story and story.opening.kind != "row"
        if not (story and titled and (story.opening.level or story.name.ref in (None, key.ref))):
            cells = header.row.cells if header.row else ()
            struck = any(line.struck for cell in cells for line in cell.lines)
            self._open_story(replace(header, row=None, header=None, struck=struck), key)
        self._columns = None
        self._keep(header)

    def _row(self, line: LineKind) -> None:
        unit = line.unit
        row, header, story = unit.row, unit.header, self._story
        if row and row is header:
            self._columns = Columns(row, self._lines.rows_below(line), self._also.keyed_rows)
        inside = story and story.opening.level
        # The columns are another table's if this one's header was part of an example.
        if not (row and self._columns and header is self._columns.header) or row is header:
            self._keep(unit)
            return
        above = self.stories[-1] if self.stories else None
        if above and above.section == header.line and (more := self._columns.only_criteria(row)):
            above.details.criteria += more
            above.more_rows.append(unit)
            return
        if self._columns.is_struck(row):
            unit = replace(unit, struck=True)
        if not inside and (epic := self._columns.epic(row)):
            self._open_epic(unit, epic)
            return
        found = self._columns.story(row)
        # In a story's own section, only a table of estimates by id is about other stories.
        if found and (not inside or (found.name.labelled and found.details.estimate)):
            draft = self._open_story(unit, found.name)
            draft.details, draft.section = found.details, header.line
            draft.under = "aside" if inside or found.refers else draft.under
            self._story = story if inside else None
        else:
            self._pass_over(replace(line, unit=unit))

    def _open_epic(self, unit: Unit, name: Name) -> None:
        if len(self.epics) == MOST_MENTIONS:
            raise too_many("epics", unit.line)
        if unit.bold and unit.bold != unit.text:
            name = replace(name, title=re.split(r" [-–—] |: ", name.title)[0])
        self._epic, self._epic_level = EpicDraft(name, unit), max(self._level(), 1)
        self._story = self._label = None
        self.epics.append(self._epic)

    def _open_story(self, unit: Unit, name: Name) -> StoryDraft:
        if len(self.stories) == MOST_MENTIONS:
            raise too_many("stories", unit.line)
        outer = [(head, section) for head, section in self._headings if head is not unit]
        heading, section = outer[-1] if outer else (None, None)
        epic = self._epic and self._epic.opening
        # In a list of several epics, only what is nested under one belongs to it.
        if epic and epic.item and unit.rank <= epic.rank and len(self.epics) > 1:
            self._epic = None
        self._story = StoryDraft(name, unit, self._epic, heading.line if heading else 0, section)
        if not unit.row:
            self._story.heading = unit.text if unit.level else heading.text if heading else ""
        self._label, self._told = None, False
        self.stories.append(self._story)
        return self._story


def _are_siblings(one: Unit, other: Unit) -> bool:
    """Whether both begin items at one depth, in lists of one kind."""
    if not (one.item and other.item) or one.depth != other.depth:
        return False
    return (one.item.start is None) == (other.item.start is None)
