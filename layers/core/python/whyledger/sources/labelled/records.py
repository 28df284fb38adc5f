"""A file that is one decision record: Nygard's form, MADR, log4brains or a Y-statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from whyledger.sources.labelled import entries, labels, madr, outline, statements
from whyledger.sources.labelled.entries import Fields, Labelled
from whyledger.sources.labelled.outline import Part

_NAMED = re.compile(r"(?<![a-z])(?:m?adrs?|decision[ _-]records?)(?![a-z])", re.IGNORECASE)
_FILE_NUMBER = re.compile(r"(?:[a-z]+ ?)?(\d{1,5})\b(?! \d\d? \d)")
_MAY_HOLD_FIELDS = (None, "status", "date", "decision", "choice", "other", "topic", "id")
_TEMPLATE = re.compile(r"(?:(?:m?adr|decision|record|\d+|[nx]+) )*template")
_OF_A_PRD = re.compile(r"(?:functional )?requirements|user stories|success metrics", re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    title: str
    decision: Labelled

    @property
    def date(self) -> str | None:
        """As it is written."""
        return self.decision.date

    @property
    def in_force(self) -> bool:
        return self.decision.standing not in ("superseded", "rejected")


def read(name: str, markdown: str) -> Record | None:
    """None if the text is not one decision record."""
    if exported := madr.read(markdown):
        return Record(exported.title, exported.labelled())
    return in_outline(name, outline.read(markdown)) if labels.may_be_in(markdown) else None


def in_outline(name: str, root: Part) -> Record | None:
    top = _title(root)
    fields = Fields(list(_fields(root, top)))
    title = (top.whole if top else "") or fields.line("topic")
    is_named = bool(_NAMED.search(f"{name} {title}"))
    stated = _stated(root, top, fields, is_named=is_named)
    if stated is None or not _is_one_record(root, fields, stated, is_named=is_named):
        return None
    if _NAMED.fullmatch(re.sub(r"(?i)architectur\w+ | \(adr\)", "", title)):
        title = fields.line("topic")
    found = entries.read(
        stated, fields, entries.title_of(top) if top and top.label else title, is_formal=True
    )
    if found is None:
        return None
    if _TEMPLATE.fullmatch(entries.file_name(name)):
        found = replace(found, standing="undecided")
    in_name = _FILE_NUMBER.match(entries.file_name(name))
    number = found.number or (int(in_name[1]) if in_name else None)
    return Record(title or found.summary, replace(found, number=number, is_record=True))


def _title(root: Part) -> Part | None:
    """The first heading, or a short first line, that is no field of the record."""
    for part in root.children:
        if part.form == "heading":
            return part if part.text and part.label in (None, "decision", "id", "topic") else None
        if part.label in (None, "id") and part.form != "row" and part is root.children[0]:
            is_short = len(part.text) <= 120 and not part.text.endswith(".")
            if is_short and (part.label is None or not part.text.isdigit()):
                return part
    return None


def _fields(part: Part, top: Part | None) -> Iterator[Part]:
    """The labelled parts at any depth, but not those that describe an option or a consequence."""
    for child in part.children:
        if child.label and child is not top:
            yield child
        opens = child.label in _MAY_HOLD_FIELDS
        if child is top or (opens and child.form != "row"):
            yield from _fields(child, top)
        elif child.label == "context":
            yield from Fields(child.children).all("options", "alternatives")


def _stated(root: Part, top: Part | None, fields: Fields, *, is_named: bool) -> Part | None:
    labelled = fields.all("decision", "choice") + (fields.all("decisions") if is_named else [])
    labelled.sort(key=lambda part: part.form != "heading")
    if found := next((part for part in labelled if part.lines()), None):
        return found
    if statements.y_statement(" ".join(root.lines())):
        return root
    is_titled = top and (top.label == "decision" or entries.numbered(top.whole)[0] is not None)
    if top and is_titled and (is_named or top.label) and len(fields.all("status")) == 1:
        return Part("line", entries.numbered(top.text)[1])  # only its title says what it is
    return None


def _is_one_record(root: Part, fields: Fields, stated: Part, *, is_named: bool) -> bool:
    """Minutes, a PRD and a file of many records have decisions too."""
    inside = {stated, *stated.below()}
    beside = [each for each in fields.all("decision") if each not in inside and each.lines()]
    if any(each.form == stated.form and each.name == stated.name for each in beside):
        return False
    if stated is root:
        return " ".join(root.lines()).casefold().count("we decided") == 1 and (
            is_named or not fields.all("attendees")
        )
    if is_named or not stated.label:
        return True
    headings = (part.text for part in root.below() if part.form == "heading")
    if beside or any(map(_OF_A_PRD.fullmatch, headings)):
        return False
    signs = [
        fields.all("status"),
        fields.all("context", "drivers"),
        fields.all("consequences"),
        fields.all("options", "alternatives"),
        fields.all("choice", "deciders"),
        stated.form == "heading",
    ]
    return sum(map(bool, signs)) >= (4 if fields.all("attendees") else 2)
