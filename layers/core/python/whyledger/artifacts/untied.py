"""References in a person's text that do not mean this project's decision of that number."""

import re
from collections.abc import Iterable, Mapping

from whyledger import references
from whyledger.documents.outline import Place
from whyledger.documents.restatements import terms

_REF = references.pattern("D")
_NAMED = re.compile(rf"(?<![\w-])(?P<name>[^\W\d_][\w&-]*)(?:['’]s)?[ /](?P<ref>{_REF})(?!\w)")
_DEFINED = re.compile(rf"\W{{0,3}}(?P<ref>{_REF})(?P<mark>\s*[:|.)\]—–-]\s*|\s+)(?P<words>.+)")
_REASON = re.compile(r"\b(?:why|reason|rationale|because)\b", re.IGNORECASE)
# Words that stand before a reference at the start of a sentence or a label, and name nothing.
_ORDINARY = frozenset(
    [
        "about",
        "according",
        "adr",
        "after",
        "against",
        "also",
        "although",
        "and",
        "apply",
        "applies",
        "as",
        "at",
        "based",
        "because",
        "before",
        "both",
        "but",
        "by",
        "cf",
        "cites",
        "constraint",
        "covers",
        "decided",
        "decision",
        "decisions",
        "despite",
        "follow",
        "following",
        "follows",
        "for",
        "from",
        "given",
        "if",
        "implement",
        "implements",
        "in",
        "including",
        "like",
        "meets",
        "note",
        "of",
        "on",
        "once",
        "only",
        "or",
        "our",
        "per",
        "ref",
        "reference",
        "references",
        "reflects",
        "related",
        "replace",
        "replaced",
        "replaces",
        "replacing",
        "requires",
        "rule",
        "satisfies",
        "see",
        "since",
        "so",
        "source",
        "superseded",
        "supersedes",
        "supports",
        "that",
        "the",
        "then",
        "this",
        "though",
        "to",
        "under",
        "unless",
        "unlike",
        "until",
        "use",
        "uses",
        "via",
        "vs",
        "was",
        "when",
        "where",
        "whereas",
        "while",
        "why",
        "with",
        "without",
    ]
)


def named_otherwise(text: str, own_words: Mapping[int, str], projects: Iterable[str]) -> set[int]:
    """The numbers that stand after another name, as in "Billing D-1".

    `own_words` gives this project's name and wording for each number, and `projects` the names of
    the person's other projects, which count in any letter case.
    """
    others, found = {name.casefold().split()[-1] for name in projects}, set()
    for each in _NAMED.finditer(text):
        name, (number, *_) = each["name"], references.numbers("D", each["ref"])
        word = name.casefold()
        is_name = word in others or (name[0].isupper() and word not in _ORDINARY)
        own = re.findall(r"[\w&-]+", own_words.get(number, "").casefold())
        is_reference = re.fullmatch(r"[a-z]+-\d+", word)
        if is_name and not is_reference and (word in others or word not in own):
            found.add(number)
    return found


def described_otherwise(places: Iterable[Place], summaries: Mapping[int, str]) -> set[int]:
    """The numbers that the text's own list of decisions gives to other decisions."""
    alike: dict[int, bool] = {}
    for place in places:
        defined = _DEFINED.match(place.text)
        if not defined or not (place.in_appendix or place.is_entry or defined["mark"].strip()):
            continue
        number, *_ = references.numbers("D", defined["ref"])
        theirs = terms(_REASON.split(defined["words"])[0]).words
        if theirs and (ours := terms(summaries.get(number, "")).words):
            shared = len(theirs & ours) / min(len(theirs), len(ours))
            alike[number] = alike.get(number, False) or shared >= 1 / 2
    return {number for number, is_alike in alike.items() if not is_alike}
