"""Stories written as the rows of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from whyledger.documents.backlog import estimates, labels, names, sentences
from whyledger.documents.backlog.criteria import Criteria
from whyledger.documents.backlog.details import Details
from whyledger.documents.backlog.names import Name
from whyledger.documents.markdown.tree import Cell, Line, Paragraph, Row, Span, plain_text

_CLAUSES = {
    "As a": re.compile(r"as an?\b.{0,30}|role|persona|user type|actor", re.IGNORECASE),
    "I want": re.compile(r"I (?:want|need|can)\b.{0,30}|goal|want|action", re.IGNORECASE),
    "so that": re.compile(r"so (?:that|I)\b.{0,30}|benefit|reason", re.IGNORECASE),
}
_CUSTOM_FIELD = re.compile(r"^custom field \((.+)\)$", re.IGNORECASE)  # in Jira's exports
_TYPE = re.compile(r"(?:issue|(?:work )?item|work)? ?type", re.IGNORECASE)
_WORK_WORD = r"(?:feature|task|(?:work |(?:product )?backlog )?item|pbi|capability|deliverable)"
_WORK = re.compile(rf"{_WORK_WORD}(?: name| title| description)?(?: \(.*\))?", re.IGNORECASE)
_WORK_ID = re.compile(rf"{_WORK_WORD} ?(?:id|#|no\.?)", re.IGNORECASE)
_STORIES = re.compile(r"(?:# ?|no\.? of |number of )?(?:user )?stories|story count", re.IGNORECASE)
_FEATURE_ID = re.compile(r"f(?:eat(?:ure)?)?(?![a-z])", re.IGNORECASE)
# What a coverage table lists, as a column's name and as the beginning of a cell.
_COVERED = re.compile(
    r"(?:prd |functional |business )?(?:n?frs?|req(?:uirement)?s?|test(?: case)?s?|risks?)"
    r"(?: ?(?:ids?|#|refs?|covered|coverage))?|covers|traces to",
    re.IGNORECASE,
)
_COVERED_ID = re.compile(r"(?:n?fr|req|br|tc|sc|r)[- ]?\d", re.IGNORECASE)
_TOTAL = re.compile(r"(?:sub|grand )?totals?\b ?(?:(?:story )?points|:|$)", re.IGNORECASE)
_LEAD = re.compile(r"[a-z ]+", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class RowStory:
    name: Name
    details: Details
    refers: bool  # it adds to a story that is told elsewhere, and is none by itself


class Columns:
    """What a table's header says about its rows."""

    def __init__(self, header: Row, rows: Sequence[Row], keyed_rows: bool = False) -> None:
        """`rows` are the first few, which tell a coverage table from a backlog.

        With `keyed_rows`, an id and a name are enough for a story.
        """
        self.header = header
        self._names = [_CUSTOM_FIELD.sub(r"\1", cell.text) for cell in header.cells]
        # Every story repeats the header as its labels, so it has to be one of labels.
        self._headed = sum(map(len, self._names)) <= 2_000
        self._fields: dict[labels.Field, list[int]] = {}
        for index, name in enumerate(self._names):
            key = name == "#" or (keyed_rows and _WORK_ID.fullmatch(name))
            label = labels.field("ID" if key else name.partition(" / ")[0])
            if label and not label[1]:
                self._fields.setdefault(label[0], []).append(index)
        self._epic_above = ""
        kinds = (i for i, n in enumerate(self._names) if _TYPE.fullmatch(n))
        self._type = next(kinds, None)
        self._clauses = {
            lead: index
            for lead, pattern in _CLAUSES.items()
            for index, name in enumerate(self._names)
            if pattern.fullmatch(name)
        }
        self._sized = bool({"criteria", "points"} & self._fields.keys())
        worded = [self._names[i] for kind in ("story", "title") for i in self._fields.get(kind, ())]
        self._of_stories = any("story" in name.lower() for name in worded) or (
            any(name.lower() in ("title", "summary") for name in worded) and self._sized
        )
        keys = (text for row in rows for text in self._texts(row, "id"))
        self._keyed = keyed_rows and any(not _COVERED_ID.match(key) for key in keys)
        # Each row that counts its stories is an epic.
        self._of_epics = "epic" in self._fields and any(map(_STORIES.fullmatch, self._names))
        self._of_stories = (self._of_stories or self._keyed) and not self._of_epics
        self._of_stories = self._of_stories or any(map(self._is_typed_story, rows))
        self._covered = {i for i, name in enumerate(self._names) if _COVERED.fullmatch(name)}
        self._is_coverage = not self._sized and any(map(self._maps_requirement, rows))
        self._work = [i for i, name in enumerate(self._names) if _WORK.fullmatch(name)]
        if self._of_stories and not (self._is_coverage or "title" in self._fields):
            # As in Confluence's template.
            self._fields["title"] = [
                i for i, n in enumerate(self._names) if n.lower() == "requirement"
            ]

    def _maps_requirement(self, row: Row) -> bool:
        """Whether a row is about a requirement, and only points to the stories that cover it."""
        stories = [*map(_cell_name, self._texts(row, "story"))]
        if any(name.sentence for name in stories):
            return False
        pointing = any(name.ref for name in stories) or self._bare_ids(row)
        return bool(_COVERED_ID.match(row.cells[0].text) or (0 in self._covered and pointing))

    def _bare_ids(self, row: Row) -> list[Name]:
        """What a "Story" column names, where it holds ids in place of text."""
        return [name for text in self._texts(row, "story") for name in names.only_ids(text)]

    def _texts(self, row: Row, field: labels.Field) -> list[str]:
        return [text for i in self._fields.get(field, ()) if (text := row.cells[i].text)]

    def is_struck(self, row: Row) -> bool:
        """Whether a cell that names the row's story or epic is struck through."""
        filled = {index for index, cell in enumerate(row.cells) if cell.text}
        title, story, key = (self._fields.get(kind, ()) for kind in ("title", "story", "id"))
        worded = map(filled.intersection, (title, story, self._clauses.values()))
        return any(_is_struck(row.cells[i]) for i in (*key, *next(filter(None, worded), filled)))

    def _kind(self, row: Row) -> str:
        return row.cells[self._type].text.lower() if self._type is not None else ""

    def epic(self, row: Row) -> Name | None:
        """The epic that a row opens: by its type, by its id, or as a divider across the table."""
        first, *rest = [cell.text for cell in row.cells if cell.text] or [""]
        named = [text for text in self._texts(row, "epic") if text != first]
        title = next(iter([*self._texts(row, "title"), *named, *self._texts(row, "story")]), "")
        if self._kind(row) == "epic" and title:
            written = "".join(self._texts(row, "id")[:1])
            return Name(title, names.ref(written) or None, written)
        name = names.epic_name(first, by_id=True)
        if name and not rest:
            return name
        listed = name and (named or self._of_epics) and not self.story(row)
        keyed = [first] == self._texts(row, "id")[:1] or listed
        return replace(name, title=title) if name and title and keyed else None

    def story(self, row: Row) -> RowStory | None:
        """The story in a row, if it holds one."""
        bare_ids = self._bare_ids(row)
        if not self._headed or len(bare_ids) > 1:
            return None
        texts = [text for text in self._texts(row, "story") if not names.only_ids(text)]
        worded = [*map(_cell_name, self._texts(row, "title") + texts)]
        name = self._name(row, bare_ids, worded)
        feature = "" if name.title or name.sentence else self._feature(row, name)
        name = replace(name, title=name.title or feature)
        titled = name.title and (self._of_stories or feature or self._is_typed_story(row))
        if is_total(name.title or row.cells[0].text):
            return None
        if not (name.sentence or name.labelled or bare_ids or titled):
            return None
        grouping = name.counted or _FEATURE_ID.match(name.written)
        refers = not name.sentence and (
            self._is_coverage
            or (not name.title and (self._covered or not name.labelled))
            or (feature and grouping and not (bare_ids or self._keyed))
            # Its first column is about something else, such as a screen or a goal.
            or (bare_ids and not (worded or self._sized or names.only_ids(row.cells[0].text)))
        )
        return RowStory(name, self._details(row, worded), bool(refers))

    def _is_typed_story(self, row: Row) -> bool:
        return self._kind(row) in ("story", "user story")

    def _name(self, row: Row, bare_ids: list[Name], worded: list[Name]) -> Name:
        """`worded` are the cells of its title and story columns."""
        cells = [cell.text for cell in row.cells]
        others = {i for kind in ("criteria", "epic", "other") for i in self._fields.get(kind, ())}
        rest = {i: names.story_name(text) for i, text in enumerate(cells) if i not in others}
        told = (name.sentence for name in [*worded, *rest.values()] if name.sentence)
        sentence = next(told, "") or self._joined(cells)
        key = self._id(row, [*bare_ids, *worded, *list(rest.values())[:1]])
        title = next((name.title for name in worded if name.title), "")
        if not title and key.labelled and not sentence:
            unused = (name for i, name in rest.items() if i not in self._covered)
            title = next((name.title for name in unused if name.title), "")
        if sentence and not self._texts(row, "title") and not any(n.sentence for n in worded):
            title = title if self._of_stories else ""
        return replace(key, title=title, sentence=sentence, tags="")

    def _feature(self, row: Row, key: Name) -> str:
        """A column like "Feature" or "Task" is the title of a row with an id and an estimate."""
        usable = self._keyed or (key.ref and (self._sized or self._bare_ids(row)))
        return row.cells[self._work[0]].text if usable and self._work else ""

    def _details(self, row: Row, worded: list[Name]) -> Details:
        details = Details(sentence_line=row.line, criteria=self._criteria(row))
        tags = " ".join(name.tags for name in worded)
        points = (row.cells[index] for index in self._fields.get("points", ()))
        stated = (cell.text for cell in points if cell.text and not _is_struck(cell))
        details.estimate = next(stated, estimates.stated_points(tags))
        # A first column groups the rows, and names each group once, as merged cells would.
        grouped = 0 in self._fields.get("epic", ())
        *_, self._epic_above = self._epic_above if grouped else "", *self._texts(row, "epic")
        if self._epic_above:
            details.labels["epic"] = self._epic_above
        return details

    def only_criteria(self, row: Row) -> list[str]:
        """The criteria of a row that holds nothing else, and so goes on from the row above."""
        filled = {index for index, cell in enumerate(row.cells) if cell.text}
        return self._criteria(row) if filled <= set(self._fields.get("criteria", ())) else []

    def _criteria(self, row: Row) -> list[str]:
        criteria = Criteria()
        for index in self._fields.get("criteria", ()):
            for line in row.cells[index].lines:
                criteria.add_part("" if line.struck else plain_text([line]))
        return criteria.texts()

    def _id(self, row: Row, read: list[Name]) -> Name:
        keys = [
            next(iter(names.only_ids(text)), None) or names.story_name(text, prominent=True)
            for text in self._texts(row, "id")
        ]
        return min((n for n in keys + read if n.ref), key=lambda n: n.counted, default=Name(""))

    def _joined(self, cells: list[str]) -> str:
        """The sentence of a table that has a column for each of its clauses."""
        parts = {lead: cells[index] for lead, index in self._clauses.items() if cells[index]}
        if not {"As a", "I want"} <= parts.keys():
            return ""
        literal = sentences.CLAUSE.match(self._names[self._clauses["I want"]])
        if not literal and "so that" not in parts:
            return ""
        for lead, text in parts.items():
            header = self._names[self._clauses[lead]]
            typed = _LEAD.match(header) if sentences.CLAUSE.match(header) else None
            words = typed.group().strip() if typed else lead
            words = words[0].lower() + words[1:] if lead == "so that" else words
            parts[lead] = text if _is_led(lead, text) else f"{words} {text}"
        role, *wish = parts.values()
        return f"{role.rstrip(',')}, {' '.join(wish)}"


