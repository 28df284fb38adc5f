"""What each line of a backlog could be, judged by itself and by the few lines below it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from whyledger.documents.backlog import estimates, labels, names, sentences
from whyledger.documents.backlog.names import Name
from whyledger.documents.backlog.sentences import sentence_at
from whyledger.documents.backlog.tables import record_id
from whyledger.documents.backlog.typography import bare
from whyledger.documents.markdown.flat import Unit
from whyledger.documents.markdown.tree import Row

# How far below a line to look. The bound keeps the whole scan linear.
LOOKAHEAD = 40
_SCENARIO = re.compile(r"scenario\b|ac[- ]?\d|given\b|when\b|then\b", re.IGNORECASE)
_STORY_LABEL = re.compile(r"(?:user )?story:?", re.IGNORECASE)
_STORY_NOUN = re.compile(r"\bstor(?:y|ies)\b", re.IGNORECASE)
_ONLY_STORIES = re.compile(r"(?:^|user )stories|backlog", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class LineKind:
    """One unit, read in every way that it might be meant."""

    index: int
    unit: Unit
    name: Name
    sentence_lines: int = 0  # how many more units finish its sentence
    field: labels.Field | None = None
    value: str = ""
    epic: Name | None = None
    prominent: bool = False  # a heading, or a line that is all bold

    @property
    def has_sentence(self) -> bool:
        return bool(self.name.sentence)

    @property
    def keyed(self) -> bool:
        """It has an id that only a story would have."""
        return self.name.labelled and bool(self.name.ref)

    @property
    def is_estimated(self) -> bool:
        """It has points as a tag, like "Pay (3 pts)"."""
        return bool(self.name.tags) and estimates.stated_points(self.name.tags) is not None

    @property
    def is_scenario(self) -> bool:
        return bool(_SCENARIO.match(bare(self.unit.text)))

    @property
    def is_story_part(self) -> bool:
        """It labels something that stories have, and their neighbours do not."""
        if self.unit.text.lower().startswith("success"):
            return False  # as a heading, "Success criteria" are the whole document's
        return self.field in ("criteria", "points") or (self.field == "story" and not self.value)

    def is_part_beside(self, title: Unit) -> bool:
        """It heads a part of the story under `title`, though at the same level."""
        return (
            self.is_story_part and self.unit.level == title.level and self.unit.text != title.text
        )


class LineKinds:
    """Reads lines only when asked, so that a backlog past the limit is refused early."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._units = units
        self._known: dict[int, LineKind] = {}

    def __iter__(self) -> Iterator[LineKind]:
        return map(self._at, range(len(self._units)))

    def below(self, line: LineKind) -> Iterator[LineKind]:
        return map(self._at, range(line.index + 1, min(line.index + LOOKAHEAD, len(self._units))))

    def _at(self, index: int) -> LineKind:
        if index not in self._known:
            self._known[index] = self._read(index)
        return self._known[index]

    def _read(self, index: int) -> LineKind:
        unit = self._units[index]
        if (
            unit.kind not in ("heading", "text")
            or (not unit.level and all("code" in span.marks for span in unit.spans))
            or names.is_decision(unit.text)
        ):
            return LineKind(index, unit, Name(""))
        text, taken = sentence_at(self._units, index, unit.text)
        # An item that begins with a link to a tracker has its key set off as a heading's is.
        linked = unit.item and unit.spans[0].href and " " not in unit.spans[0].text
        set_off = bool(unit.level or linked)
        name = names.story_name(text, unit.bold, prominent=set_off)
        if taken and not name.sentence:
            name, taken = names.story_name(unit.text, unit.bold, prominent=set_off), 0
        all_bold = bool(unit.bold) and estimates.is_only_tags(unit.text[len(unit.bold) :])
        prominent = bool(unit.level) or all_bold
        if _shows_format(name):
            return LineKind(index, unit, Name(""))
        field, value = labels.field(unit.text) or (None, "")
        epic = names.epic_name(unit.text, by_id=prominent)
        return LineKind(index, unit, name, taken, field, value, epic, prominent)

    def is_title(self, line: LineKind) -> bool:
        """Whether the text under a line is that of exactly one story."""
        unit, name = line.unit, line.name
        section = labels.section(unit.text)
        if labels.is_count(estimates.untagged(unit.text)[0]):
            return False
        if section == "stories" and not (name.ref or self._is_about_stories(line)):
            return False
        told: list[Unit] = []
        fields, labelled = line.is_estimated, False
        criteria: Unit | None = None
        for below in self.below(line):
            inside = below.unit.rank > unit.rank
            keyed = below.keyed and not (below.unit.item and fields)
            past = _is_past(unit, below) or (told and not unit.level and self.is_plain_title(below))
            if keyed or (below.epic and below.prominent) or past:
                opens = below.unit.level and below.epic
                if inside and (keyed or (opens and not (told or criteria))):
                    return False
                break
            if below.has_sentence and not (criteria and below.unit.depth > criteria.depth):
                if below.name.title or below.name.ref:
                    return False
                if not _rewrites(told, below.unit):
                    told.append(below.unit)
            elif not (told and told[0].kind == "text") and self.record_table(below):
                told.append(below.unit)
            elif below.field == "criteria" or _states_estimate(unit, below):
                nested = told and told[0].item and below.unit.depth > told[0].depth
                fields = fields or not nested
                criteria = below.unit if below.field == "criteria" else criteria
            elif below.field == "story" and _STORY_LABEL.fullmatch(below.unit.text):
                labelled = bool(unit.level)
            elif inside and not (told or fields) and self._heads_sentence(below):
                return False
        document_title = unit.level == 1 and line.index == 0
        if len(told) != 1:
            frame = section or document_title or labels.is_period(name.title)
            return (fields or labelled) and not (
                told or frame or _precedes_criteria(line, criteria)
            )
        # A lone bullet under a heading is a short list; under a numbered line it is that story's.
        numbered = unit.item and (name.ref or unit.item.start is not None)
        return fields or bool(not document_title and (numbered or not told[0].item))

    def _is_about_stories(self, line: LineKind) -> bool:
        """A product may have stories of its own, as in "Share stories" over "I share a story"."""
        below = next(self.below(line), None)
        told = below and not below.unit.item and _STORY_NOUN.search(below.name.sentence)
        return bool(told) and not _ONLY_STORIES.search(line.name.title)

    def _heads_sentence(self, line: LineKind) -> bool:
        """A bold line or list item with a sentence directly under it."""
        below = next(self.below(line), None)
        if line.field or not (line.prominent or line.unit.item) or not below:
            return False
        return below.has_sentence and (not below.unit.item or below.unit.depth > line.unit.depth)

    def is_plain_title(self, line: LineKind) -> bool:
        """A line like "Pay (3 pts)" with a sentence directly under it."""
        below = next(self.below(line), None) if line.name.title and line.is_estimated else None
        return bool(below and below.has_sentence and not (below.name.title or below.name.ref))

    def holds_stories(self, line: LineKind, rank: int) -> bool:
        """Whether stories with ids come next, deeper than `rank`, with no story's text between."""
        for below in self.below(line):
            if below.keyed:
                return below.prominent and below.unit.rank > rank
            if below.epic:
                return bool(line.unit.level) and below.unit.level > rank
            if below.has_sentence or below.field in ("criteria", "points"):
                break
        return False

    def record_table(self, line: LineKind) -> Name | None:
        """The id of a story whose fields run down the table that `line` heads."""
        header = line.unit.row
        if not header or header is not line.unit.header:
            return None
        return next(filter(None, map(record_id, [header, *self.rows_below(line)])), None)

    def rows_below(self, line: LineKind) -> list[Row]:
        """The next rows of the table that `line` is in."""
        table = takewhile(lambda below: below.unit.header is line.unit.header, self.below(line))
        return [below.unit.row for below in table if below.unit.row]

    def epic_named_below(self, line: LineKind) -> Name | None:
        """The epic of a heading that is only "Epic" or "Epic 2", with its name on the next line."""
        label = line.epic and line.epic.title == bare(line.unit.text).rstrip(":")
        below = next(self.below(line), None)
        if not (below and line.unit.level and (label or (line.field, line.value) == ("epic", ""))):
            return None
        if below.field == "title" and below.value:
            return replace(line.epic or Name(""), title=below.value)
        named = below.unit.kind == "text" and not (below.field or below.unit.item or label)
        if not named or below.has_sentence or below.name.labelled or below.unit.text.endswith("."):
            return None
        return below.epic or (Name(below.name.title) if below.name.title else None)

    def example_end(self, lead: LineKind) -> int:
        """The last index of the example that `lead` introduces: one story, never a long list."""
        below = self.below(lead)
        first = next(below, None)
        if not first or first.unit.level:
            return lead.index
        listed = first.unit.item and len(first.unit.item.items) > 1 + first.sentence_lines
        if listed and not sentences.is_unfilled(first.unit.text):
            return lead.index
        second = next(below, None)
        last = second if second and second.has_sentence and not first.has_sentence else first
        return last.index + last.sentence_lines


