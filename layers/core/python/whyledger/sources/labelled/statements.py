"""The sentence in which a decision is stated, and the reason that it gives."""

import re
from dataclasses import dataclass

from whyledger.documents import reason_clause

SUMMARY_CHARS = 300

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\bvs)(?<!\betc)(?<!\bNo)(?<!\b[DM]r)(?<!\bapprox)"
    r"[.!?。][\"”')]?(?= +[^a-z\d ])"
)
_BECAUSE = re.compile(
    r"""(?<=[\ ,;:(—–-])
        (?:because[,:]?(?:\ |$)|(?:since|(?<=,\ )as)\ (?=(?:it|they|this|there)\b))""",
    re.IGNORECASE | re.VERBOSE,
)
_JOINERS = " ,;:(—–-"
_OBJECTS = r"(?:[A-Z][\w'’-]*,? (?:and )?){1,5}(?:disagree[ds]|object(?:ed|s)|dissent(?:ed|s))\b"
_DISSENT = re.compile(rf" \(({_OBJECTS}[^()]*)\)\.?$|(?<=[.;]) ({_OBJECTS}[^.]*\.?)$")
_CHOSEN = re.compile(r"""["“](?P<option>.+?)["”](?=[,.]? because|[,.]? *$|\. | [-–—(])""", re.I)
_Y_STATEMENT = re.compile(
    r"""in\ the\ context\ of:?\ (?P<context>.{1,600}?)[,;.]?\ (?:(?:and\ )?facing\b.{1,800}?)?
        we\ (?:have\ )?decided:?\ (?:for|on|to):?\ (?P<choice>.{1,1000}?)[,;.]?
        (?:\ (?:and\ )?(?:neglect(?:ed|ing)|against|discarded|rejected|not\ for):?
            \ (?P<others>.{1,1000}?)[,;.]?)?
        \ (?:in\ order\ )?(?P<reason>to\ achieve\b[^\n]{1,1500})""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class YStatement:
    text: str
    context: str
    choice: str
    others: str
    reason: str


def sentences(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece.strip() for piece in pieces if piece.strip()]


def without_reason(text: str) -> tuple[str, str]:
    """What stands before "because", and what follows it."""
    for found in _BECAUSE.finditer(text):
        start = reason_clause.start(text, found.start())
        if start and (statement := text[:start].rstrip(_JOINERS)):
            break
    else:
        return text, ""
    reason = text[found.end() :]
    if reason and (start < found.start() or reason.startswith("of ")):
        reason = capitalised(text[start:])
    if "(" in text[len(statement) : start]:
        reason = reason.replace(")", "", 1)
    return statement, reason


def without_dissent(text: str) -> tuple[str, list[str]]:
    """Less a closing "(Bo disagreed)" or "Bo objected to the cost."."""
    found = _DISSENT.search(text)
    return (text[: found.start()], [found[1] or found[2]]) if found else (text, [])


def chosen(text: str) -> tuple[str, str]:
    """The option and the reason in MADR's `"Option", because reason`."""
    if quoted := _CHOSEN.match(text):
        return quoted["option"], without_reason(text[quoted.end() - 1 :])[1]
    option, reason = without_reason(text)
    return next(iter(sentences(option)), "").rstrip("."), reason


def y_statement(text: str) -> YStatement | None:
    """ "In the context of A, facing B, we decided for C and neglected D, to achieve E"."""
    found = _Y_STATEMENT.search(text) if "achieve" in text.casefold() else None
    if found is None:
        return None
    reason = sentences(found["reason"])[0]
    whole = text[found.start() : found.start("reason")] + reason
    return YStatement(whole, found["context"], found["choice"], found["others"] or "", reason)


def shortened(text: str, limit: int) -> str:
    """As many whole sentences as fit, or else as many words."""
    if len(text) <= limit:
        return text
    ends = [found.end() for found in _SENTENCE_END.finditer(text[: limit + 2])]
    if ends := [end for end in ends if end <= limit]:
        return text[: ends[-1]]
    return text[: limit - 1].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def as_summary(text: str) -> str:
    return capitalised(shortened(text.strip(), SUMMARY_CHARS).rstrip(" .,;:"))


def capitalised(text: str) -> str:
    """Unless it begins with a name such as iOS or k8s."""
    first = text.partition(" ")[0].rstrip(",:")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
