"""The options that a record lists, and which of them it turned down."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from whyledger import limits
from whyledger.search import quotation, wording
from whyledger.sources.labelled import statements
from whyledger.sources.labelled.labels import says_nothing
from whyledger.sources.labelled.outline import Part

_KEY = re.compile(
    r"(?:(?i:option|alternative|approach) #?(?P<word>\d\w?|[A-Z])\b|(?P<bare>\d|[A-Z])[.):] )"
    r"[\s.:)–—-]*"
)
_MARKED = re.compile(r"[(\[–—:-] ?(?:chosen|selected|accepted|adopted)\b(?! [a-z])|✅", re.I)
_REMARK = re.compile(r": | [-–—] | \(|\. |, ")
_CONTRAST = re.compile(r"\b(?:instead of|rather than|over|not|replac\w+|from)\b", re.IGNORECASE)
_OUTSIDE_BRACKETS = r"(?![^()]{0,200}\))"


@dataclass(frozen=True)
class Option:
    key: str
    """Its number or letter."""
    text: str
    is_marked: bool

    @property
    def name(self) -> str:
        return _REMARK.split(self.text)[0].rstrip(".")


def listed(part: Part) -> list[Option]:
    """Its subheadings, else its items or rows, else what its own line lists."""
    for form in ("heading", "caption", "item", "row"):
        found = [each for each in part.children if each.form == form and not each.label]
        if form == "item" and not found:
            found = [x for each in part.children for x in each.children if x.form == form]
        if found:
            return _options([_text(each) for each in found])
    paragraphs = [part.text] if part.text else [x.text for x in part.children if not x.label]
    return in_line(paragraphs[0]) if len(paragraphs) == 1 else _options(paragraphs)


def in_line(text: str) -> list[Option]:
    """Commas set options apart only if there is no semicolon and each is a few words."""
    pieces = re.split(rf";{_OUTSIDE_BRACKETS}", text)
    if len(pieces) == 1:
        by_comma = re.split(rf", {_OUTSIDE_BRACKETS}", text)
        goes_on = any(re.match("but|which|because|as|since|so", x) for x in by_comma[1:])
        if not goes_on and all(len(each.partition("(")[0].split()) <= 6 for each in by_comma):
            pieces = by_comma
    return _options([re.sub(r"^(?:and|or) ", "", each.strip()) for each in pieces])


def named(choice: str, options: Sequence[Option]) -> str:
    """The choice in words, if it is given as "Option B"."""
    key = _KEY.match(f"{choice} ")
    if key is None:
        return choice
    rest = choice[key.end() :].strip()
    return rest or next((each.name for each in options if each.key == _key(key)), choice)


def rejected(options: Sequence[Option], choice: str, *, with_choice: bool) -> list[str]:
    """All but the chosen one. If that is among them and cannot be told, none."""
    taken = _taken(options, choice)
    if with_choice and not taken:
        taken = _nearest(options, choice)
    left = [each.text for each in options if each not in taken] if taken or not with_choice else []
    return list(dict.fromkeys(left))[: limits.REJECTED_OPTIONS]


def _taken(options: Sequence[Option], choice: str) -> list[Option]:
    plain, affirmed = wording.plain(choice), _CONTRAST.split(choice)[0]
    keys = {_key(each) for each in _KEY.finditer(f"{affirmed} ") if each["word"]}
    mentioned = [each for each in options if quotation.is_quoted(each.name, affirmed)]
    return (
        [each for each in options if plain == wording.plain(each.text)]
        or [each for each in options if each.is_marked or plain == wording.plain(each.name)]
        or [each for each in options if each.key in keys]
        or sorted(mentioned, key=lambda each: -len(each.name))[:1]
    )


def _nearest(options: Sequence[Option], choice: str) -> list[Option]:
    """The one option that shares most of its words with the choice, if one stands out."""
    affirmed = _CONTRAST.split(choice)[0]
    shares = [
        max(wording.coverage(each.name, affirmed), wording.coverage(affirmed, each.text))
        for each in options
    ]
    best = max(shares, default=0)
    return [options[shares.index(best)]] if best >= 0.5 and shares.count(best) == 1 else []


def _text(part: Part) -> str:
    cells = [each.text for each in part.children if part.form == "row" and len(each.text) > 2]
    is_marked = any(re.fullmatch(r"\W*(?:chosen|selected)\W*", each, re.I) for each in cells)
    return cells[0] + " (chosen)" * is_marked if cells else part.text


def _options(texts: Sequence[str]) -> list[Option]:
    found = []
    for number, text in enumerate(texts, 1):
        key = _KEY.match(text)
        rest = (text[key.end() :] if key else text) or text
        if not says_nothing(rest):
            shown = statements.shortened(rest, statements.SUMMARY_CHARS).rstrip(" .:")
            found.append(
                Option(_key(key) if key else str(number), shown, bool(_MARKED.search(text)))
            )
    return found


def _key(found: re.Match[str]) -> str:
    return found["word"] or found["bare"]