def _cell_name(text: str) -> Name:
    """In a cell, "US-1 Pay" needs no separator."""
    name = names.story_name(text, prominent=True)
    return name if name.labelled else names.story_name(text)


def is_total(text: str) -> bool:
    return bool(_TOTAL.match(text))


def record_id(row: Row) -> Name | None:
    """The id in a row like `ID | US-1`, of a story whose fields run down a table."""
    if len(row.cells) != 2 or labels.field(row.cells[0].text) != ("id", ""):
        return None
    name = names.story_name(row.cells[1].text, prominent=True)
    return name if name.ref else None


def _is_struck(cell: Cell) -> bool:
    return all(line.struck for line in cell.lines)


def _is_led(lead: str, text: str) -> bool:
    """Whether a cell begins with its column's words already."""
    return bool(sentences.CLAUSE.match(text)) and text[:2].lower() == lead[:2].lower()


def row_text(header: Row, row: Row, title: str) -> list[Paragraph]:
    """A row as a story's text: a labelled paragraph for each cell that adds to its title."""
    return [
        _labelled(label.text, cell, row.line)
        for label, cell in zip(header.cells, row.cells, strict=True)
        if cell.text and (cell.text != title or sentences.is_sentence(title))
    ]


def _labelled(label: str, cell: Cell, line: int) -> Paragraph:
    if not label:
        return Paragraph(line, cell.lines)
    lead = Span(f"{label.rstrip(':')}:", ("strong",))
    if len(cell.lines) > 1:
        return Paragraph(line, (Line(line, (lead,)), *cell.lines))
    return Paragraph(line, (Line(line, (lead, Span(" "), *cell.lines[0].spans)),))
