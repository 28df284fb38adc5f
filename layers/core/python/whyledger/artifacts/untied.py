"""References in a person's text that mean another project's decision.

A reference that is wrongly untied lets outdated text through, so one in doubt stays tied.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from whyledger import references
from whyledger.documents.outline import Place
from whyledger.documents.restatements import terms

_REF = references.pattern("D")
_ANY = re.compile(rf"(?<![\w-]){_REF}(?!\w)")
# A capital shows a name only where no sentence or label begins.
_NAME_BEFORE = re.compile(r"(?:[\w,] |\()([^\W\d_][\w&]*)[ /]$|([^\W\d_][\w&]*)['’]s $")
_PROJECT_AFTER = re.compile(r" (?:in|of|from) (?:the )?([^\W\d_][\w& ]{0,60}?) project\b")
_DEFINED = re.compile(rf"\W{{0,3}}(?P<ref>{_REF})[\s:|.)\]—–-]*(?P<words>.*)")
_LIST_TITLE = re.compile(r"\W*(?:[\w#]+\W+){0,3}decisions?\b.{0,60}", re.IGNORECASE)
_REASON = re.compile(r"\b(?:why|reason|rationale|because)\b", re.IGNORECASE)
_NO_NAME = frozenset(
    """adr also cf constraint constraints decision decisions implements our per ref replaces rule
    see supersedes this today was""".split()  # noqa: SIM905
)


def named_otherwise(place: Place, number: int, own_words: str, projects: Sequence[str]) -> bool:
    """Whether each reference to `number` here comes with another name, as in "Billing D-1".

    `own_words` are this project's name and wording, and `projects` the person's other projects.
    """
    own = {*re.findall(r"[\w&]+", own_words.casefold()), *_NO_NAME}

    def is_named(found: re.Match[str]) -> bool:
        before, after = place.text[: found.start()][-300:], place.text[found.end() :]
        for name in map(re.escape, projects):
            leads = re.search(rf"(?<!\w){name}(?:['’]s)?[ /]$", before, re.IGNORECASE)
            if leads or re.match(rf" (?:in|of|from) (?:the )?{name}(?!\w)", after):
                return True
        named = _PROJECT_AFTER.match(after) or (
            not place.is_heading and _NAME_BEFORE.search(before)
        )
        name = (named[1] or named[2]) if named else ""
        return name[:1].isupper() and name.casefold().split()[0] not in own

    uses = [x for x in _ANY.finditer(place.text) if references.numbers("D", x[0]) == [number]]
    return bool(uses) and all(map(is_named, uses))


def described_otherwise(places: Sequence[Place], summaries: Mapping[int, str]) -> set[int]:
    """The numbers that the text's own list of decisions gives to other decisions."""
    alike: dict[int, bool] = {}
    for number, description in _definitions(places):
        theirs = terms(_REASON.split(description)[0]).words
        if theirs and (ours := terms(summaries.get(number, "")).words):
            shared = len(theirs & ours) / min(len(theirs), len(ours))
            alike[number] = alike.get(number, False) or shared >= 1 / 2
    return {number for number, is_alike in alike.items() if not is_alike}


def _definitions(places: Sequence[Place]) -> Iterator[tuple[int, str]]:
    """Headings that begin with a reference, and entries under a title like "Decision log"."""
    in_list = False
    for place, following in pairwise([*places, None]):
        assert place is not None
        if defined := _DEFINED.match(place.text):
            below = following.text if following and place.is_heading else ""
            if in_list or place.in_appendix or place.is_heading:
                yield references.numbers("D", defined["ref"])[0], defined["words"] or below
        elif place.is_heading:
            in_list = bool(_LIST_TITLE.fullmatch(place.text))
        elif not (in_list or place.cited):
            # A table that begins with a column "Decision" maps references to something else.
            is_key_column = re.match(r"decisions? \|", place.text, re.IGNORECASE)
            in_list = (
                bool(_LIST_TITLE.fullmatch(place.text))
                and not is_key_column
                and ("|" in place.text or place.text.endswith(":"))
            )
