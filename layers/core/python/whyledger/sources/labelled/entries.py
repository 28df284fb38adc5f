"""One labelled decision, read from the parts that belong to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from whyledger import limits
from whyledger.ledger.decisions import Kind
from whyledger.search import quotation, wording
from whyledger.sources.labelled import labels, options, statements
from whyledger.sources.labelled.labels import Label, Standing
from whyledger.sources.labelled.outline import Part

_REASON_CHARS = 2_000
_CONTEXT_CHARS = 600
_NUMBERED = re.compile(
    r"""\W{0,3}(?:(?i:(?:architectur\w+\ )?decision(?:\ record)?|adr|dr|dec|d)[\ _#-]{0,2}
            (?P<named>\d{1,5})\b(?!-\d)\]?|(?P<bare>\d{1,5})(?:[.:)]|\ [-–—])(?=\ )
        |(?P<padded>0\d{2,4})\b
        |(?i:adr|(?:architectur\w+\ )?decision\ record)(?:\]|\ ?[:–—-]))[\s.:–—-]*""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"(?:^\W*|[,&] ?|\band |#|\b[A-Za-z]{1,8}[ _-]?)(\d{1,5})\b(?![-/.]\d)")
_TITLE = re.compile(r"(?<=\d)[.:] .*")  # as it follows the number of a record
_OPEN_CHOICE = re.compile(r"\b(?:or|vs|versus|between|whether)\b|\?$", re.IGNORECASE)
_SUPERSEDES = re.compile(r"\b(?:super[sc]edes|replaces)\b:?([^;\n]*)", re.IGNORECASE)
_SUPERSEDED_BY = re.compile(r"\b(?:super[sc]eded|replaced)\b[^;\n]{0,30}?\bby\b:?([^;\n]*)", re.I)


@dataclass(frozen=True)
class Reference:
    """How one record names another."""

    number: int | None = None
    file: str | None = None


@dataclass(frozen=True)
class Labelled:
    summary: str
    quote: str
    standing: Standing = "accepted"
    kind: Kind = "decision"
    reasoning: str | None = None
    rejected_options: Sequence[str] = ()
    dissent: Sequence[str] = ()
    date: str | None = None
    """As it is written, if it has one of its own."""
    decided_by: str | None = None
    scope: str | None = None
    tags: Sequence[str] = ()
    number: int | None = None
    supersedes: Sequence[Reference] = ()
    superseded_by: Sequence[Reference] = ()
    is_record: bool = False
    """It is the whole source."""
    text: str = ""
    """Of an entry among other text: all of it, with its labels."""
    is_section: bool = False


@dataclass(frozen=True)
class Fields:
    parts: Sequence[Part]

    def all(self, *wanted: Label) -> list[Part]:
        """In the order of the labels."""
        return [part for label in wanted for part in self.parts if part.label == label]

    def lines(self, *wanted: Label) -> list[str]:
        """Of the first such field that says something."""
        said = (
            [x for x in part.lines() if not labels.says_nothing(x)] for part in self.all(*wanted)
        )
        return next(filter(None, said), [])

    def line(self, *wanted: Label) -> str:
        return next(iter(self.lines(*wanted)), "")


def numbered(title: str) -> tuple[int | None, str]:
    """The number and the words of "ADR-7: Charge per night"."""
    found = _NUMBERED.match(title)
    if found is None:
        return None, title
    digits = found["named"] or found["bare"] or found["padded"]
    return int(digits) if digits else None, title[found.end() :]


def title_of(part: Part) -> str:
    """A heading with its number, but without a label such as "Decision:"."""
    return part.whole if re.search(r"\d", part.name) else part.text


def read(stated: Part, fields: Fields, title: str = "", *, is_formal: bool) -> Labelled | None:
    """A formal entry is a record or a section of a log: it has a title, and may run to pages."""
    number, title = numbered(title)
    listed = [x for part in fields.all("options", "comparison")[:1] for x in options.listed(part)]
    others = [x for part in fields.all("alternatives") for x in options.listed(part)]
    lines, dissent = _own_lines(stated), fields.lines("dissent")
    choice = next(
        (x for x in (stated, *stated.below(), *fields.parts) if x.label == "choice"), None
    )
    if y := statements.y_statement(" ".join(stated.lines())):
        quote, taken, reason = y.text, y.choice, y.reason
        summary, others = _titled(title or y.context, taken), options.in_line(y.others)
    elif choice and choice.lines():
        quote = choice.whole if choice.text else choice.lines()[0]
        taken, reason = statements.chosen(choice.lines()[0])
        reason = reason or _listed_reason(choice.lines())
        topic = title or (stated.text if stated is not choice else "")
        summary = _titled(topic, options.named(taken, listed or others))
    elif lines:
        quote = lines[0]
        first, against = statements.without_dissent(quote)
        dissent += against
        taken, reason = _stated([first, *lines[1:]], is_formal=is_formal)
        summary = statements.as_summary(_standing_alone(taken, title, listed or others))
    else:
        return None
    if labels.says_nothing(taken) or labels.is_status(taken) or taken.endswith("?"):
        return None
    status = "\n".join(line for part in fields.all("status")[:1] for line in _status_lines(part))
    superseded_by = _references(fields, "superseded_by", _SUPERSEDED_BY)
    in_status = re.match(r".*\b(?:19|20)\d\d\b.*", status)
    return Labelled(
        summary=summary,
        quote=statements.shortened(quote, limits.SUMMARY_CHARS),
        standing=_standing(stated, status, superseded_by),
        kind="constraint" if fields.line("kind").casefold() == "constraint" else "decision",
        reasoning=_reasoning(reason, fields, is_formal=is_formal),
        rejected_options=options.rejected(listed, taken, with_choice=True)
        or options.rejected(others, taken, with_choice=False),
        dissent=[statements.shortened(each, _REASON_CHARS) for each in dissent],
        date=fields.line("date") or (in_status[0] if in_status else None),
        decided_by=_names(fields.lines("deciders", "owner")),
        scope=scope if re.fullmatch("[a-z_]{1,40}", scope := fields.line("scope")) else None,
        tags=re.findall(r"[^\s,#][^,#]*", ", ".join(fields.lines("tags"))),
        number=number or next((int(x) for x in re.findall(r"\d{1,5}", fields.line("id"))), None),
        supersedes=_references(fields, "supersedes", _SUPERSEDES),
        superseded_by=superseded_by,
    )


