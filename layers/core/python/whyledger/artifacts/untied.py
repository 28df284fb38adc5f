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
_WORD_BEFORE = re.compile(r"(?<![\w&-])([^\W\d_][\w&]*)(?:['’]s)?(?: decision)?[ /]$")
_PROJECT_AFTER = re.compile(r" (?:in|of|from) (?:the )?([^\W\d_][\w& ]{0,60}?) project\b")
_DEFINED = re.compile(rf"\W{{0,3}}(?P<ref>{_REF})(?P<mark>[\s:|.)\]—–-]*)(?P<words>.*)")
_LIST_TITLE = re.compile(r"\W*(?:[\w#]+\W+){0,3}decisions?\b.{0,60}", re.IGNORECASE)
_REASON = re.compile(r"\b(?:why|reason|rationale|because)\b", re.IGNORECASE)
# Words that have a capital only because they begin a sentence or a label. Verbs count in any form.
_NO_NAME = frozenset(
    """about above according adr after again against also although and apply as assume at based
    because before below both but by cf change check cite confirm consider constraint cover decide
    decision define despite do drop enforce ensure even except follow for from fulfil given hence
    here honor honour however if implement in include keep like link meet mind must need note now
    obey of on once only or our override per read recall ref refer reference reflect regard relate
    remember replace require respect review revisit rule satisfy see since so source still
    supersede support that the then therefore this though thus to today trace under unless unlike
    until update use verify via vs was when where whereas while why with without yet""".split()  # noqa: SIM905
)
_INFLECTION = re.compile(r"(?:ie[sd]|ing|e?[sd])$")


def named_otherwise(place: Place, number: int, own_words: str, projects: Sequence[str]) -> bool:
    """Whether each reference to `number` here comes with another name, as in "Billing D-1".

    `own_words` are this project's name and wording, and `projects` the person's other projects.
    """
    own = re.findall(r"[\w&]+", own_words.casefold())

    def is_named(found: re.Match[str]) -> bool:
        before, after = place.text[: found.start()][-300:], place.text[found.end() :]
        for name in map(re.escape, projects):
            leads = re.search(rf"(?<!\w){name}(?:['’]s)?[ /]$", before, re.IGNORECASE)
            if leads or re.match(rf" (?:in|of|from) (?:the )?{name}(?!\w)", after):
                return True
        # In a heading every word may have a capital.
        named = _PROJECT_AFTER.match(after) or (
            not place.is_heading and _WORD_BEFORE.search(before)
        )
        word = named[1].split()[0] if named else ""
        return word[:1].isupper() and word.casefold() not in own and _can_be_name(word.casefold())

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


def _can_be_name(word: str) -> bool:
    stem = _INFLECTION.sub("", word)
    return not word.endswith("ly") and _NO_NAME.isdisjoint({word, stem, f"{stem}e", f"{stem}y"})


def _definitions(places: Sequence[Place]) -> Iterator[tuple[int, str]]:
    """What the text says that each of its references stands for."""
    in_list = False
    for place, following in pairwise([*places, None]):
        assert place is not None
        if defined := _DEFINED.match(place.text):
            below = following.text if following and place.is_heading else ""
            words, mark = defined["words"] or below, defined["mark"].strip()
            is_listed = in_list or place.in_appendix or place.is_heading
            # "D-1 applies here too" goes on from the reference, and "D-1: Use Stripe" defines it.
            signs = is_listed + bool(mark and mark != "|") + words[:1].isupper()
            if signs > 1 or (is_listed and mark == "|"):
                yield references.numbers("D", defined["ref"])[0], words
        elif place.is_heading:
            in_list = bool(_LIST_TITLE.fullmatch(place.text))
        elif not (in_list or place.cited):
            # A table that begins with a column "Decision" maps references to something else.
            is_key_column = re.match(
                r"decisions? \| (?!summary|description)", place.text, re.IGNORECASE
            )
            in_list = (
                bool(_LIST_TITLE.fullmatch(place.text))
                and not is_key_column
                and ("|" in place.text or place.text.endswith(":"))
            )
