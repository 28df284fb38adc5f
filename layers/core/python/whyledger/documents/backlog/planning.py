"""What a backlog says about planning its items: priority, labels, and what blocks what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from whyledger.documents.backlog import estimates, labels, names
from whyledger.documents.backlog.reader import Backlog, Entry
from whyledger.documents.backlog.typography import DASH, bare, pattern
from whyledger.documents.markdown.flat import Unit
from whyledger.documents.markdown.tree import plain_text

_WAITS = (
    r"depend(?:s|ent|ing)? ?(?:up)?on|(?:is |are )?blocked[ _-]by|requires|needs|after"
    r"|waits? (?:for|on)|(?:is |are )dependent on"
)
_HOLDS = r"blocks|(?:is )?blocking|unblocks|(?:is )?(?:a )?prerequisite (?:for|of)|required by"
_FIELDS = {
    "priority": r"priority|prio|moscow",
    "labels": r"labels?|tags?",
    "waits": r"depends[ _-]on|dependent on|dependenc(?:y|ies)|deps|blocked[ _-]by|blockers?"
    r"|pre-?req(?:uisite)?s?|predecessors?|requires|inward issue link \(blocks\)",
    "holds": rf"{_HOLDS}|outward issue link \(blocks\)",
}
_NAME = "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _FIELDS.items()) + ")"
_LABEL = pattern(rf"{_NAME}(?: ?\([^()]{{0,30}}\))?(?: ?[:=] ?| {DASH} |$)")
_ANY_LABEL = "|".join([*_FIELDS.values(), *labels.FIELDS.values()])
_NEXT_FIELD = pattern(rf" ?[|·•] ?|(?<!story)(?<!this)[,;]? (?=(?:{_ANY_LABEL}) ?:)")
_NO_VALUE = pattern(r"\W*(?:$|tb[dac]\b|n/?a\b|none\b|nothing\b|no\b|unknown\b|gap\b)")
_PRIORITY_TAG = pattern(rf"priority:? ?(\w+(?:[ -]have)?)|\b(?!mvp)({estimates.PRIORITY})\b")
_AFTER_PRIORITY = pattern(rf" ?[(,;:/]|\.(?: |$)| {DASH} |(?: priority)\b| [^\w ]")
_MOSCOW = {"M": "Must", "S": "Should", "C": "Could", "W": "Won't"}
_VERB = rf"(?:(?P<waits>{_WAITS})|(?P<holds>{_HOLDS}))\b:? "
_OWN_SENTENCE = pattern(rf"(?:^|(?<=\. )|(?<=\())(?:(?:this(?: story| epic)?|it) )?(?={_VERB})")
_CLAUSE = pattern(rf"(?:also )?{_VERB}")
_ABOUT_OTHERS = pattern(rf"(?<=[\d)]):? (?:{DASH} )?(?=(?:{_WAITS}|{_HOLDS})\b)")
_REMARK = pattern(r" ?\([^()]*\)")
_PARTS = pattern(r" ?[,;&+] ?(?:and )?| and |\. | / ")
_ID = (
    rf"(?:(?:user )?stor(?:y|ies) |epic )?#?(?:[a-z][a-z0-9]{{0,9}}{DASH}){{0,3}}"
    r"(?:us |[a-z]{1,2})?\d{1,9}(?:\.\d{1,9}){0,3}[a-z]?(?!\w)"
)
_MENTION = pattern(rf"\[?({_ID})(?: ?(?:{DASH}|to|through|\.\.) ?({_ID})(?![ \w]))?")
_TRACE = pattern(r"(?:in the prd|requirements?): (.{1,200})")
_SHEET_ID = "ID in the sheet: "
_EPIC = pattern(r"(?:epic|ep|e)(?![a-z])")
_ISSUE_KEY = re.compile(r"(?!(?:US|STORY)-)([A-Z][A-Z0-9]{1,9})-\d{1,9}")
_LABEL_WORDS, _LABEL_CHARS, _LINE_CHARS = 3, 255, 2_000


@dataclass
class Plan:
    """Other entries are named by their place among the epics followed by the stories."""

    priority: str | None = None
    labels: list[str] = field(default_factory=list)
    blocked_by: list[int | str] = field(default_factory=list)
    """A string is the key of an issue that is not in this backlog."""
    blocks: list[str] = field(default_factory=list)
    """Such keys only, since a link within the backlog belongs to the entry that waits."""


def read_plans(backlog: Backlog, units: Sequence[Unit], warnings: list[str]) -> list[Plan]:
    """A plan for each epic, then for each story."""
    reader = _Reader(backlog, warnings)
    for index, entry in enumerate(reader.entries):
        reader.read_entry(index, entry)
    for unit in units:
        if not unit.struck and unit.kind != "code":
            reader.read_statement(unit)
    return reader.plans


class _Reader:
    def __init__(self, backlog: Backlog, warnings: list[str]) -> None:
        self.entries = [*backlog.epics, *backlog.stories]
        self.plans = [Plan() for _ in self.entries]
        self._warnings, self._epics = warnings, len(backlog.epics)
        self._rows = {unit.line for entry in self.entries for unit in entry.rows}
        self._by_ref: defaultdict[str, list[int]] = defaultdict(list)
        self._by_title = {x.title.casefold(): i for i, x in enumerate(self.entries)}
        for index, entry in enumerate(self.entries):
            self._by_ref[entry.name.ref or entry.name.number].append(index)
            # "Depends on FR-1" means the story that was made of that requirement.
            for found in filter(None, (_TRACE.match(unit.text) for unit in entry.body)):
                for written in found[1].split(","):
                    self._by_ref[names.ref(written)] += [index] * names.has_other_id(
                        written.strip()
                    )
        # A spreadsheet's rows are numbered anew on import, and its cells still use the old ids.
        self._by_title |= {
            unit.text.removeprefix(_SHEET_ID).casefold(): index
            for index, entry in enumerate(self.entries)
            for unit in entry.body
            if unit.text.startswith(_SHEET_ID)
        }
        self._prefixes = {entry.name.written.partition("-")[0] for entry in self.entries}

    def read_entry(self, index: int, entry: Entry) -> None:
        plan = self.plans[index]
        body = [x for x in entry.body if not (x.struck or x.kind == "code" or _is_among(x, entry))]
        for name, value, unit in [*_in_rows(entry.rows), *_in_body(body)]:
            if _NO_VALUE.match(value):
                continue
            if name == "priority":
                plan.priority = plan.priority or _priority(value)
            elif name == "labels":
                plan.labels = list(dict.fromkeys([*plan.labels, *_labels(value, unit)]))
            else:
                self._link([index], name, value, unit)
        if not plan.priority and (tag := _PRIORITY_TAG.search(entry.name.tags)):
            plan.priority = _priority(tag[1] or tag[2])
        for unit in (entry.opening, *body):
            text = bare(unit.text[:_LINE_CHARS])
            if found := _OWN_SENTENCE.search(text):
                self._link([index], "waits", text[found.end() :], unit, by_title=False)

    def read_statement(self, unit: Unit) -> None:
        """A line like "US-3 depends on US-1", or a row of a table of dependencies."""
        text = bare(unit.text[:_LINE_CHARS])
        if unit.row and unit.line not in self._rows:
            for name, value, _ in _in_rows([unit]):
                if name in ("waits", "holds") and not _NO_VALUE.match(value):
                    self._link(self._subjects(unit.row.cells[0].text), name, value, unit)
        elif not unit.row and (found := _ABOUT_OTHERS.search(text)):
            subjects = self._subjects(text[: found.start()], whole=True)
            self._link(subjects, "waits", text[found.end() :], unit)

    def _subjects(self, text: str, *, whole: bool = False) -> list[int]:
        parts = _PARTS.split(_REMARK.sub("", text))
        if whole and not all(map(_MENTION.fullmatch, parts)):
            return []
        return [x for part in parts for x in self._named(part, None) if isinstance(x, int)]

    def _link(
        self, subjects: list[int], way: str, value: str, unit: Unit, *, by_title: bool = True
    ) -> None:
        text = _REMARK.sub("", value).rstrip(".)") if subjects else ""
        is_title = text.casefold() in self._by_title
        for part in [text] if is_title else _PARTS.split(text):
            if clause := _CLAUSE.match(part):
                way, part = clause.lastgroup or way, part[clause.end() :]
            if not by_title and not (_MENTION.match(part) and part[0].isalpha()):
                return
            for subject in subjects:
                others = self._named(part, subject)
                for other in others:
                    self._add(subject, way, other)
                if not others and (written := self._story_id(part)):
                    self._warn(unit, written)

    def _add(self, subject: int, way: str, other: int | str) -> None:
        plan = self.plans[subject]
        if way == "waits":
            plan.blocked_by += [other] * (other != subject and other not in plan.blocked_by)
        elif isinstance(other, int):
            self._add(other, "waits", subject)
        elif other not in plan.blocks:
            plan.blocks.append(other)

    def _named(self, part: str, beside: int | None) -> list[int | str]:
        """The entries, or the outside issue, that the text begins by naming."""
        if (titled := self._by_title.get(part.strip('"“”').casefold())) is not None:
            return [titled]
        found = _MENTION.match(part)
        if not found or (found[1].isdigit() and found.end() < len(part)):
            return []
        first, last = (self._entry(each, beside) if each else None for each in found.groups())
        if first is not None:
            return list(range(first, max(first, last or 0) + 1))
        key = _ISSUE_KEY.fullmatch(found[1])
        is_outside = key and key[1] not in self._prefixes and not names.has_other_id(found[1])
        return [found[1]] if is_outside else []

    def _entry(self, written: str, beside: int | None) -> int | None:
        wanted = names.ref(re.sub(r"(?i)^(?:user )?stor(?:y|ies) ", "", written))
        found = self._by_ref.get(wanted, [])
        # "E-1" and "US-1" have one ref, and each epic may have a "Story 1".
        if wanted[:1].isdigit():
            found = [x for x in found if (x < self._epics) == bool(_EPIC.match(written))]
        if len(found) > 1 and beside is not None:
            found = [x for x in found if self.entries[x].epic == self.entries[beside].epic]
        return found[0] if len(found) == 1 else None

    def _story_id(self, part: str) -> str | None:
        found = _MENTION.match(part)
        if not found or names.has_other_id(found[1]):
            return None
        is_story = names.story_name(found[1], prominent=True).labelled
        return found[1] if is_story or found[1].partition("-")[0] in self._prefixes else None

    def _warn(self, unit: Unit, written: str) -> None:
        warning = f"Line {unit.line}: {written} names no story here, so no link is made for it."
        if warning not in self._warnings:
            self._warnings.append(warning)


def _is_among(unit: Unit, entry: Entry) -> bool:
    """A criterion like "Labels: shown in red" is about the product."""
    return unit.text in entry.criteria and bool(unit.item) and not _MENTION.search(unit.text)


def plan_field(text: str) -> tuple[str, str] | None:
    """`priority`, `labels`, `waits` or `holds` if the line is labelled so, and what follows."""
    found = _LABEL.match(text := bare(text))
    return (found.lastgroup or "", text[found.end() :]) if found else None


def _in_rows(rows: Iterable[Unit]) -> Iterator[tuple[str, str, Unit]]:
    """The cells of the columns that are named for a field."""
    for unit in rows:
        if unit.row and unit.header and unit.row is not unit.header:
            for head, cell in zip(unit.header.cells, unit.row.cells, strict=True):
                if (label := plan_field(head.text)) and not label[1]:
                    lines = (plain_text([line]) for line in cell.lines if not line.struck)
                    yield label[0], ", ".join(lines).strip()[:_LINE_CHARS], unit


def _in_body(body: Sequence[Unit]) -> Iterator[tuple[str, str, Unit]]:
    """Labelled lines, several to a line, a label above its values, and tables of attributes."""
    above: tuple[str, Unit] | None = None
    for unit in body:
        if above and not (
            unit.row or unit.level or labels.field(unit.text) or plan_field(unit.text)
        ):
            name, label_unit = above
            listed = bool(unit.item) and unit.depth > label_unit.depth
            if listed or unit.line <= label_unit.line + 2:
                yield name, bare(unit.text[:_LINE_CHARS]), unit
            if listed:
                continue
        above = None
        if unit.row:
            cells = [cell.text for cell in unit.row.cells]
            if len(cells) == 2 and (label := plan_field(cells[0])) and not labels.field(cells[1]):
                yield label[0], cells[1][:_LINE_CHARS], unit
            elif unit.header and all(labels.field(x.text) for x in unit.header.cells):
                yield from _in_rows([unit])
            continue
        parts = _NEXT_FIELD.split(bare(unit.text[:_LINE_CHARS]))
        if labels.PAIR.match(parts[0]) or plan_field(parts[0]):
            for name, value in filter(None, map(plan_field, parts)):
                above = (name, unit) if not value and len(parts) == 1 else None
                yield name, value, unit


def _priority(value: str) -> str | None:
    words = _AFTER_PRIORITY.split(bare(value), maxsplit=1)[0].strip(" []")
    return _MOSCOW.get(words, words) if 0 < len(words.split()) <= _LABEL_WORDS else None


def _labels(value: str, unit: Unit) -> list[str]:
    """Jira takes no space in a label, so "needs design" becomes "needs-design"."""
    as_code = [span.text for span in unit.spans if "code" in span.marks and span.text in value]
    parts = as_code or re.split(r"[,;]| (?=#)|\] \[", value)
    words = [part.strip(" #[]\"'“”.").split() for part in parts]
    if any(len(each) > _LABEL_WORDS for each in words):
        return []
    return [label for each in words if 0 < len(label := "-".join(each)) <= _LABEL_CHARS]
