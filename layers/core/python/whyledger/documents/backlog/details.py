"""Reads the inside of one story: its sentence, estimate, epic and acceptance criteria."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from whyledger.documents.backlog import estimates, labels, names, sentences
from whyledger.documents.backlog.criteria import BULLET, STEP, Criteria, starts_scenario
from whyledger.documents.backlog.labels import PAIR, Field
from whyledger.documents.backlog.sentences import is_wrapped, sentence_at
from whyledger.documents.backlog.typography import bare, unquoted
from whyledger.documents.markdown.flat import Unit

_DONE = re.compile(r"(?:definition of done|dod) ?:", re.IGNORECASE)
_TRACE = re.compile(r"requirements?: (?:\w{1,4}-?)?\d", re.IGNORECASE)
_CAPTION = re.compile(r"[\w &/-]{1,40}")
_LEAD_IN = re.compile(r"\b(?:(?:when|if|must|should|that):$|following|these)", re.IGNORECASE)


@dataclass
class Details:
    sentence: str = ""
    sentence_line: int = 0
    heading: str = ""  # a bold first line
    estimate: str | None = None  # as written
    labels: dict[Field, str] = field(default_factory=dict)  # title, id and epic
    criteria: list[str] = field(default_factory=list)


def _as_lines(units: Sequence[Unit]) -> Iterator[Unit]:
    """A table of a story's attributes says what labelled lines would."""
    named: list[tuple[Field, str] | None] = []
    for unit in units:
        if not unit.row:
            yield unit
            continue
        cells = unit.row.cells
        if unit.row is unit.header:
            named = [labels.field(cell.text) for cell in cells]
        kinds = [label[0] for label in named if label and not label[1]]
        if "points" in kinds and len(kinds) > 1 and unit.header:
            pairs = [] if unit.row is unit.header else zip(unit.header.cells, cells, strict=True)
        elif labels.field(cells[0].text) and len(cells) == 2 and len(kinds) < 2:
            pairs = [(cells[0], cells[1])]
        elif sentences.CLAUSE.fullmatch(cells[0].text):
            yield Unit("text", unit.line, " ".join(cell.text for cell in cells))
            continue
        else:
            yield unit
            continue
        for label, value in pairs:
            head = Unit("text", unit.line, f"{label.text.rstrip(':')}: {value.text}".strip())
            if (found := labels.field(head.text)) and found[0] == "criteria":
                yield replace(head, text=label.text)
                yield from (replace(head, text=" ".join(line.text.split())) for line in value.lines)
            else:
                yield head


