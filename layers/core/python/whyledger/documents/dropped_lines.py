"""The lines that show a decision as retracted or deferred. They are history, and cite nothing."""

import re
from datetime import date

from whyledger import references
from whyledger.documents.prose import REF, plain, sentence

_FATE = re.compile(
    rf"\((?P<ref>{REF})\)\.? \**(?:Retracted|Deferred until \d{{4}}-\d\d-\d\d)[.:]\**(?: |$)"
)
_DROPPED = re.compile(r"\b(?:retracted|deferred|postponed|withdrawn|dropped|de-?scoped)\b")


def line(ref: str, summary: str, reason: str | None, revisit_on: date | None) -> str:
    fate = f"Deferred until {revisit_on}" if revisit_on else "Retracted"
    why = f"**{fate}:** {sentence(reason)}" if reason else f"**{fate}.**"
    return f"- {plain(summary).removesuffix('.')} ({ref}). {why}"


def ref_of(text: str) -> str | None:
    """The decision that a `line` is about, given its Markdown or its words as shown."""
    found = _FATE.search(text)
    return references.find("D", found["ref"])[0] if found else None


def says_dropped(text: str, summary: str) -> bool:
    """Whether a person's own sentence says so, in a word that is not the decision's."""
    return bool({*_DROPPED.findall(text.lower())} - {*_DROPPED.findall(summary.lower())})


def without(markdown: str) -> str:
    return "\n".join(each for each in markdown.split("\n") if not ref_of(each))
