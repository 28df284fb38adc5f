"""The ways in which one line names a speaker or a time."""

import re
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files

_CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?)?"
_DAY = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|Today|Yesterday),? (?:at |- )?"
_SPOKEN = r"(?:\d+ hours? )?\d+ minutes?(?: \d+ seconds?)?"  # as copied from Teams
_STAMP = (
    rf"@?[\[(]?(?:(?:{_DAY})?{_CLOCK}(?:\s?(?:-->|[-–])\s?{_CLOCK})?|{_SPOKEN}(?:{_CLOCK})?)[\])]?"
)
_PHONE = r"\+?\d[\d *]{7,18}\d"  # how a tool names somebody who dialled in
_NAME = rf"(?P<name>{_PHONE}|[^\W\d_][\w.'’()@&,/| \u0300-\u036f\u0900-\u0dff-]{{0,59}}?)"
_BEFORE = rf"(?:(?P<stamp>{_STAMP})\s{{1,4}}(?:[-–|]\s)?)"
_AFTER = rf"(?:\s{{1,8}}(?:[-–|•·]\s)?(?P<late>{_STAMP}))"
_LABELS = [
    re.compile(rf"{_BEFORE}?{_NAME}{_AFTER}?\s?(?:：|:(?![\d/:\\]))(?P<said>.*)"),
    re.compile(rf"{_BEFORE}?[\[<]{_NAME}[\]>]{_AFTER}?(?::|\s|$)(?P<said>.*)"),
]
_HEADERS = [
    re.compile(rf"\[?{_NAME}\]?:?{_AFTER}:?"),
    re.compile(rf"{_BEFORE}{_NAME}"),
    re.compile(rf"{_NAME}{_AFTER}\s+(?P<said>\S.*)"),
    re.compile(rf"{_NAME}\t(?P<said>[^\t]+)"),
]
_DASHED = re.compile(rf"{_BEFORE}?{_NAME}{_AFTER}?\s(?:[-–—]|--)\s(?P<said>.*)")
# Most lines have none of these, and trying each form is slow.
_MAY_LABEL = re.compile(r"[:：\]>]")
_MAY_DASH = re.compile(r"[-–—]\s")
_MAY_HEAD = re.compile(r"\d:\d|\d minute|\t")
_STAMP_ALONE = re.compile(_STAMP)
_FIELD_WORDS = frozenset(files(__package__).joinpath("field_words.txt").read_text("utf-8").split())
_PARTICLES = frozenset(
    {
        "al",
        "bin",
        "da",
        "de",
        "del",
        "den",
        "der",
        "di",
        "dos",
        "du",
        "el",
        "la",
        "le",
        "of",
        "van",
        "von",
        "y",
    }
)
# "Product Owner", "Conference Room" and "Sam Price" end in a field's word, and speak.
_ALSO_ENDS_NAMES = re.compile("a|ai|chair|day|driver|link|no|owner|price|reviewer|room|rule|to")
_ROLE = re.compile("author|chair|driver|facilitator|organi[sz]er|presenter|reviewer", re.IGNORECASE)
_NUMBERED_PERSON = re.compile(
    r"(?:speaker|spk|participant|person|guest|user|caller|interviewee|interviewer|customer|room"
    r"|engineer|s|p)[ _-]?(?:\d{1,3}|[A-Z])",
    re.IGNORECASE,
)
_TOPIC = re.compile(r"[a-z]{3}(?:ing|[ts]ion|ment|[il]ity|ness|mance|ics|isation)s?$")
_TIMED = re.compile(r"(?=\[|\d+:\d\d:)\[?(\d+:\d\d(?::\d\d)?)[\d:.,> -]{0,30}\]?\s+(\S.*)")
_NOBODY = re.compile(r"(?:unknown|unidentified)(?: speaker| user| participant)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    said: str = ""
    stamp: str = ""
    bracketed: bool = False
    stamp_first: bool = False


def label_of(line: str) -> Label | None:
    """`Name: words` or `[Name] words`, perhaps with a time. The name may be anybody or anything."""
    return _first(_LABELS, line) if _MAY_LABEL.search(line, 0, 150) else None


def dashed(line: str) -> Label | None:
    """`Name - words`, which lists of terms and tasks have too."""
    found = _first([_DASHED], line) if _MAY_DASH.search(line, 0, 100) else None
    return found if found and is_name(found.name) and not is_stamp(found.said) else None


def header_of(line: str) -> Label | None:
    """`Name 0:05` or `0:05 Name`, as tools put it above a turn or before its words."""
    found = _first(_HEADERS, line) if _MAY_HEAD.search(line, 0, 100) else None
    return found if found and (not found.said or is_name(found.name)) else None


def _first(forms: list[re.Pattern[str]], line: str) -> Label | None:
    found = next(filter(None, (form.fullmatch(line) for form in forms)), None)
    if found is None or found["name"].count("(") > found["name"].count(")"):
        return None
    parts = found.groupdict("")
    return Label(
        name=" ".join(parts["name"].split()),
        said=parts.get("said", "").strip(),
        stamp=parts.get("stamp") or parts.get("late", ""),
        bracketed=line[: found.start("name")].endswith(("[", "<")),
        stamp_first=bool(parts.get("stamp")),
    )


def is_field(label: str) -> bool:
    """What notes and documents put before a colon: "Note", "Next steps", "Key Decision 2"."""
    if _NUMBERED_PERSON.fullmatch(label):
        return False
    words = re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", label.partition("(")[0].casefold())
    known = [word in _FIELD_WORDS for word in words]
    is_person = len(words) > 1 and _ALSO_ENDS_NAMES.fullmatch(words[-1])
    return bool(known) and (all(known) or (known[-1] and not is_person))


def is_name(label: str) -> bool:
    """One word, or a few with capitals: "Head of Sales (guest)", and not "The catch is"."""
    if _NUMBERED_PERSON.fullmatch(label) or re.fullmatch(_PHONE, label):
        return True
    bare = re.split(r"[(|]| - ", label)[0]
    words = [word for word in bare.split() if word not in _PARTICLES]
    if is_field(label) or (is_field(bare) and not is_role(bare)) or not words:
        return False
    if re.search(r"\d", bare) and "@" not in bare:
        return False
    return len(words) == 1 or (len(words) <= 5 and not any(word.islower() for word in words))


def is_lone_name(text: str) -> bool:
    return len(text) < 60 and text[-1] not in ".!?," and is_name(text.rstrip(":"))


def is_role(label: str) -> bool:
    """A field when a name follows it, as in "Chair: Ana", and otherwise perhaps a speaker."""
    return bool(_ROLE.fullmatch(label))


def is_topic(label: str) -> bool:
    """By its ending: "Onboarding", "Data Retention"."""
    return bool(_TOPIC.search(label))


def timed_words(line: str) -> tuple[str, str] | None:
    """The time into a recording that opens a line, and the words after it."""
    found = _TIMED.fullmatch(line)
    return (found[1], found[2]) if found else None


def is_into_recording(stamp: str) -> bool:
    """As against a time in an agenda: it has seconds, or is in the first minute."""
    return bool(re.search(r"^\W*0?0:|:\d\d:\d\d", stamp))


def is_nobody(name: str) -> bool:
    return bool(_NOBODY.fullmatch(name))


def is_stamp(line: str) -> bool:
    return (":" in line[:40] and bool(_STAMP_ALONE.fullmatch(line))) or _is_spoken(line)


def _is_spoken(line: str) -> bool:
    return bool(re.fullmatch(_SPOKEN, line)) and "second" in line


def time_of(stamp: str) -> timedelta | None:
    """A time into a recording, or with AM or PM into the day."""
    clock = re.search(r"(?<![\d:])(\d+):(\d+)(?::(\d+))?[.,\d]*\s?([ap](?=\.?m))?", stamp, re.I)
    if clock is None:
        spoken = {
            f"{unit}s": int(n) for n, unit in re.findall(r"(\d{1,4}) (hour|minute|second)", stamp)
        }
        return timedelta(**spoken) if spoken else None
    first, second, third = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    if clock[4]:
        first = first % 12 + 12 * (clock[4].lower() == "p")
    elif clock[3] is None:
        first, second, third = 0, first, second
    return timedelta(hours=first, minutes=second, seconds=third)