class _Reader:
    def __init__(self) -> None:
        self.details = Details()
        self.labelled, self.unlabelled = Criteria(), Criteria()
        self.field: Field | None = None
        self.label: Unit | None = None  # the line that began the field
        self.before = ""  # the line read last
        self.listed = False  # the criteria are list items
        self.nested = False  # they are in the label's own item
        self.grouped = False  # they come under labels of their own, like "Errors:"
        self.lead_in = False  # the only criterion so far is prose, which a list would displace

    def read(self, unit: Unit) -> None:
        if unit.kind == "rule" or (self.label and self._has_left(self.label, unit)):
            self.field, self.label = ("other" if self.field == "criteria" else None), None
        label = labels.field(unit.text) if unit.kind != "code" else None
        if label and not self._is_criterion(unit, label):
            self._begin(unit, *label)
        elif self.field == "criteria":
            self._criterion(unit)
        elif self.field in ("title", "id", "epic"):
            self.details.labels.setdefault(self.field, unit.text)
            self.field = None
        elif self.field == "points" and self.details.estimate is None:
            self.details.estimate, self.field = unit.text, None
        elif unit.kind == "code":
            self.unlabelled.add_code(unit.text, only_steps=True)
        elif self.field != "decisions":
            self._unlabelled(unit)
        self.before = unit.text

    def _has_left(self, label: Unit, unit: Unit) -> bool:
        """A label that is a list item covers what is nested in it, or else the items after it."""
        if not (label.item and unit.item) or unit.depth > label.depth:
            return False
        return self.field != "criteria" or self.nested or unit.depth < label.depth

    def _is_criterion(self, unit: Unit, label: tuple[Field, str]) -> bool:
        """Among criteria or decisions, "Status: shown in red" is one more of them."""
        if self.field not in ("criteria", "decisions") or not self.label:
            return False
        if unit.row:
            return unit.text != unit.row.cells[0].text
        if label[0] == "points" and estimates.points(label[1]) is not None:
            return unit.text[:4].lower() == "size"
        closes = label[0] == "decisions" or (
            label[0] == "other" and (unit.text.endswith(":") or unit.bold)
        )
        return unit.depth > self.label.depth and not (closes and unit.depth == 1)

    def _begin(self, unit: Unit, name: Field, value: str) -> None:
        self.field, self.label = name, unit
        self.listed = self.grouped = self.lead_in = False
        if name == "criteria":
            self.nested = bool(value)
            self.labelled.add_part(value)
            return
        if name in ("title", "id", "epic") and value:
            self.details.labels.setdefault(name, unquoted(re.split(" [|·•] ", value)[0]))
        if value:
            self._estimate(value if name == "points" else estimates.stated_points(unit.text))
        if name != "decisions" and (value or name == "story") and not value.endswith(":"):
            self.field = None

    def _estimate(self, value: str | None) -> None:
        known = self.details.estimate
        if value is not None and (known is None or estimates.points(known) is None):
            self.details.estimate = value if known is None or estimates.points(value) else known

    def _criterion(self, unit: Unit) -> None:
        text = unit.text
        if _DONE.match(text):
            return
        if self.lead_in and self.labelled and unit.item:
            self.labelled, self.grouped = Criteria(), bool(_CAPTION.fullmatch(self.before))
        prose = unit.kind == "text" and not (unit.item or BULLET.match(text))
        self.lead_in = prose and not (self.labelled or STEP.match(bare(text)))
        if unit.kind == "code":
            self.labelled.add_code(text, only_steps=bool(self.labelled))
        elif unit.row:
            if unit.row is not unit.header and text:
                self.labelled.add(text, unit.depth + 1)
        elif unit.item or (unit.depth and self.listed):
            self.listed = True
            self.nested = self.nested or bool(self.label and unit.depth > self.label.depth)
            self.labelled.add(text, unit.depth, new=bool(unit.item))
        elif STEP.match(bare(text)):
            self.labelled.add(text)
        elif not self.labelled and text.endswith(":") and _LEAD_IN.search(text):
            return
        elif self._is_caption(unit):
            self.grouped = self.grouped or not self.labelled
            if not self.grouped or (unit.level and self.label and unit.rank <= self.label.level):
                self.field = "other"
        elif is_wrapped(self.before, unit) and not (PAIR.match(text) or BULLET.match(text)):
            self.labelled.add(text, new=False)
        elif BULLET.match(text) or not (self.listed or (self.labelled and self._is_aside(unit))):
            self.labelled.add_part(text)
        else:
            self.field = "other"

    def _is_caption(self, unit: Unit) -> bool:
        plain = self.grouped and self.listed and _CAPTION.fullmatch(unit.text)
        return bool(plain or unit.level or unit.bold == unit.text or unit.text.endswith(":"))

    @staticmethod
    def _is_aside(unit: Unit) -> bool:
        return bool(PAIR.match(unit.text)) or unit.text.startswith("[")

    def _unlabelled(self, unit: Unit) -> None:
        estimate = estimates.stated_points(unit.text)
        self._estimate(estimate)
        step = STEP.match(bare(unit.text))
        if starts_scenario(unit.text) and (self.field is None or not unit.item):
            self.field = None
            self.unlabelled.add(unit.text, unit.depth, new=bool(unit.item) or not unit.depth)
        elif not unit.item and (unit.level or unit.bold == unit.text or unit.text.endswith(":")):
            self.field, self.label = "other", unit
        elif self.field is None and estimate is None and not (unit.row or _TRACE.match(unit.text)):
            if unit.item and not (unit.bold.endswith(":") and not step):
                self.unlabelled.add(unit.text, unit.depth)
            elif unit.text.startswith("•"):
                self.unlabelled.add_part(unit.text)
            elif self.unlabelled and (step or (unit.wrapped and unit.depth)):
                self.unlabelled.add(unit.text, unit.depth, new=False)


def read_details(body: Sequence[Unit], *, has_sentence: bool) -> Details:
    """Read the units that follow a story's opening line."""
    reader = _Reader()
    units = list(_as_lines(body))
    skip = 0
    for index, unit in enumerate(units):
        if skip:
            skip -= 1
            continue
        if (
            not has_sentence
            and unit.kind != "rule"
            and reader.field not in ("criteria", "decisions")
        ):
            label = labels.field(unit.text)
            text = label[1] if label and label[0] == "story" else " ".join(unit.text.split())
            sentence, taken = sentence_at(units, index, text)
            if sentences.is_sentence(sentence):
                name = names.story_name(sentence)
                reader.details.sentence, reader.details.sentence_line = name.sentence, unit.line
                reader.details.estimate = reader.details.estimate or estimates.stated_points(
                    sentence
                )
                has_sentence, skip, reader.field = True, taken, None
                continue
        if index == 0 and unit.bold == unit.text and not (has_sentence or labels.field(unit.text)):
            reader.details.heading = "" if STEP.match(unit.text) else unit.text
        reader.read(unit)
    reader.details.criteria = (reader.labelled or reader.unlabelled).texts()
    return reader.details