def _own_lines(stated: Part) -> list[str]:
    """Its words, without the fields and the subheadings below it."""
    below = (x for x in stated.children if x.label in (None, "decision") and x.form != "row")
    inner = [line for x in below for line in _own_lines(x)[x.form == "heading" and not x.label :]]
    return [stated.text, *inner] if stated.text else inner


def _stated(lines: list[str], *, is_formal: bool) -> tuple[str, str]:
    """What was decided and why. An opening that ends in a colon goes on in the lines below."""
    text, reason = statements.without_reason(lines[0])
    first, *more = statements.sentences(text) or [""]
    if is_formal and more:
        # The "because" of a later sentence may be about something else, so it keeps its subject.
        is_its_own = re.fullmatch("(?:This|That) is", more[-1])
        return first, reason if is_its_own or not reason else lines[0][text.rindex(more[-1]) :]
    if text.endswith(":"):
        text = f"{text} {'; '.join(line.rstrip('.;,') for line in lines[1:])}"
    return text, reason or _listed_reason(lines)


def _listed_reason(lines: list[str]) -> str:
    """The lines below one that ends in "because"."""
    return "\n".join(lines[1:]) if lines[0].rstrip(":,").endswith("because") else ""


def _standing_alone(taken: str, title: str, listed: Sequence[options.Option]) -> str:
    """A statement that is too long gives way to the title, and one of a word or two joins it."""
    taken = options.named(taken.rstrip("."), listed)
    if title and len(taken) > statements.SUMMARY_CHARS:
        return title
    return _titled(title, taken) if len(taken.split()) <= 3 else taken


def _titled(title: str, choice: str) -> str:
    if not title or quotation.mentions(title, choice):
        return choice[: limits.SUMMARY_CHARS]
    if quotation.is_quoted(choice, title) and not _OPEN_CHOICE.search(title):
        return statements.as_summary(title)
    return statements.as_summary(f"{title}{'' if title.endswith('?') else ':'} {choice}")


def _reasoning(given: str, fields: Fields, *, is_formal: bool) -> str | None:
    """Where a record gives no reason of its own, its drivers or context stand in, so labelled."""
    said = [each for each in (given, *fields.lines("reason")) if not labels.says_nothing(each)]
    if said:
        return "\n".join(dict.fromkeys([statements.capitalised(said[0]), *said[1:]]))[
            : limits.MESSAGE_CHARS
        ]
    for part in fields.all("drivers", "context") if is_formal else []:
        if lines := Fields([part]).lines("drivers", "context"):
            text = " ".join(x if x[-1] in ".?!:" else f"{x}." for x in lines)
            return f"{str(part.label).capitalize()}: {statements.shortened(text, _CONTEXT_CHARS)}"
    return None


def _status_lines(status: Part) -> list[str]:
    """Its first line, and any later one that opens with a status."""
    inner = [each for each in status.below() if each.label in (None, "status", "superseded_by")]
    lines = [each.text for each in (status, *inner) if each.text and not each.struck]
    return lines[:1] + [x for x in lines[1:] if any(map(labels.is_status, x.split()[:2]))]


def _standing(stated: Part, status: str, superseded_by: Sequence[Reference]) -> Standing:
    said = labels.standing_of(status) or ("undecided" if stated.unticked else "accepted")
    return "superseded" if stated.struck or (superseded_by and said == "accepted") else said


def _references(fields: Fields, label: Label, in_status: re.Pattern[str]) -> list[Reference]:
    """From a field of its own, or from the status. To replace a part is not to supersede."""
    said = [(x, x.text) for part in fields.all(label) for x in (part, *part.below())]
    for part in (x for status in fields.all("status") for x in (status, *status.below())):
        if found := in_status.search(part.whole):
            said.append((part, found[1]))
    references: list[Reference] = []
    for part, text in said:
        remarks = _TITLE.sub("", part.whole) if part.files else part.whole
        if labels.says_nothing(text) or labels.is_partial(remarks):
            continue
        bare = re.sub(r"\(.*?\)", "", _TITLE.sub("", text))
        numbers = [int(each) for each in _NUMBER.findall(bare)]
        files = [file_name(each) for each in part.files] or [file_name(text)] * (not numbers)
        if len(files) == len(numbers):
            references += map(Reference, numbers, files)
        else:
            references += [*map(Reference, numbers)] or [Reference(file=each) for each in files]
    return list(dict.fromkeys(references))


def file_name(path: str) -> str:
    """Without its folder and ending, and in the same form however it is spelt."""
    name = re.sub(r"\.\w{2,8}$", "", re.split(r"[/\\]", unquote(path).strip())[-1])
    return wording.plain(name.replace("_", " "))


def _names(lines: Sequence[str]) -> str | None:
    return statements.shortened(", ".join(lines), limits.TITLE_CHARS).rstrip(".") or None
