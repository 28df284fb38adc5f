"""Finds what stands among stories as one of them would, but does not read as a story."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from whyledger.documents.backlog import estimates, labels
from whyledger.documents.backlog.drafts import Ambiguous, Leftover, StoryDraft
from whyledger.documents.backlog.names import Name, has_other_id, is_decision
from whyledger.documents.backlog.tables import is_total
from whyledger.documents.backlog.typography import bare, pattern
from whyledger.documents.markdown.flat import Unit

_PLACEHOLDER = pattern(
    r"\[(?:gap|assumption|changed):"
    r"|(?:tb[dc]|none(?: yet)?|n/a|etc|as an? [^,]{1,40},)?\W*$"
)
_REMARK = pattern(r"(?:nb|n\.b\.|ps|see also|source|total)\b[^:]{0,20}:")


def _form(unit: Unit) -> tuple[bool, bool]:
    """Whether a list item is numbered, and whether it begins with a label in bold."""
    return bool(unit.item and unit.item.start is not None), unit.bold.endswith(":")


class Siblings:
    """Where a backlog's stories stand: in which lists and tables, and under which headings."""

    def __init__(self, stories: Sequence[StoryDraft], units: Sequence[Unit]) -> None:
        self._units = units
        self._index = {unit.line: index for index, unit in enumerate(units)}
        self._openings = {story.opening.line for story in stories}
        self._lists = {id(s.opening.item): s for s in stories if s.opening.item}  # the last of each
        self._listed = [story for story in stories if story.opening.item]
        self._ranked = any(estimates.are_tags(bare(story.heading)) for story in self._listed)
        self._tables = {story.section: story for story in stories if story.opening.row}
        self._headings: dict[tuple[int, int], list[StoryDraft]] = {}
        for story in stories:
            if story.opening.level:
                self._headings.setdefault((story.section, story.opening.level), []).append(story)

    def keyed(self, leftovers: Sequence[Leftover]) -> dict[int, Name]:
        """Those that are plainly stories, since they have a key like `PAY-12`."""
        return {
            each.unit.line: each.name
            for each in filter(self._is_sibling, leftovers)
            if each.name.ref and each.name.title and not each.name.counted
        }

    def problems(self, leftovers: Sequence[Leftover]) -> Iterator[Ambiguous]:
        """Only the author knows whether such a line is a story, so it is not left out unasked."""
        for unit in (each.unit for each in filter(self._is_sibling, leftovers)):
            mend = (
                'Give it an "As a" sentence or an id like "US-9" to send it'
                if unit.row
                else 'Begin it with "Story:" to send it, make it part of the story above'
            )
            yield Ambiguous(
                f'Line {unit.line} ("{unit.start}") stands among stories, but does not read as '
                f'one. {mend}, or move it under a heading like "Notes" or "Out of scope".',
                line=unit.line,
            )

    def _is_sibling(self, leftover: Leftover) -> bool:
        unit = leftover.unit
        remark = _PLACEHOLDER.match(bare(unit.text)) or _REMARK.match(unit.text)
        if unit.struck or remark or is_decision(unit.text):
            return False
        if unit.row:
            return self._is_sibling_row(unit)
        if labels.field(unit.text) or estimates.are_tags(unit.text) or self._holds_story(unit):
            return False
        return self._is_sibling_heading(leftover) if unit.level else self._is_sibling_item(leftover)

    def _below(self, unit: Unit) -> Iterator[Unit]:
        """The units that are nested in a list item, or under a heading."""
        for index in range(self._index[unit.line] + 1, len(self._units)):
            if self._units[index].rank <= unit.rank:
                return
            yield self._units[index]

    def _holds_story(self, unit: Unit) -> bool:
        return any(below.line in self._openings for below in self._below(unit))

    def _is_sibling_item(self, item: Leftover) -> bool:
        unit, caption = item.unit, item.caption
        if last := self._lists.get(id(unit.item)):
            # "Admin:", or a bold line among plain ones, names the group of stories after it.
            label = unit.text.endswith(":") or (unit.bold == unit.text and not last.name.title)
            return not label or unit.line > last.opening.line or any(self._below(unit))
        if not (self._lists and unit.depth == 1 and caption and caption.level > 1):
            return False
        if all(span.href or span.image for span in unit.spans):
            return False  # contents, or pictures
        ranked = self._ranked and estimates.are_tags(bare(caption.text))
        if ranked or labels.section(caption.text) == "stories":
            return True
        usual = labels.is_frame(caption.text) or labels.is_period(bare(caption.text))
        return not (usual or item.epic) and self._is_between_groups(unit)

    def _is_between_groups(self, unit: Unit) -> bool:
        """Whether its list is like the lists of stories on both sides, each under a name."""
        at = bisect_left(self._listed, unit.line, key=lambda story: story.opening.line)
        return 0 < at < len(self._listed) and all(
            story.under is None and _form(story.opening) == _form(unit)
            for story in self._listed[at - 1 : at + 1]
        )

    def _is_sibling_row(self, unit: Unit) -> bool:
        story = self._tables.get(unit.header.line) if unit.header else None
        other = story.opening.row if story else None
        if not (story and other and unit.row and unit.header):
            return False
        # What makes a row look like the others is text in the column that tells them.
        at = max(range(len(other.cells)), key=lambda at: story.title in other.cells[at].text)
        text = unit.row.cells[at].text
        if text in ("", unit.header.cells[at].text) or is_total(text) or is_total(unit.text):
            return False
        bold = all("strong" in s.marks for line in unit.row.cells[at].lines for s in line.spans)
        return not (text == unit.text and (bold or labels.is_period(text)))

    def _is_sibling_heading(self, heading: Leftover) -> bool:
        unit, name, parent = heading.unit, heading.name, next(reversed(heading.headings), None)
        stories = self._headings.get((parent.line if parent else 0, unit.level))
        if not stories or has_other_id(unit.text) or labels.is_period(name.title):
            return False
        first, last = stories[0], stories[-1]
        if name.ref and not name.counted:
            return bool(first.name.ref)
        if unit.line < first.opening.line or labels.is_frame(unit.text):
            return False
        if not name.number and all(s.name.ref or s.name.number for s in (first, last)):
            return False  # the stories beside it are numbered, so it does not look like one
        # After the last story, a top-level heading more often begins a closing section.
        alike = (name.number and last.name.number) or (unit.level > 2 and not last.name.ref)
        announced = parent and parent.level > 1 and labels.section(parent.text) == "stories"
        among = unit.line < last.opening.line or alike or announced
        return bool(among) and any(below.text for below in self._below(unit))
