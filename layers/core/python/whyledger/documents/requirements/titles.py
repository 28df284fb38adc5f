"""A short title for a requirement, made of its own words."""

import re
import textwrap

from whyledger.documents.backlog import sentences
from whyledger.documents.backlog.typography import bare, pattern
from whyledger.documents.marks import unmarked
from whyledger.documents.prose import CITATION, as_shown, plain

_SHORT, _LONG = 70, 160  # characters
_LEAST_WORDS = 3
_PLACEHOLDER = pattern(r" ?\[(?:gap|assumption):[^\[\]]*\]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[A-Z])[.!?] (?=[A-Z])")
_WISH = pattern(
    r"(?:as (?:an? |the )?(?P<who>.+?),? |when .+?,? )(?:I|we)"
    r"(?:['’]d like| (?:want|need|would like|can|should|must))(?: (?:to )?be able)?(?: to)? "
    r"(?P<wish>.+?)(?:,? (?:so|in order to|because) .*)?"
)
_ROLE = pattern(r"as an? [^,]{1,40}, ")
_SYSTEM = (
    r"(?:the )?(?:[\w-]+ )??(?:system|app|application|platform|product|software|service|tool|site"
    r"|website|portal|extension|plugin|bot)"
)
_MUST = r"(?:shall|must|should|will|needs to)"
_WHO = r"(?:(?!(?:that|which|who|if|when|so|no|only|not|never|nobody|and)\b)[\w'’/-]+ ){1,4}?"
_CONDITION = pattern(
    rf"(?P<word>when|if|while|where|once) (?P<condition>.+?)(?:,? then|,)? "
    rf"(?P<rest>{_SYSTEM} {_MUST} .+)"
)
_SUBJECT = pattern(
    rf"(?:(?:{_SYSTEM} (?:{_MUST} )?)?(?:allow|enable|permit)s? {_WHO}to "
    rf"|(?:{_SYSTEM} (?:{_MUST} )?provides? (?:{_WHO})?)?(?:the )?ability (?:for {_WHO})?to "
    rf"|{_WHO}(?:can|(?:{_MUST} be|is|are) able to) (?=[a-z])|{_SYSTEM} {_MUST} )"
    r"(?!(?:be|have|not|never|only|also|no)\b)"
)
_FORBIDDEN = pattern(rf"{_SYSTEM} {_MUST} (?P<word>not|never) (?!be\b)")
_OPENING = pattern(r"(?:when|if|upon|on|after|before|once|during|for|while) [^,]{1,50}, ")
_CLAUSES = [
    pattern(r",? (?:so that|in order to|because|including|such as) |; | [-–—] |—"),
    pattern(r" \(|: |,? (?:e\.g\.|which|using) "),
    pattern(r", |,? (?:and|or|but|with|when|while|if|via|based on|that|so|by|for|from|within) "),
]


def title_of(markdown: str, *, in_full: bool = False) -> str:
    """The action alone: "A skipper can book a berth" gives "Book a berth".

    With `in_full` it keeps the subject, and all that fits.
    """
    shown = as_shown(unmarked(markdown))
    words = _PLACEHOLDER.sub("…", CITATION.sub("", shown)).strip()
    words = _SENTENCE_END.split(words)[0].rstrip(" .:;,")
    if not in_full:
        words = _shortened(_action(words))
    if len(words) > (most := _LONG if in_full else _SHORT + 10):
        words = textwrap.wrap(words, most)[0].rstrip(" ,;:") + "…"
    if not any(map(str.isalnum, words)) or sentences.is_unfilled(words):
        return "[Gap: name this story]"
    return plain(words if markdown.startswith("`") else _capitalised(words))


def _action(words: str) -> str:
    if found := _WISH.fullmatch(bare(words)):
        wish = re.sub(rf"(?i)^(?:{_SYSTEM}|the (?:ability|option)) to (?!be\b)", "", found["wish"])
        if len(wish.split()) < _LEAST_WORDS and found["who"]:
            wish = f"{wish} ({found['who']})"
        return re.sub(r"^(?:an?|the) ", "", wish)
    if found := _ROLE.match(words):
        return words[found.end() :].removeprefix("I ")
    if found := _CONDITION.fullmatch(words):
        return f"{_action(found['rest'])} {found['word'].lower()} {found['condition']}"
    if found := _FORBIDDEN.match(words):
        return f"{'Never' if found['word'].lower() == 'never' else 'Do not'} {words[found.end() :]}"
    found = _SUBJECT.match(words)
    action = words[found.end() :] if found else ""
    return action if " " in action else words


def _shortened(words: str) -> str:
    """Cut at the weakest joint that leaves enough, and as late as fits."""
    opening = _OPENING.match(words)
    for joint in _CLAUSES:
        cuts = (
            found.start()
            for found in joint.finditer(words, opening.end() if opening else 0, _SHORT + 12)
        )
        heads = [words[:at] for at in cuts if at <= _SHORT]
        whole = [
            h for h in heads if len(h.split()) >= _LEAST_WORDS and h.count("(") == h.count(")")
        ]
        if whole and len(words) > _SHORT:
            return whole[-1].rstrip(",")
    return words


def _capitalised(words: str) -> str:
    first = words.split(" ")[0]
    return (
        words[0].upper() + words[1:]
        if first.islower() and not re.search(r"[./_]", first)
        else words
    )
