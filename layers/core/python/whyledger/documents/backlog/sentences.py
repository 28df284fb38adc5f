"""The "As a" sentence: how it is told from prose, where it ends, and its unfilled slots."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from whyledger.documents.backlog import criteria, labels
from whyledger.documents.backlog.typography import bare, pattern
from whyledger.documents.markdown.flat import Unit

_AS = r"as (?!of |soon |well |long |per |a result|an example|a rule|discussed|agreed|noted|shown)"
# "As a team, we agreed" reports what happened.
_PAST = r"we (?:(?!need)\w{1,20}ed|chose|had|were|did|made|met|took|thought)\b"
_WISH = rf"(?!{_PAST})(?:I|we)(?:['’](?:d|m|ll)\b| [a-z])"
_SENTENCE = pattern(
    rf"{_AS}(?:(?:an?|the|an?\(n\)|a/an) .{{1,160}}?|[^,.]{{1,60}}?)(?:(?:,|…|\.{{3}}) ?| ){_WISH}"
    rf"|{_AS}an? [^,.]{{1,60}}, (?:want|need|would like) "
    r"|in order to .{1,200}? as an? .{1,100}? I "
    r"|when .{1,200}? I (?:want|need) .{1,300}? so (?:that |I )"
)
_ROLE = pattern(rf"{_AS}.{{1,160}}?[ ,](?=(?:I|we)\b)")
_ONLY_ROLE = pattern(rf"({_AS}[^,.:…]{{1,60}})[ ,.:…]*")
_WISH_FIRST = pattern(_WISH)
_WANT = pattern(r"(?<!when )\b(?:I|we)(?: (?:want|need|can|would|should)|['’]d)\b")
CLAUSE = pattern(r"(?:I (?:want|need|can|would|should)|I['’]d|so that|so I|in order to|as an?)\b")

_SLOT = (
    r"(?:\[(?!gap\b|assumption\b)[^\[\]]{0,80}\]"
    r"|<[^<>]{1,80}>|\{\{?[^{}]{1,80}\}\}?|_{3,80}|\.{3}|…)"
)
_WHOLE_SLOT = pattern(rf"{_SLOT}\.?")
_SENTENCE_SLOT = pattern(
    rf"^as (?:an? |the |a/an |a\(n\) )?{_SLOT},? (?:I|we)\b"
    rf"|\bI (?:want|need|can|would like)(?: to)? {_SLOT}(?:,? so\b|\.?$)"
    rf"|\bso (?:that )?(?:I can )?{_SLOT}\.?$"
)
_FULL_LINE = 64  # characters


def is_sentence(text: str) -> bool:
    return bool(_SENTENCE.match(bare(text)))


def is_role(title: str, sentence: str) -> bool:
    """Whether a would-be title only says whose story it is."""
    role = _ROLE.match(sentence)
    words = role.group().casefold().strip(" ,").split() if role else []
    return " ".join(words[2:]) == title.casefold()


def without_role(sentence: str) -> str:
    return _ROLE.sub("", sentence, count=1) if _ROLE.match(sentence) else sentence


def is_unfilled(text: str) -> bool:
    """A template's slot in place of a title, a role, a wish or a reason."""
    return bool(_WHOLE_SLOT.fullmatch(text) or _SENTENCE_SLOT.search(text))


def is_wrapped(before: str, unit: Unit) -> bool:
    """Whether an editor, not the author, seems to have broken the line."""
    full = len(before) >= _FULL_LINE and not before.endswith((".", "!", "?", ":", ")"))
    return unit.wrapped and (full or before.endswith(","))


def _shared_role(units: Sequence[Unit], index: int) -> str:
    """The "As a rider" that stands once above a list of wishes, if this is one of them."""
    wishes = units[index].item
    if not (wishes and len(wishes.items) > 1 and _WISH_FIRST.match(units[index].text)):
        return ""
    first, second = (bisect_left(units, i.line, key=attrgetter("line")) for i in wishes.items[:2])
    several = all(
        _WISH_FIRST.match(unit.text) for unit in (units[first], *units[second : second + 1])
    )
    role = _ONLY_ROLE.fullmatch(bare(units[first - 1].text)) if first and several else None
    return role[1] if role else ""


def _is_second_wish(sentence: str, unit: Unit) -> bool:
    """Whether a list item wishes for something, where the sentence above has its wish already."""
    wishes = unit.item and _WANT.search(unit.text) and not unit.text.lower().startswith("so ")
    return bool(wishes and (_WANT.search(sentence) or is_sentence(sentence)))


def sentence_at(units: Sequence[Unit], index: int, text: str) -> tuple[str, int]:
    """`text` with the lines that finish its sentence, and how many those are."""
    role = _shared_role(units, index)
    parts = [f"{role}, {text}" if role else text]
    if CLAUSE.search(text) or bare(text)[:5].lower() == "when ":
        for at, unit in enumerate(units[index + 1 : index + 6], index + 1):
            clause = CLAUSE.match(unit.text)
            role_first = unit.text[:3].lower() == "as " and not text.lower().startswith("in order")
            if unit.kind != "text" or role_first or _shared_role(units, at):
                break
            if parts[-1].endswith((".", "!", "?")) or _is_second_wish(" ".join(parts), unit):
                break
            labelled = labels.PAIR.match(unit.text) or criteria.STEP.match(unit.text)
            plain = not (unit.item or unit.bold or labelled)
            finishes = " so that " in unit.text.lower() and not labels.field(unit.text)
            if not (clause or (plain and (finishes or is_wrapped(parts[-1], unit)))):
                break
            parts.append(unit.text)
    return " ".join(parts), len(parts) - 1
