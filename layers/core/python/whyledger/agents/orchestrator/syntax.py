"""Read a command out of a message."""

import re
from dataclasses import dataclass

from whyledger import references
from whyledger.documents import reason_clause
from whyledger.ledger import tags

_COMMAND = re.compile(r"[\s\ufeff\u200b]*/[ \t]*([a-z]+|\?)(?::|\s|$)(.*)", re.I | re.S)
_BECAUSE = re.compile(r"(?<![^\s,;—])because(?![^\s:,])", re.I)
_JOINERS = " \t\r\n\u00a0,;:—–"


@dataclass(frozen=True)
class TypedCommand:
    name: str
    rest: str


def command_in(text: str) -> TypedCommand | None:
    """None for free text, which a path such as `/api/v2` is too."""
    found = _COMMAND.match(text)
    return TypedCommand(found[1].lower(), found[2].strip()) if found else None


def split_reason(text: str) -> tuple[str, str | None]:
    """`X because Y` as X and Y, at the first `because`."""
    for found in _BECAUSE.finditer(text):
        if (start := reason_clause.start(text, found.start())) is not None:
            break
    else:
        return text.strip(), None
    reason = text[found.end() :].lstrip(_JOINERS).rstrip()
    # "Mainly" is part of the reason, and "of the audit" is none without its first word.
    if reason and (start < found.start() or re.match(r"of\s", reason, re.I)):
        reason = text[start:].rstrip()
    statement = text[:start].rstrip(_JOINERS).removesuffix(" -")
    return statement.strip(), reason or None


def subject_of(typed: TypedCommand) -> str:
    """What a command is about: its words less the reason, or else the decision that it names.

    Words are one stretch of the message, so that forgetting it can find them in a title.
    """
    ref, words = references.split("D", typed.rest, optional=True)
    return split_reason(tags.split(words)[1])[0] or (
        f"{typed.name.capitalize()} {ref}" if ref else ""
    )