def _shows_format(name: Name) -> bool:
    """A line like "Format: As a <role>, I want <goal>"."""
    if name.ref or not name.sentence:
        return False
    led = labels.introduces_example(f"{name.title}:") and sentences.is_unfilled(name.sentence)
    return led or labels.section(name.title.partition(":")[0]) == "example"


def _precedes_criteria(line: LineKind, criteria: Unit | None) -> bool:
    """A label like "Scope:", or the last bullet under one, which criteria merely follow."""
    unit = line.unit
    if line.name.ref or line.is_estimated:
        return False
    bullet = unit.item and unit.item.start is None and not unit.bold
    outside = bullet and criteria and criteria.depth < unit.depth
    return bool(outside) or unit.text.endswith(":") or labels.is_background(unit.text)


def _rewrites(told: Sequence[Unit], sentence: Unit) -> bool:
    """Whether a sentence and the one before it are two wordings, of which one is struck."""
    return bool(told) and not sentence.item and (sentence.struck or told[-1].struck)


def _states_estimate(title: Unit, line: LineKind) -> bool:
    """In a field of its own, or under a heading in a line like "Status: Open · Points: 3"."""
    if line.field == "points":
        return estimates.points(line.value) is not None or estimates.is_unestimated(line.value)
    if line.field != "other" or not title.level:
        return False
    return estimates.points(estimates.stated_points(line.unit.text) or "") is not None


def _is_past(title: Unit, below: LineKind) -> bool:
    """Whether `below` lies beyond the text that belongs directly to `title`."""
    unit = below.unit
    if unit.level:
        beside = below.is_part_beside(title)
        under = unit.level > title.level and (below.field or below.is_scenario)
        return bool(title.item) or not (beside or under)
    if title.level:
        return False
    if title.item and unit.item:
        return unit.depth <= title.depth
    if title.item:
        return unit.depth < title.depth and not unit.wrapped
    if unit.depth or below.has_sentence or below.is_scenario:
        return False
    named = (below.prominent or below.name.ref) and not below.field
    return unit.kind == "rule" or below.field == "title" or bool(named)
